// The int8 tile in plain C++, which defines what every other tile must give.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/tile.hpp"
#include "scalar/lanes.hpp"

namespace ecphor::kernels {

struct Scalar {
  using Lanes = ScalarLanes;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 8;
  static constexpr std::int32_t offset = 0;

  /// Adds to sums[r][v], for each step, the dot product of row r's four weights with each quad of
  /// vector v. Weights may be -128; activations are never below -127.
  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<std::int32_t, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
      const auto* const activations = reinterpret_cast<const std::int8_t*>(quads);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Rows * Vectors; ++i) {
        const std::int8_t* const w = slice.weights(block, i / Vectors);
        const std::int8_t* const a = activations + i % Vectors * 4;
        sums[i / Vectors][i % Vectors] += w[0] * a[0] + w[1] * a[1] + w[2] * a[2] + w[3] * a[3];
      }
    });
  }
};

}  // namespace ecphor::kernels
