// Ralston & Sloutsky's attention weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ecphor/view.hpp"

namespace ecphor::tools {

struct AttentionFit {
  std::vector<float> weights;
  double first_loss = 0;  ///< With every weight 1.
  double last_loss = 0;
};

struct AdamOptions {
  std::size_t epochs = 1000;
  double rate = 0.01;
};

/// Minimises the mean squared error between the cosines of the weighted items and a target of 1
/// within a category and -1 between categories, which count from 0. No item may be all zeros.
AttentionFit fit_attention(Matrix items, std::span<const std::int32_t> categories,
                           const AdamOptions& options = {},
                           const std::function<void(double)>& progress = {});

}  // namespace ecphor::tools
