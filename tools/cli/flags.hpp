// What the two families of commands share in declaring their flags.
#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "cli/names.hpp"

namespace ecphor::tools {

void add_episodic_commands(CLI::App& app);
void add_associative_commands(CLI::App& app);

/// Declares a command that fills in a `Command` and calls `run` on it.
template <class Command>
std::pair<CLI::App*, Command*> add_command(CLI::App& app, const std::string& name,
                                           const std::string& purpose, const std::string& example) {
  auto command = std::make_shared<Command>();
  CLI::App* const flags = app.add_subcommand(name, purpose)->footer("Example: ecphor " + example);
  flags->callback([command] { run(*command); });
  return {flags, command.get()};
}

/// A decimal number in a range. Left alone, the parser reads 010 as 8 and -1 as a huge number.
inline CLI::Validator whole(std::uint64_t least, std::uint64_t most = UINT32_MAX) {
  return {[least, most](std::string& text) -> std::string {
            std::uint64_t value = 0;
            const char* const end = text.data() + text.size();
            const auto [stop, error] = std::from_chars(text.data(), end, value);
            if (error != std::errc{} || stop != end || value < least || value > most) {
              return "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
                     std::to_string(most);
            }
            text = std::to_string(value);
            return {};
          },
          ""};
}

/// A number in a range, and so not NaN.
inline CLI::Validator number(double least, double most) {
  return {[least, most](std::string& text) -> std::string {
            double value = 0;
            if (CLI::detail::lexical_cast(text, value) && value >= least && value <= most)
              return {};
            return "'" + text + "' is not a number from " + CLI::detail::to_string(least) + " to " +
                   CLI::detail::to_string(most);
          },
          ""};
}

/// A flag that takes one of an enum's names.
template <class Enum, class Target>
CLI::Option* add_choice(CLI::App* flags, const std::string& flag, Target& target,
                        const std::string& help) {
  const std::vector<std::string> all(names<Enum>.begin(), names<Enum>.end());
  const auto set = [&target](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names<Enum>, name) - names<Enum>.begin());
  };
  return flags->add_option_function<std::string>(flag, set, help)->check(CLI::IsMember(all));
}

}  // namespace ecphor::tools
