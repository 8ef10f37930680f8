// The Generalized Context Model's parameters, by maximum likelihood.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "ecphor/memory.hpp"

namespace ecphor::tools {

/// A parameter is fixed if both ends are the same.
struct Bounds {
  double lowest;
  double highest;

  [[nodiscard]] bool free() const { return lowest < highest; }
};

struct GcmBounds {
  std::optional<Bounds> c;  ///< If unset, a wide range about the scale of the exemplars.
  Bounds gamma{1, 1};
  Bounds r{2, 2};
  Bounds p{1, 1};
  std::vector<Bounds> weights;  ///< One for each feature. They sum to 1...
  std::vector<Bounds> bias;     ///< ...as do these, one for each class.
};

struct Responses {
  std::vector<float> stimulus;
  std::vector<double> counts;  ///< One for each class.
};

struct GcmFit {
  float c = 0;
  float gamma = 0;
  float r = 0;
  float p = 0;
  std::vector<float> weights;
  std::vector<float> bias;
  std::vector<std::vector<float>> predictions;  ///< For each stimulus, each class's probability.

  double log_likelihood = 0;  ///< Of the trials one by one: with no multinomial coefficients.
  std::size_t free_parameters = 0;
  double trials = 0;

  [[nodiscard]] double aic() const;
  [[nodiscard]] double bic() const;
};

struct Restarts {
  std::size_t count = 5;  ///< The first starts in the middle of the bounds, the rest at random.
  std::uint64_t seed = 0;
};

GcmFit fit_gcm(MemoryRef& exemplars, const std::vector<Responses>& data, const GcmBounds& bounds,
               const Restarts& restarts = {});

}  // namespace ecphor::tools
