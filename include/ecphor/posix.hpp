// For hosts with POSIX files.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/medium.hpp"

namespace ecphor {

/// The part of a file from `start` on, as a medium of just under 4 GiB. What lies past the end of
/// the file is erased, so the file grows as it is programmed. After a failure, errno has the cause.
class FileMedium final : public Medium {
 public:
  /// The descriptor is borrowed, and nothing else may write to that part while this exists.
  explicit FileMedium(int descriptor, std::uint64_t start = 0)
      : descriptor_(descriptor), start_(start) {}

  // All inline, so that the class's type information comes from the program: the library has none.
  [[nodiscard]] Geometry geometry() const override { return {size, 1, sector}; }
  [[nodiscard]] std::uint32_t extent() const override { return length(); }
  Status read(std::uint32_t offset, std::span<std::byte> bytes) override {
    return get(offset, bytes);
  }
  Status program(std::uint32_t offset, std::span<const std::byte> bytes) override {
    return put(offset, bytes);
  }
  Status erase(std::uint32_t offset) override { return blank(offset); }
  Status sync() override { return flush(); }

 private:
  static constexpr std::uint32_t sector = 4096;
  static constexpr std::uint32_t size = UINT32_MAX / sector * sector;
  static constexpr std::uint32_t nothing = UINT32_MAX;

  [[nodiscard]] std::uint32_t length() const;
  Status cache(std::uint32_t offset);
  Status get(std::uint32_t offset, std::span<std::byte> bytes);
  Status put(std::uint32_t offset, std::span<const std::byte> bytes);
  Status blank(std::uint32_t offset);
  Status flush() const;

  int descriptor_;
  std::uint64_t start_;
  std::uint32_t cached_ = nothing;  ///< The offset of the sector in `cache_`.
  std::array<std::byte, sector> cache_{};
};

}  // namespace ecphor
