// From logits to probabilities, in integers.
#pragma once

#include "ecphor/shape.hpp"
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

}  // namespace ecphor::kernels
