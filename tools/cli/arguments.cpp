#include "cli/arguments.hpp"

#include <csignal>
#include <cstdio>

#include "cli/flags.hpp"
#include "cli/host.hpp"
#include "ecphor/executor.hpp"

namespace ecphor::tools {
namespace {

void choose_device(const std::string& name) {
  if (name == "cpu") return;
  std::string index = name == "opencl" ? "0" : "";
  if (name.starts_with("opencl:")) index = name.substr(name.find(':') + 1);
  if (!whole(0)(index).empty()) {
    throw UsageError("--device {}: it takes cpu, opencl or opencl:N", name);
  }
  chosen_hardware().device = std::stoul(index);
}

/// Gives --threads and --device to the commands that can use them.
void add_hardware(CLI::App& app) {
  for (CLI::App* const flags : app.get_subcommands({})) {
    const auto is_among = [&](std::initializer_list<std::string_view> commands) {
      return std::ranges::count(commands, flags->get_name()) > 0;
    };
    const bool takes_device = is_among({"retrieve", "remember", "recall", "roundtrip", "bench"});
    if (!takes_device && !is_among({"hierarchy", "concepts"})) continue;
    flags->add_option("--threads", chosen_hardware().threads, "The results are the same [1]")
        ->transform(whole(1, Executor::max_threads));
    if (!takes_device) continue;
    flags->add_option_function<std::string>("--device", choose_device,
                                            "cpu, opencl, or opencl:N for another device [cpu]");
  }
}

}  // namespace

int run_command_line(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  CLI::App app("ecphor: associative and episodic memory in a fixed footprint", "ecphor");
  app.require_subcommand(1);
  app.set_version_flag("--version", "ecphor " ECPHOR_VERSION);
  add_episodic_commands(app);
  add_associative_commands(app);
  add_hardware(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const UsageError& error) {
    fmt::print(stderr, "ecphor: {}\n", error.what());
    return 2;
  }
  flush_results();
  return 0;
}

}  // namespace ecphor::tools
