// IEEE 754 binary16, which C++20 has no type for.
#pragma once

#include <bit>
#include <cstdint>

namespace ecphor::kernels {

struct Half {
  std::uint16_t bits;

  /// Rounds to nearest, ties to even. |value| <= 65504.
  static constexpr Half from(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = all & 0x7fffffffU;
    // Below 2^-14, adding 1/2 does the rounding, as its last place is a half's smallest step.
    const std::uint32_t rounded =
        size < 0x38800000U
            ? std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000U
            : (size - 0x38000000U + 0xfffU + ((size >> 13U) & 1U)) >> 13U;
    return {static_cast<std::uint16_t>(rounded | ((all >> 16U) & 0x8000U))};
  }

  [[nodiscard]] constexpr bool finite() const { return (bits & 0x7c00U) != 0x7c00U; }

  /// Exact, for a finite half.
  [[nodiscard]] constexpr float to_float() const {
    const std::uint32_t size = bits & 0x7fffU;
    const float magnitude = size < 0x400U ? static_cast<float>(size) * 0x1p-24F
                                          : std::bit_cast<float>((size << 13U) + 0x38000000U);
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | (bits & 0x8000U) << 16U);
  }
};

}  // namespace ecphor::kernels
