// The int8 tile in plain C++, which defines what every other tile must give.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/network.hpp"
#include "scalar/lanes.hpp"

namespace ecphor::kernels {

struct Scalar {
  using Lanes = ScalarLanes;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 8;
  static constexpr std::int32_t offset = 0;

  /// Adds to sums[r][v] the dot product of row r's four weights with each quad of vector v. Rows
  /// 0 to 3 are the 16 bytes at `block`, and each further four lie `group_stride` bytes on.
  /// Weights may be -128; activations are never below -127.
  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(std::array<std::array<std::int32_t, Vectors>, Rows>& sums,
                           const std::int8_t* block, std::size_t group_stride, const Quad* quads) {
    const auto* const activations = reinterpret_cast<const std::int8_t*>(quads);
    for (std::size_t row = 0; row < Rows; ++row) {
      const std::int8_t* const weights = block + row / 4 * group_stride + row % 4 * 4;
      for (std::size_t v = 0; v < Vectors; ++v) {
        for (std::size_t k = 0; k < 4; ++k) sums[row][v] += weights[k] * activations[4 * v + k];
      }
    }
  }
};

}  // namespace ecphor::kernels
