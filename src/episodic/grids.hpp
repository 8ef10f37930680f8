// Between the caller's grids, of any strides, and the engine's runs of cells.
#pragma once

#include "ecphor/trace.hpp"
#include "ecphor/view.hpp"

namespace ecphor {

bool is_grid(const Shape& shape, const auto& view) {
  return view.shape()[0] == shape.grid_height && view.shape()[1] == shape.grid_width;
}

/// Copies nothing unless every token is below `bound`.
inline Status read_grid(const Shape& shape, View<const Token, 2> grid, std::size_t bound,
                        Token* to) {
  if (!is_grid(shape, grid)) return Status::wrong_shape;
  for (std::size_t y = 0; y < shape.grid_height; ++y) {
    for (std::size_t x = 0; x < shape.grid_width; ++x) {
      if (static_cast<std::size_t>(grid[y][x]) >= bound) return Status::out_of_range;
    }
  }
  for (std::size_t y = 0; y < shape.grid_height; ++y) {
    for (std::size_t x = 0; x < shape.grid_width; ++x) *to++ = grid[y][x];
  }
  return Status::ok;
}

inline void write_grid(const Token* from, View<Token, 2> grid) {
  for (std::size_t y = 0; y < grid.shape()[0]; ++y) {
    for (std::size_t x = 0; x < grid.shape()[1]; ++x) grid[y][x] = *from++;
  }
}

}  // namespace ecphor
