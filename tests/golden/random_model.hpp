// Models of random integers, which are the same on every machine and need no heap.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/shape.hpp"

namespace ecphor::golden {

/// Sizes that fill no vector and no tile: one cell, odd grids, three heads, no blocks and two.
inline constexpr std::array<Shape, 4> awkward_shapes{{
    {1, 1, 1, 4, 4, 4, 0, 4, 4, 1, 4, 1, 4},
    {3, 5, 3, 12, 20, 8, 2, 12, 8, 2, 36, 3, 44},
    {2, 17, 1, 8, 16, 12, 1, 20, 24, 1, 16, 2, 28},
    {9, 8, 3, 4, 8, 4, 1, 260, 4, 1, 8, 1, 8},
}};

struct RandomModel {
  Shape shape;
  std::uint64_t seed;
  /// Every weight is -128 or 127, and the scales are so large that every activation is at one end
  /// of its range.
  bool extreme = false;
  bool cue_tables = false;  ///< Whether it can serve a Store.

  [[nodiscard]] std::size_t bytes() const;

  /// `file` has `bytes()`. The arena, an Engine's, is for working out the prior.
  void write(std::span<std::byte> file, std::span<std::byte> arena) const;
};

}  // namespace ecphor::golden
