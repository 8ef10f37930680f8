// Host programs report bad input by throwing; main prints the message as one line.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>
#include <utility>

namespace ecphor::tools {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// An error that starts with the name of the file at fault.
template <class... Args>
Error file_error(const std::filesystem::path& path, fmt::format_string<Args...> format,
                 Args&&... args) {
  return Error("{}: {}", path.string(), fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ecphor::tools
