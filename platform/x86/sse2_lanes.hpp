// The interface of scalar/lanes.hpp over SSE2, for which Highway 1.0 has no vectors. The compiler
// supplies the operators, and a comparison gives a lane of all ones or all zeros.
#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>

#include "kernels/half.hpp"

namespace ecphor::kernels {

/// `Isa` makes the type particular to one path.
template <class Isa>
struct Sse2Lanes {
  using Float [[gnu::vector_size(16)]] = float;
  using Int [[gnu::vector_size(16)]] = std::int32_t;

  static constexpr std::size_t count = 4;
  static constexpr bool compact = false;

  static __m128i raw(Int value) { return reinterpret_cast<__m128i>(value); }
  static Int ints(__m128i value) { return reinterpret_cast<Int>(value); }

  static Float splat(float value) { return _mm_set1_ps(value); }
  static Int splat(std::int32_t value) { return ints(_mm_set1_epi32(value)); }

  static Float load(const float* from) { return _mm_loadu_ps(from); }
  static Float load(const Half* from) {
    const Int half = load(reinterpret_cast<const std::int16_t*>(from));
    const Int size = half & 0x7fff;
    const Int magnitude =
        select(size < 0x400, bits(to_float(size) * 0x1p-24F), (size << 13) + 0x38000000);
    return from_bits(magnitude | (half & INT32_MIN));
  }
  static Float load(const std::int8_t* from) {
    const __m128i bytes = _mm_loadu_si32(from);
    const __m128i pairs = _mm_unpacklo_epi8(bytes, bytes);
    return to_float(ints(_mm_unpacklo_epi16(pairs, pairs)) >> 24);
  }
  static Int load(const std::int32_t* from) {
    return ints(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  static Int load(const std::int16_t* from) {
    const __m128i pairs = _mm_loadu_si64(from);
    return ints(_mm_unpacklo_epi16(pairs, pairs)) >> 16;
  }
  static void store(Float value, float* to) { _mm_storeu_ps(to, value); }
  static void store(Int value, std::int32_t* to) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), raw(value));
  }
  static void store(Int value, std::int16_t* to) {
    _mm_storeu_si64(to, _mm_packs_epi32(raw(value), raw(value)));
  }

  static Float to_float(Int value) { return _mm_cvtepi32_ps(raw(value)); }
  static Int bits(Float value) { return reinterpret_cast<Int>(value); }
  static Float from_bits(Int value) { return reinterpret_cast<Float>(value); }

  template <int Bits>
  static Int shift_left(Int value) {
    return ints(_mm_slli_epi32(raw(value), Bits));
  }
  template <int Bits>
  static Int shift_right(Int value) {
    return value >> Bits;
  }

  static Float min(Float a, Float b) { return _mm_min_ps(a, b); }
  static Float max(Float a, Float b) { return _mm_max_ps(a, b); }
  static Int max(Int a, Int b) { return select(b < a, a, b); }
  template <class V>
  static V select(Int condition, V yes, V no) {
    return condition ? yes : no;
  }
  static Float abs(Float value) { return from_bits(bits(value) & INT32_MAX); }

  static Float fold(Float low, Float high) {
    return _mm_shuffle_ps(low, high, _MM_SHUFFLE(2, 0, 2, 0)) +
           _mm_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1));
  }
  static std::uint32_t true_bits(Int condition) {
    return static_cast<std::uint32_t>(_mm_movemask_ps(from_bits(condition)));
  }
  static float highest(Float value) {
    const Float pairs = max(value, _mm_movehl_ps(value, value));
    return max(pairs, splat(pairs[1]))[0];
  }
};

}  // namespace ecphor::kernels
