// How well softmax at each of several betas would have predicted one trial. It gives what `choose`
// would at each, but sorts the scores into their classes only once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "associative/choice.hpp"

namespace ecphor {

inline constexpr std::size_t betas_on_trial = 32;

struct Verdict {
  bool right = false;  ///< Whether the trial's class is the likeliest.
  float brier = 0;     ///< The sum of the probabilities' squared errors.
};

/// From the scores that are there, of which `best` is the highest.
std::array<Verdict, betas_on_trial> judge(const Labelled& traces, float best,
                                          const std::array<float, betas_on_trial>& betas,
                                          const Choice& choice, std::int32_t label);

}  // namespace ecphor
