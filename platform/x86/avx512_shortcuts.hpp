// What AVX-512 does in one or a few instructions, with the same bits as the networks' kernels get
// from several. src/kernels/path.hpp says what each must do.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstdint>

namespace ecphor::kernels {

// GCC 12 warns that some plain intrinsics read an undefined vector, so these use the masked forms.
inline constexpr __mmask16 every_lane = 0xffff;

template <class Base>
struct Avx512Shortcuts : Base {
  using typename Base::Float;
  using typename Base::Int;

  static Float clamp(Float x, float limit) {
    constexpr int smaller_size_with_first_sign = 2;
    return {_mm512_range_ps(x.raw, _mm512_set1_ps(limit), smaller_size_with_first_sign)};
  }

  static Int round(Float x) { return {_mm512_maskz_cvtps_epi32(every_lane, x.raw)}; }

  static Float fraction(Float x) {
    return {_mm512_reduce_ps(x.raw, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)};
  }

  static Int low_bytes(const std::array<Int, 4>& four) {
    const __m512i lowest = _mm512_set4_epi32(0x0c0c0c0c, 0x08080808, 0x04040404, 0);
    __m512i quads = four[0].raw;
#pragma GCC unroll 3
    for (unsigned i = 1; i < 4; ++i) {
      quads = _mm512_mask_shuffle_epi8(quads, 0x1111111111111111U << i, four[i].raw, lowest);
    }
    return {quads};
  }

  static Int add_unsigned_bytes(Int sum, Int quads) {
    return add_dot(sum, quads, Base::splat(std::int32_t{0x01010101}));
  }
  static Int add_signed_bytes(Int sum, Int quads) {
    return add_dot(sum, Base::splat(std::int32_t{0x01010101}), quads);
  }

  static Int transpose_blocks(Int blocks) {
    const __m512i order = _mm512_set4_epi32(0x0f0b0703, 0x0e0a0602, 0x0d090501, 0x0c080400);
    return {_mm512_shuffle_epi8(blocks.raw, order)};
  }

  /// Adds the dot product of each lane's four unsigned bytes with its four signed ones.
  static Int add_dot(Int sums, Int unsigned_bytes, Int signed_bytes) {
    // With the intrinsic, GCC 12 copies every sum twice a step and spills some.
    __m512i sum = sums.raw;
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(unsigned_bytes.raw), "v"(signed_bytes.raw));
    return {sum};
  }
};

}  // namespace ecphor::kernels
