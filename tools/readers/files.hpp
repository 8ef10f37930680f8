// Whole files in and out.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ecphor/status.hpp"
#include "readers/error.hpp"

namespace ecphor::tools {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Kernels like 64 bytes, and a large array is read faster from huge pages.
inline std::align_val_t alignment_for(std::size_t bytes) {
  return std::align_val_t{bytes >= 2 * huge_page ? huge_page : 64};
}

inline void* allocate_aligned(std::size_t bytes) {
  void* const data = ::operator new(bytes, alignment_for(bytes));
  if (bytes >= 2 * huge_page) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

template <class T>
struct LineAligned {
  using value_type = T;

  LineAligned() = default;
  template <class U>
  explicit LineAligned(const LineAligned<U>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* data, std::size_t count) {
    ::operator delete(data, alignment_for(count * sizeof(T)));
  }
  bool operator==(const LineAligned&) const = default;
};

/// Fit for a model, an arena or a memory.
using Bytes = std::vector<std::byte, LineAligned<std::byte>>;

/// A regular file of at most 1 GiB.
Bytes read_file(const std::filesystem::path& path);

enum class Durability : bool { cached, on_disk };

/// Writes the parts to a new file beside `path`, which then takes its place: it is never half
/// there.
void write_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts,
                Durability durability = Durability::cached);

template <class Range>
std::string_view as_text(const Range& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())};
}

/// The error for the system call on `path` that has just failed.
Error system_error(const std::filesystem::path& path);

/// Throws unless the status is ok. `subject` is what the message starts with, such as a file's
/// name.
inline void check(Status status, std::string_view subject) {
  if (status != Status::ok) throw Error("{}: {}", subject, message(status));
}

template <class T>
T check(Result<T> result, std::string_view subject) {
  check(result.status(), subject);
  return *std::move(result);
}

/// Closes a file descriptor.
class Descriptor {
 public:
  /// As open(2), or throws.
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace ecphor::tools
