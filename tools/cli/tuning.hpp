// How much of a batch a classifier is tuned on.
#pragma once

#include <algorithm>

#include "ecphor/classifier.hpp"

namespace ecphor::tools {

/// Leaving out every trial costs the square of their number, so many trials are sampled.
inline std::size_t trials_to_tune(const Classifier& classifier) {
  const std::size_t stored = std::max<std::size_t>(classifier.memory().size(), 1);
  return std::clamp<std::size_t>(20'000'000 / stored, 100, 2000);
}

}  // namespace ecphor::tools
