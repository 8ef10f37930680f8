// Elementary functions from adds, multiplies and bit operations, so that every target, and every
// vector width, gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace ecphor::kernels {

/// Coefficients of a polynomial close to 2^x on [-1/2, 1/2], constant term first.
template <std::size_t Terms>
using Exp2Series = std::array<float, Terms>;

/// Taylor's series, to a relative error of 2e-7.
inline constexpr auto precise_exp2 = [] {
  Exp2Series<7> series{};
  double term = 1;
  for (std::size_t n = 0; n < series.size(); ++n) {
    series[n] = static_cast<float>(term);
    term *= std::numbers::ln2 / static_cast<double>(n + 1);
  }
  return series;
}();

template <class L>
struct Math {
  using Float = typename L::Float;
  using Int = typename L::Int;

  /// Adding this leaves a small float's nearest integer, ties to even, in the lowest bits.
  static constexpr float rounder = 0x1.8p23F;
  static constexpr std::int32_t rounder_bits = 0x4b400000;

  static Float clamp(Float x, float limit) {
    if constexpr (requires { &L::clamp; }) return L::clamp(x, limit);
    return L::min(L::max(x, L::splat(-limit)), L::splat(limit));
  }

  /// Ties go to even. |x| < 2^22.
  static Int round(Float x) {
    if constexpr (requires { &L::round; }) return L::round(x);
    return L::bits(x + L::splat(rounder)) - L::splat(rounder_bits);
  }

  /// What is left of x after `nearest`, which must be x rounded.
  static Float fraction(Float x, Float nearest) {
    if constexpr (requires { &L::fraction; }) return L::fraction(x);
    return x - nearest;
  }

  /// a b + c, where a b needs no rounding, so that fusing them changes no bit.
  static Float add_exact_product(Float a, Float b, Float c) {
    if constexpr (requires { &L::fused; }) return L::fused(a, b, c);
    return a * b + c;
  }

  /// 2^x times the series' constant term. The result must be a normal float.
  static Float exp2(Float x, const Exp2Series<7>& series) {
    const Float shifted = x + L::splat(rounder);
    const Float rest = fraction(x, shifted - L::splat(rounder));
    const auto pair = [&](std::size_t n) {
      return L::splat(series[n + 1]) * rest + L::splat(series[n]);
    };
    // Estrin's scheme, which waits half as long as Horner's.
    const Float square = rest * rest;
    const Float power =
        (pair(2) * square + pair(0)) + (L::splat(series[6]) * square + pair(4)) * (square * square);
    return L::from_bits(L::bits(power) + L::template shift_left<23>(L::bits(shifted)));
  }

  /// Likewise, in fewer operations but with other bits, for lanes that can fuse.
  static Float fused_exp2(Float x) {
    const Float shifted = x + L::splat(rounder);
    const Float fraction = x - (shifted - L::splat(rounder));
    Float power = L::splat(precise_exp2.back());
#pragma GCC unroll 6
    for (std::size_t n = precise_exp2.size() - 1; n > 0; --n) {
      power = L::fused(power, fraction, L::splat(precise_exp2[n - 1]));
    }
    return L::from_bits(L::bits(power) + L::template shift_left<23>(L::bits(shifted)));
  }

  /// 2^x, with x held to [-126 + 1/2, 126].
  static Float exp2(Float x) { return exp2(clamp(x, 125.5F), precise_exp2); }

  /// x >= 0. Zero gives -127.
  static Float log2(Float x) {
    constexpr std::int32_t root_half = 0x3f3504f3;
    const Int exponent = L::template shift_right<23>(L::bits(x) - L::splat(root_half));
    const Float mantissa = L::from_bits(L::bits(x) - L::template shift_left<23>(exponent));

    // log m = 2 atanh z, where z = (m - 1) / (m + 1) lies within 0.18 of 0.
    const Float z = (mantissa - L::splat(1.0F)) * reciprocal(mantissa + L::splat(1.0F));
    const Float square = z * z;
    Float series = L::splat(1.0F / 9);
#pragma GCC unroll 4
    for (int odd = 7; odd > 0; odd -= 2) {
      series = series * square + L::splat(1.0F / static_cast<float>(odd));
    }
    return L::to_float(exponent) + z * series * L::splat(2 * std::numbers::log2e_v<float>);
  }

  /// Newton's iteration from a guess made on the bits. 2^-120 < x < 2^120.
  static Float reciprocal(Float x) {
    Float y = L::from_bits(L::splat(0x7ef311c7) - L::bits(x));
#pragma GCC unroll 3
    for (int step = 0; step < 3; ++step) y = y * (L::splat(2.0F) - x * y);
    return y;
  }

  /// Likewise. x is positive and normal.
  static Float reciprocal_root(Float x) {
    Float y = L::from_bits(L::splat(0x5f375a86) - L::template shift_right<1>(L::bits(x)));
#pragma GCC unroll 3
    for (int step = 0; step < 3; ++step) y = y * (L::splat(1.5F) - x * y * y * L::splat(0.5F));
    return y;
  }
};

}  // namespace ecphor::kernels
