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

  [[nodiscard]] Geometry geometry() const override { return {size, 1, sector}; }
  [[nodiscard]] std::uint32_t extent() const override;
  Status read(std::uint32_t offset, std::span<std::byte> bytes) override;
  Status program(std::uint32_t offset, std::span<const std::byte> bytes) override;
  Status erase(std::uint32_t offset) override;
  Status sync() override;

 private:
  static constexpr std::uint32_t sector = 4096;
  static constexpr std::uint32_t size = UINT32_MAX / sector * sector;
  static constexpr std::uint32_t nothing = UINT32_MAX;

  Status cache(std::uint32_t offset);

  int descriptor_;
  std::uint64_t start_;
  std::uint32_t cached_ = nothing;  ///< The offset of the sector in `cache_`.
  std::array<std::byte, sector> cache_{};
};

}  // namespace ecphor
