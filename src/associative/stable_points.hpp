// Grouping cues by the stable point that each reaches, at one beta.
#pragma once

#include <cstdint>

#include "ecphor/memory.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor {

/// Room for a stable point for each cue.
struct Points {
  float* distances;
  float* reaches;
  float* rows;  ///< Padded as a memory's are.

  static Points carve(Arena& arena, std::uint64_t cues, std::size_t width) {
    return {arena.take<float>(cues), arena.take<float>(cues),
            arena.take<float>(cues * memory_layout::stride(width) + kernels::logical_lanes)};
  }
};

/// Writes a group for each cue, numbered by first appearance, and returns how many there are.
/// Each group's point is left in `points.rows`. `tick` is called after each cue.
Result<std::uint32_t> group_by_stable_point(MemoryRef& memory, Matrix cues, RetrieveOptions options,
                                            float beta, const Points& points, std::uint32_t* groups,
                                            FunctionRef<void()> tick = {});

}  // namespace ecphor
