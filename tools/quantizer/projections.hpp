// The linear algebra of cue tables. Samples are rows.
#pragma once

#include "quantizer/checkpoint.hpp"

namespace ecphor::tools {

/// Columns that take centred samples to their principal components, each divided by its variance to
/// this power: 1/2 whitens. Where there are fewer components than asked for, the rest are zeros.
Floats principal_axes(const Floats& centred, Eigen::Index count, float power);

/// Columns along which samples spread far, but lie close to their nearest neighbours. What tells
/// kinds apart survives, and what varies within a kind does not. It is He & Niyogi's locality
/// preserving projection, with the neighbours found again in its own result.
Floats neighbourly_axes(const Floats& centred, Eigen::Index count);

}  // namespace ecphor::tools
