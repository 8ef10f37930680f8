// What every command needs from the machine that it runs on.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ecphor/isa.hpp"
#include "readers/files.hpp"

namespace ecphor {
class Engine;
class MemoryRef;
}  // namespace ecphor

namespace ecphor::tools {

/// Flags that make no sense together, found after parsing. The exit status is 2.
class UsageError : public Error {
  using Error::Error;
};

/// The one that ECPHOR_ISA names, or else the fastest.
Isa chosen_isa();

/// What --threads and --device ask for.
struct Hardware {
  std::size_t threads = 1;
  std::optional<std::size_t> device;  ///< Among OpenCL's.
};
Hardware& chosen_hardware();

/// The chosen threads or device, at work for one engine or memory as long as this lives.
class Helpers {
 public:
  explicit Helpers(Engine& engine);
  explicit Helpers(MemoryRef& memory);
  Helpers(Helpers&& other) noexcept;
  ~Helpers();

  /// As "2 threads", or the device's name.
  [[nodiscard]] std::string name() const;

 private:
  struct Owned;
  std::unique_ptr<Owned> owned_;
};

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
