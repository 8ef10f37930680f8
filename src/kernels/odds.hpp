// From logits and scores to probabilities, in integers.
#pragma once

#include "ecphor/model_format.hpp"
#include "kernels/math.hpp"

namespace ecphor::kernels {

/// 4,096 codes times this many bits times an activation fit a 32-bit sum.
inline constexpr float odds_bits = 12;

/// A code's probability over that of the likeliest, times 2^odds_bits.
template <class L>
typename L::Int odds(typename L::Int logit, typename L::Int largest) {
  const auto exponent = L::to_float(logit - largest) * L::splat(bits_per_logit_unit);
  return Math<L>::round(Math<L>::exp2(exponent + L::splat(odds_bits)));
}

/// A key's weight before rounding, from how far its score is below the best. The best key weighs
/// 254, so that a weight w can be held as the activation w - 127.
template <class L>
typename L::Float attention_weight(typename L::Int gap, typename L::Float scale) {
  constexpr float full = 2 * model_format::activation_limit;
  // Within 0.2% of 2^x, which is as much as a byte can show.
  constexpr Exp2Series<3> series{full, full * 0.7029F, full * 0.2398F};
  return Math<L>::exp2(L::max(L::to_float(gap) * scale, L::splat(-16.0F)), series);
}

}  // namespace ecphor::kernels
