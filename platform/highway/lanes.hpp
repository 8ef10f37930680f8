// The interface of scalar/lanes.hpp over Highway, for the target that the compiler's flags select.
#pragma once

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/half.hpp"

namespace ecphor::kernels {
namespace hn = hwy::HWY_NAMESPACE;

/// `Isa` makes the type, and so every kernel built on it, particular to one path.
template <class Isa, std::size_t Count>
struct HighwayLanes {
  template <class T>
  using Tag = hn::Rebind<T, hn::FixedTag<float, Count>>;
  using Float = hn::Vec<Tag<float>>;
  using Int = hn::Vec<Tag<std::int32_t>>;

  static constexpr std::size_t count = Count;
  static constexpr bool compact = false;
  static constexpr Tag<float> floats{};
  static constexpr Tag<std::int32_t> ints{};

  static Float splat(float value) { return hn::Set(floats, value); }
  static Int splat(std::int32_t value) { return hn::Set(ints, value); }

  static Float load(const float* from) { return hn::LoadU(floats, from); }
  static Float load(const Half* from) {
    const auto* const halves = reinterpret_cast<const hwy::float16_t*>(from);
    return hn::PromoteTo(floats, hn::LoadU(Tag<hwy::float16_t>(), halves));
  }
  static Float load(const std::int8_t* from) {
    return to_float(hn::PromoteTo(ints, hn::LoadU(Tag<std::int8_t>(), from)));
  }
  static Int load(const std::int32_t* from) { return hn::LoadU(ints, from); }
  static Int load(const std::int16_t* from) {
    return hn::PromoteTo(ints, hn::LoadU(Tag<std::int16_t>(), from));
  }
  static void store(Float value, float* to) { hn::StoreU(value, floats, to); }
  static void store(Int value, std::int32_t* to) { hn::StoreU(value, ints, to); }
  static void store(Int value, std::int16_t* to) {
    hn::StoreU(hn::DemoteTo(Tag<std::int16_t>(), value), Tag<std::int16_t>(), to);
  }

  static Float to_float(Int value) { return hn::ConvertTo(floats, value); }
  static Int bits(Float value) { return hn::BitCast(ints, value); }
  static Float from_bits(Int value) { return hn::BitCast(floats, value); }

  template <int Bits>
  static Int shift_left(Int value) {
    return hn::ShiftLeft<Bits>(value);
  }
  template <int Bits>
  static Int shift_right(Int value) {
    return hn::ShiftRight<Bits>(value);
  }

  template <class V>
  static V min(V a, V b) {
    return hn::Min(a, b);
  }
  template <class V>
  static V max(V a, V b) {
    return hn::Max(a, b);
  }
  template <class Mask, class V>
  static V select(Mask condition, V yes, V no) {
    return hn::IfThenElse(condition, yes, no);
  }
  static Float abs(Float value) { return hn::Abs(value); }
  static Float fused(Float a, Float b, Float c) { return hn::MulAdd(a, b, c); }

  static Float fold(Float low, Float high) {
    return hn::ConcatEven(floats, high, low) + hn::ConcatOdd(floats, high, low);
  }
  static std::uint32_t true_bits(hn::Mask<Tag<float>> condition) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(floats, condition, bytes.data());
    return bytes[0] | std::uint32_t{bytes[1]} << 8U;
  }
  static float highest(Float value) { return hn::GetLane(hn::MaxOfLanes(floats, value)); }
};

}  // namespace ecphor::kernels
