// The items and the noise of Ralston & Sloutsky's simulations.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ecphor/random.hpp"

namespace ecphor::tools {

/// Three higher categories, of two lower categories, of ten items.
inline constexpr std::size_t cluster_items = 60;

/// 60 unit vectors of width 60, in rows. Their cosines are 0.8 within a lower category, 0.6 within
/// a higher one, and otherwise 0.
std::vector<float> cluster_seeds();

/// A unit vector about the direction of `mean`, which has at least two features and is not 0.
/// Kappa runs from 0 (uniform) to infinity (no noise).
std::vector<float> von_mises_fisher(std::span<const float> mean, double kappa, Random& random);

}  // namespace ecphor::tools
