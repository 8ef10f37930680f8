// Buffers on the host whose size comes from a model or a memory, and so may be refused.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>

#include "opencl/context.hpp"

namespace ecphor::opencl {

class HostBytes {
 public:
  /// Zeros. If there is no room, it fails the context and its arena only counts.
  HostBytes(Context& context, std::uint64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (!context.ok()) return;
    if (size == bytes) first_.reset(static_cast<std::byte*>(std::aligned_alloc(Arena::step, size)));
    if (first_) {
      std::fill_n(first_.get(), size, std::byte{});
    } else {
      context.fail(Status::device_full,
                   "the host has no room for " + std::to_string(bytes) + " bytes");
    }
  }

  [[nodiscard]] Arena arena() const { return Arena({first_.get(), 0}); }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> first_{nullptr, std::free};
};

}  // namespace ecphor::opencl
