// Grouping cues by the stable point that each reaches, at one beta.
#pragma once

#include <cstdint>

#include "ecphor/hierarchy.hpp"

namespace ecphor {

/// Writes a group for each cue, numbered by first appearance, and returns how many there are.
/// Each group's point is left in `buffers.points`. `tick` is called after each cue.
Result<std::uint32_t> group_by_stable_point(MemoryRef& memory, Matrix cues, RetrieveOptions options,
                                            float beta, const Hierarchy::Buffers& buffers,
                                            std::uint32_t* groups, FunctionRef<void()> tick = {});

}  // namespace ecphor
