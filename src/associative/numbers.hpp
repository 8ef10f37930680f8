// Scalar arithmetic for the engine. Unlike <cmath>'s, these give the same bits on every machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "ecphor/memory_shape.hpp"
#include "ecphor/view.hpp"
#include "kernels/math.hpp"
#include "scalar/lanes.hpp"

namespace ecphor::numbers {

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float largest = std::numeric_limits<float>::max();

/// 0 where the result would be denormal.
inline float exp2(float x) { return x < -125 ? 0 : kernels::Math<kernels::ScalarLanes>::exp2(x); }

/// Minus infinity at 0. Doubles are taken apart first, so any size will do.
inline float log2(double x) {
  if (x <= 0) return -infinity;
  int exponent = 0;
  const auto mantissa =
      static_cast<float>(std::frexp(x * std::numbers::sqrt2, &exponent) * std::numbers::sqrt2);
  return kernels::Math<kernels::ScalarLanes>::log2(mantissa) + static_cast<float>(exponent - 1);
}

inline float log(double x) { return log2(x) * std::numbers::ln2_v<float>; }

inline double power(double base, unsigned exponent) {
  double result = 1;
  for (; exponent > 0; --exponent) result *= base;
  return result;
}

/// False for NaN.
constexpr bool within(float value, float lowest, float highest) {
  return value >= lowest && value <= highest;
}

inline bool all_within(Vector vector, float lowest, float highest) {
  unsigned inside = 1;  // with no branch, the loop is vectorised
  for (std::size_t i = 0; i < vector.size(); ++i) {
    inside &=
        static_cast<unsigned>(vector[i] >= lowest) & static_cast<unsigned>(vector[i] <= highest);
  }
  return inside != 0;
}

/// Whether `vector` is `width` numbers that a memory can hold.
inline Status check_features(Vector vector, std::size_t width) {
  if (vector.size() != width) return Status::wrong_shape;
  if (all_within(vector, -largest_feature, largest_feature)) return Status::ok;
  return all_within(vector, -largest, largest) ? Status::out_of_range : Status::not_finite;
}

}  // namespace ecphor::numbers
