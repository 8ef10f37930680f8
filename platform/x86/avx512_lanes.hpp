// Highway's lanes on AVX-512 VNNI, with the folds of compact.hpp and the pairs of whole_rows.hpp.
#pragma once

#include <immintrin.h>

#include "highway/lanes.hpp"

namespace ecphor::kernels {

template <class Isa>
struct Avx512Lanes : HighwayLanes<Isa, 16> {
  using Base = HighwayLanes<Isa, 16>;
  using typename Base::Float;
  using typename Base::Int;

  static std::uint32_t true_bits(hn::Mask<hn::DFromV<Float>> condition) { return condition.raw; }

  /// The first two stay within blocks of 128 bits, and the last two move whole blocks.
  template <std::size_t Vectors, class Vector>
  static Vector fold_stage(Vector low, Vector high) {
    const auto a = hn::BitCast(Base::floats, low).raw;
    const auto b = hn::BitCast(Base::floats, high).raw;
    const Float even{Vectors <= 4 ? _mm512_shuffle_ps(a, b, 0x88) : blocks<0x88>(a, b)};
    const Float odd{Vectors <= 4 ? _mm512_shuffle_ps(a, b, 0xdd) : blocks<0xdd>(a, b)};
    return hn::BitCast(hn::DFromV<Vector>(), even) + hn::BitCast(hn::DFromV<Vector>(), odd);
  }

  static Int load_pairs(const std::int8_t* from) {
    return {_mm512_cvtepi8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)))};
  }
  static Int load_pairs(const std::int8_t* from, std::size_t count) {
    const __mmask32 wanted = _bzhi_u32(~0U, static_cast<unsigned>(count));
    return {_mm512_cvtepi8_epi16(_mm256_maskz_loadu_epi8(wanted, from))};
  }

  static Int add_products(Int sums, Int a, Int b) {
    // With the intrinsic, GCC 12 copies every sum twice a step.
    __m512i sum = sums.raw;
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a.raw), "v"(b.raw));
    return {sum};
  }

  static std::array<Int, 2> zip(Int a, Int b) {
    return {Int{_mm512_unpacklo_epi16(a.raw, b.raw)}, Int{_mm512_unpackhi_epi16(a.raw, b.raw)}};
  }
  static std::array<Int, 2> in_order(const std::array<Int, 2>& zipped) {
    const auto pick = [&](__m512i halves) {
      return Int{_mm512_permutex2var_epi64(zipped[0].raw, halves, zipped[1].raw)};
    };
    return {pick(_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11)),
            pick(_mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15))};
  }

 private:
  /// The masked form, as GCC 12 warns that the plain one reads an undefined vector.
  template <int Which>
  static __m512 blocks(__m512 a, __m512 b) {
    return _mm512_maskz_shuffle_f32x4(0xffff, a, b, Which);
  }
};

}  // namespace ecphor::kernels
