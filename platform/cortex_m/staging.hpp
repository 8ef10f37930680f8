// A Cortex-M has few registers and slow flash. So its tiles copy a stretch of four rows' weights to
// the stack, in the form that their instructions want, and run a whole block of positions over it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "kernels/tile.hpp"

namespace ecphor::kernels {

/// `put(index, block, quads)` stages one step. `run(count)` follows each `Capacity` steps and the
/// last, which is padded with steps of no weight to a multiple of `Multiple`.
template <std::size_t Capacity, std::size_t Multiple, class Put, class Run>
void stage(const Slice slice, Put put, Run run) {
  alignas(Quad) static constexpr std::array<std::int8_t, 16> no_weights{};
  std::size_t count = 0;
  slice.each([&](const std::int8_t* block, const Quad* quads) {
    put(count, block, quads);
    if (++count == Capacity) run(std::exchange(count, 0));
  });
  for (; count % Multiple != 0; ++count) put(count, no_weights.data(), slice.input.first);
  if (count != 0) run(count);
}

}  // namespace ecphor::kernels
