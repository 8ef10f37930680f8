// Vectors of one lane, in plain C++. This is all that the kernels ask of a vector type.
//
// Float and Int also have + - * < and ==, and Int has ^. No Int operation overflows. Lanes
// for fast retrieval also have `fused(a, b, c)`, which is a b + c with one rounding.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "kernels/half.hpp"

namespace ecphor::kernels {

struct ScalarLanes {
  using Float = float;
  using Int = std::int32_t;

  static constexpr std::size_t count = 1;  ///< A power of two, at most 16.
  static constexpr bool compact =
      true;  ///< Whether small code matters more than rare kernels' speed.

  static Float splat(float value) { return value; }
  static Int splat(std::signed_integral auto value) { return value; }

  // Addresses need only their element's alignment.
  static Float load(const float* from) { return *from; }
  static Float load(const Half* from) { return from->to_float(); }
  static Float load(const std::int8_t* from) { return *from; }
  static Int load(const std::int32_t* from) { return *from; }
  static Int load(const std::int16_t* from) { return *from; }
  static void store(Float value, float* to) { *to = value; }
  static void store(Int value, std::int32_t* to) { *to = value; }
  /// Saturates.
  static void store(Int value, std::int16_t* to) {
    *to = static_cast<std::int16_t>(std::clamp<Int>(value, INT16_MIN, INT16_MAX));
  }

  /// Rounds to nearest, ties to even.
  static Float to_float(Int value) { return static_cast<Float>(value); }
  static Int bits(Float value) { return std::bit_cast<Int>(value); }
  static Float from_bits(Int value) { return std::bit_cast<Float>(value); }

  template <int Bits>
  static Int shift_left(Int value) {
    return value << Bits;
  }
  /// Keeps the sign.
  template <int Bits>
  static Int shift_right(Int value) {
    return value >> Bits;
  }

  template <class V>
  static V min(V a, V b) {
    return a < b ? a : b;
  }
  template <class V>
  static V max(V a, V b) {
    return b < a ? a : b;
  }
  template <class V>
  static V select(bool condition, V yes, V no) {
    return condition ? yes : no;
  }
  static Float abs(Float value) { return from_bits(bits(value) & INT32_MAX); }

  // The only operations across lanes.

  /// The sums of neighbouring lanes: those of `low`, then those of `high`.
  static Float fold(Float low, Float high) { return low + high; }
  /// Bit i is set if the condition holds in lane i.
  static std::uint32_t true_bits(bool condition) { return condition ? 1 : 0; }
  static float highest(Float value) { return value; }
};

}  // namespace ecphor::kernels
