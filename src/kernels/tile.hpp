// What an instruction set's int8 tile is given. platform/scalar/tile.hpp says what it must do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/network.hpp"

namespace ecphor::kernels {

/// Signed bytes in blocks of 4 rows by 4 inputs: a model's weights, or keys, or values.
struct Blocks {
  const std::int8_t* first;
  std::size_t group_stride;  ///< Bytes to the next 4 rows.
  std::size_t quad_stride;   ///< Bytes to the next 4 inputs.
};

/// A product from some row and some position on, through its whole depth.
struct Slice {
  Blocks blocks;
  Planes<const Quad> input;
  const std::int32_t* taps = &single_tap;
  std::size_t tap_count = 1;
  std::size_t quads_per_tap;

  /// Calls `step(block, quads)` for each four inputs: the weights of the first four rows, and the
  /// activations from the first position on.
  template <class Step>
  void each(Step step) const {
    const std::int8_t* block = blocks.first;
    for (std::size_t tap = 0; tap < tap_count; ++tap) {
      const Quad* quads = input.first + taps[tap];
      std::size_t left = quads_per_tap;
      do {
        step(block, quads);
        block += blocks.quad_stride;
        quads += input.stride;
      } while (--left != 0);
    }
  }

  /// The same for only the first step of each tap.
  template <class Step>
  void each_tap(Step step) const {
    for (std::size_t tap = 0; tap < tap_count; ++tap) {
      step(blocks.first + tap * quads_per_tap * blocks.quad_stride, input.first + taps[tap]);
    }
  }

  /// A row's four weights, in the step that has this block.
  [[nodiscard]] const std::int8_t* weights(const std::int8_t* block, std::size_t row) const {
    return block + row / 4 * blocks.group_stride + row % 4 * 4;
  }
};

/// The sums of a tile that holds them in registers.
template <class Int, std::size_t Rows, std::size_t Vectors>
using Sums = std::array<std::array<Int, Vectors>, Rows>;

/// The sums of a tile that has too few registers for that: four rows of each position of a block.
using BlockSums = std::array<std::array<std::int32_t, 4>, block_positions>;

}  // namespace ecphor::kernels
