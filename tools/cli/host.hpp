// What every command needs from the machine that it runs on.
#pragma once

#include <chrono>
#include <filesystem>
#include <span>
#include <string>

#include "ecphor/isa.hpp"
#include "readers/files.hpp"

namespace ecphor::tools {

/// Flags that make no sense together, found after parsing. The exit status is 2.
class UsageError : public Error {
  using Error::Error;
};

/// The one that ECPHOR_ISA names, or else the fastest.
Isa chosen_isa();

/// A file that ships in models/, from the build folder or the installed tree. Empty if it is in
/// neither.
std::filesystem::path shipped_file(const std::string& name);

/// Throws if results could not be written to standard output.
void flush_results();

/// Makes a folder and those above it, if need be.
void make_folder(const std::filesystem::path& folder);

/// Throws if writing `output` would replace one of the inputs.
void refuse_to_overwrite(const std::filesystem::path& output,
                         std::span<const std::filesystem::path> inputs);

/// A line on the terminal that shows how far long work has come. Elsewhere it prints nothing.
class Progress {
 public:
  explicit Progress(std::string task);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double share);

 private:
  std::string task_;
  std::chrono::steady_clock::time_point next_;
  bool on_terminal_;
  bool shown_ = false;
};

}  // namespace ecphor::tools
