#include "cli/host.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "ecphor/opencl.hpp"
#include "ecphor/thread_pool.hpp"

namespace ecphor::tools {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

Isa chosen_isa() {
  const char* const name = std::getenv("ECPHOR_ISA");
  if (name == nullptr || *name == '\0') return {};
  return check(Isa::named(name), fmt::format("ECPHOR_ISA={}", name));
}

Hardware& chosen_hardware() {
  thread_local Hardware hardware;  // each of Python's threads makes its own choice
  return hardware;
}

struct Helpers::Owned {
  ThreadPool pool = check(ThreadPool::create(chosen_hardware().threads), "--threads");
  std::shared_ptr<std::byte> buffer;
  std::optional<opencl::Device> device;
  std::optional<opencl::Resident> resident;

  void lend_threads(auto& subject, const auto& shape) {
    // Not filled, so the pages that only a batch needs cost nothing until there is one.
    const std::size_t size = subject.team_bytes(shape, pool.threads());
    buffer.reset(LineAligned<std::byte>().allocate(size),
                 [size](std::byte* bytes) { LineAligned<std::byte>().deallocate(bytes, size); });
    check(subject.use_threads(pool, {buffer.get(), size}), "--threads");
  }

  void lend_device(auto& subject) {
    const auto error = [](Status status, const std::string& why) {
      return Error("--device: {}: {}", message(status), why);
    };
    std::string why;
    auto opened = opencl::Device::open({.index = *chosen_hardware().device}, &why);
    if (!opened) throw error(opened.status(), why);
    auto attached = device.emplace(*std::move(opened)).attach(subject);
    if (!attached) throw error(attached.status(), device->why());
    resident = *std::move(attached);
  }
};

Helpers::Helpers(Engine& engine) : owned_(std::make_unique<Owned>()) {
  if (owned_->pool.threads() > 1) owned_->lend_threads(engine, engine.model().shape());
  if (chosen_hardware().device) owned_->lend_device(engine);
}

/// Even one thread gains by the buffer, in which a batch's cues share each reading of the traces.
Helpers::Helpers(MemoryRef& memory) : owned_(std::make_unique<Owned>()) {
  owned_->lend_threads(memory, memory.shape());
  if (chosen_hardware().device) owned_->lend_device(memory);
}

Helpers::Helpers(Helpers&& other) noexcept = default;
Helpers::~Helpers() = default;

std::string Helpers::name() const {
  const std::size_t threads = owned_->pool.threads();
  if (owned_->device) return owned_->device->name();
  return fmt::format("{} thread{}", threads, threads > 1 ? "s" : "");
}

fs::path shipped_file(const std::string& name) {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& root : {folder, folder / ECPHOR_DATA_FROM_PROGRAM}) {
    if (fs::is_regular_file(root / "models" / name))
      return (root / "models" / name).lexically_normal();
  }
  return {};
}

void flush_results() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw system_error("standard output");
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw file_error(folder, "cannot make this folder: {}", error.message());
}

void refuse_to_overwrite(const fs::path& output, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(output, input, absent)) {
      throw file_error(output, "this is an input, and would be overwritten");
    }
  }
}

Progress::Progress(std::string task)
    : task_(std::move(task)),
      next_(std::chrono::steady_clock::now() + 500ms),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(double share) {
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_) return;
  next_ = std::chrono::steady_clock::now() + 100ms;
  shown_ = true;
  fmt::print(stderr, "\r\033[K{}: {:.0f}%", task_, 100 * share);
}

}  // namespace ecphor::tools
