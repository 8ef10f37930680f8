// Grouping cues by the stable point that each reaches, at one beta.
#pragma once

#include <cstdint>

#include "associative/flight.hpp"
#include "associative/settling.hpp"
#include "ecphor/memory.hpp"

namespace ecphor {

/// A cue on its way to a stable point.
struct Walker {
  enum class Stage : std::uint8_t { walking, waiting, captured, founder };

  Settling settling;
  std::size_t steps = 0;
  Id nearest = 0;
  Stage stage = Stage::walking;
};

/// Room for each cue's walk, and for a stable point for each. It must start as zeros.
struct Points {
  float* distances;
  float* reaches;
  float* rows;  ///< Padded as a memory's are.

  Walker* walkers;
  float* states;  ///< Each cue's state and then its last step, padded to the kernels' lanes.
  std::uint32_t* queue;
  std::uint32_t* leaders;
  Flight::Buffers flight;

  static Points carve(Arena& arena, std::uint64_t cues, std::size_t width) {
    return {arena.take<float>(cues),
            arena.take<float>(cues),
            arena.take<float>(cues * memory_layout::stride(width) + kernels::logical_lanes),
            arena.take<Walker>(cues),
            arena.take<float>(cues * 2 * round_up(width, kernels::logical_lanes)),
            arena.take<std::uint32_t>(cues),
            arena.take<std::uint32_t>(cues),
            Flight::Buffers::carve(arena, width)};
  }
};

/// Writes a group for each cue, numbered by first appearance, and returns how many there are.
/// The points are left in `points.rows`, in the order of their finding. `tick` is called after each
/// cue.
Result<std::uint32_t> group_by_stable_point(MemoryRef& memory, Matrix cues, RetrieveOptions options,
                                            float beta, const Points& points, std::uint32_t* groups,
                                            FunctionRef<void()> tick = {});

}  // namespace ecphor
