// Highway's lanes on AVX2, with the folds of compact.hpp and the pairs of whole_rows.hpp.
#pragma once

#include <immintrin.h>

#include "highway/lanes.hpp"

namespace ecphor::kernels {

template <class Isa>
struct Avx2Lanes : HighwayLanes<Isa, 8> {
  using Base = HighwayLanes<Isa, 8>;
  using typename Base::Float;
  using typename Base::Int;

  /// The first two stay within blocks of 128 bits, and the last moves whole blocks.
  template <std::size_t Vectors, class Vector>
  static Vector fold_stage(Vector low, Vector high) {
    const auto a = hn::BitCast(Base::floats, low).raw;
    const auto b = hn::BitCast(Base::floats, high).raw;
    const Float even{Vectors <= 4 ? _mm256_shuffle_ps(a, b, 0x88)
                                  : _mm256_permute2f128_ps(a, b, 0x20)};
    const Float odd{Vectors <= 4 ? _mm256_shuffle_ps(a, b, 0xdd)
                                 : _mm256_permute2f128_ps(a, b, 0x31)};
    return hn::BitCast(hn::DFromV<Vector>(), even) + hn::BitCast(hn::DFromV<Vector>(), odd);
  }

  static Int load_pairs(const std::int8_t* from) {
    return {_mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)))};
  }
  static Int load_pairs(const std::int8_t* from, std::size_t count) {
    const __m256i places = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m256i end = _mm256_set1_epi16(static_cast<std::int16_t>(count));
    return load_pairs(from) & Int{_mm256_cmpgt_epi16(end, places)};
  }

  static Int add_products(Int sums, Int a, Int b) {
    return sums + Int{_mm256_madd_epi16(a.raw, b.raw)};
  }

  static std::array<Int, 2> zip(Int a, Int b) {
    return {Int{_mm256_unpacklo_epi16(a.raw, b.raw)}, Int{_mm256_unpackhi_epi16(a.raw, b.raw)}};
  }
  static std::array<Int, 2> in_order(const std::array<Int, 2>& zipped) {
    return {Int{_mm256_permute2x128_si256(zipped[0].raw, zipped[1].raw, 0x20)},
            Int{_mm256_permute2x128_si256(zipped[0].raw, zipped[1].raw, 0x31)}};
  }
};

}  // namespace ecphor::kernels
