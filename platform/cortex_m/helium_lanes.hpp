// The interface of scalar/lanes.hpp over Helium, which Highway does not have. The compiler supplies
// the operators. What no kernel in helium.cpp uses is left out.
#pragma once

#include <arm_mve.h>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace ecphor::kernels {

struct HeliumLanes {
  using Float = float32x4_t;
  using Int = int32x4_t;

  static constexpr std::size_t count = 4;
  static constexpr bool compact = true;

  static Float splat(float value) { return vdupq_n_f32(value); }
  static Int splat(std::signed_integral auto value) { return vdupq_n_s32(value); }

  static Float load(const float* from) { return vldrwq_f32(from); }
  static Int load(const std::int32_t* from) { return vldrwq_s32(from); }
  static Int load(const std::int16_t* from) { return vldrhq_s32(from); }
  static void store(Float value, float* to) { vstrwq_f32(to, value); }
  static void store(Int value, std::int32_t* to) { vstrwq_s32(to, value); }
  static void store(Int value, std::int16_t* to) {
    vstrhq_s32(to, vreinterpretq_s32_s16(vqmovnbq_s32(vreinterpretq_s16_s32(value), value)));
  }

  static Float to_float(Int value) { return vcvtq_f32_s32(value); }
  static Int bits(Float value) { return vreinterpretq_s32_f32(value); }
  static Float from_bits(Int value) { return vreinterpretq_f32_s32(value); }

  template <int Bits>
  static Int shift_left(Int value) {
    return vshlq_n_s32(value, Bits);
  }
  template <int Bits>
  static Int shift_right(Int value) {
    return vshrq_n_s32(value, Bits);
  }

  static Float min(Float a, Float b) { return vminnmq_f32(a, b); }
  static Float max(Float a, Float b) { return vmaxnmq_f32(a, b); }
  static Int max(Int a, Int b) { return vmaxq_s32(a, b); }
  template <class V>
  static V select(Int condition, V yes, V no) {
    return condition ? yes : no;
  }
  static Float abs(Float value) { return vabsq_f32(value); }
  static Float fused(Float a, Float b, Float c) { return vfmaq_f32(c, a, b); }

  static Float fold(Float low, Float high) {
    return Float{low[0] + low[1], low[2] + low[3], high[0] + high[1], high[2] + high[3]};
  }
};

}  // namespace ecphor::kernels
