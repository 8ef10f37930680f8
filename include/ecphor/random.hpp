// Seeded randomness that is the same on every machine, which <random>'s distributions are not.
#pragma once

#include <cstdint>

namespace ecphor {

/// Steele, Lea & Flood's SplitMix64.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint32_t bits() {
    state_ += 0x9e3779b97f4a7c15U;
    std::uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return static_cast<std::uint32_t>((mixed ^ (mixed >> 31U)) >> 32U);
  }

  /// In [0, bound), uniform to within bound / 2^32.
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((std::uint64_t{bits()} * bound) >> 32U);
  }

  /// In [0, 1).
  constexpr float uniform() { return static_cast<float>(bits() >> 8U) * 0x1p-24F; }

  constexpr bool chance(float probability) { return uniform() < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace ecphor
