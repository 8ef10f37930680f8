// Softmax over chunk after chunk. Its totals stay in the lanes, so a short chunk costs no more for
// each trace than a long one.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "kernels/abreast.hpp"
#include "kernels/math.hpp"

namespace ecphor::kernels {

template <class L>
class Tallying {
 public:
  [[gnu::flatten]] static void weigh(Tally& tally, const Tally::Chunks& chunks, Errand* errands) {
    Tallying lanes(tally, chunks);
    const std::size_t end = chunks.run.first + round_up(chunks.run.count, logical_lanes);
    for (std::size_t first = chunks.run.first; first < end; first += chunks.size) {
      *errands++ = lanes.take_in(first, std::min(first + chunks.size, end));
    }
    L::store(lanes.lowest_, tally.lowest.data());
    L::store(lanes.mass_, tally.mass.data());
    L::store(lanes.squares_, tally.squares.data());
    L::store(lanes.strength_, tally.strength.data());
  }

 private:
  using Float = typename L::Float;

  Tallying(Tally& tally, const Tally::Chunks& chunks) : tally_(tally), chunks_(chunks) {}

  static Float zero() { return L::splat(0.0F); }

  /// Below 2^-90 a weight times the least strength would be denormal, so it is 0.
  [[nodiscard]] Float odds(Float score) const {
    const Float exponent = (score - best_) * gain_;
    const Float held = L::max(exponent, L::splat(-90.0F));
    return L::select(exponent < held, zero(), Math<L>::fused_exp2(held));
  }

  [[nodiscard]] Float score_at(std::size_t i, Float otherwise) const {
    return L::select(zero() < L::load(chunks_.strengths + i), L::load(chunks_.scores + i),
                     otherwise);
  }

  Errand take_in(std::size_t first, std::size_t end) {
    Float highest = best_;
    for (std::size_t i = first; i < end; i += L::count) {
      highest = L::max(highest, score_at(i, best_));
      lowest_ = L::min(lowest_, score_at(i, L::splat(std::numeric_limits<float>::infinity())));
    }
    Errand errand;
    const bool better = L::true_bits(best_ < highest) != 0;
    if (better) errand.factor = follow(L::highest(highest), first);

    for (std::size_t i = first; i < end; i += L::count) {
      const Float strength = L::load(chunks_.strengths + i);
      const Float any = odds(score_at(i, best_)) * strength;
      const auto counts = negligible_ < any;
      const Float weight = L::select(counts, any, zero());
      const Float root = L::max(weight, L::splat(0x1p-60F));  // keeps the square normal
      L::store(weight, chunks_.weights + (i - chunks_.run.first));
      mass_ = mass_ + weight;
      squares_ = L::fused(root, root, squares_);
      strength_ = strength_ + strength;
      errand.active += static_cast<std::uint32_t>(std::popcount(L::true_bits(counts)));
    }

    if (better) {
      tally_.negligible = std::max(tally_.negligible, L::highest(mass_) * tally_.skippable);
      negligible_ = L::splat(tally_.negligible);
    }
    return errand;
  }

  /// Returns the factor by which the earlier weights shrink.
  float follow(float best, std::size_t chunk) {
    const Float before = best_;
    best_ = L::splat(best);
    const Float shrink = odds(before);
    const float factor = L::highest(shrink);
    mass_ = mass_ * shrink;
    squares_ = squares_ * shrink * shrink;
    tally_.best = best;
    tally_.best_chunk = chunk;
    tally_.negligible = std::max(tally_.negligible * factor, 0x1p-120F);
    negligible_ = L::splat(tally_.negligible);
    return factor;
  }

  Tally& tally_;
  const Tally::Chunks chunks_;
  Float gain_ = L::splat(tally_.gain);
  Float best_ = L::splat(tally_.best);
  Float negligible_ = L::splat(tally_.negligible);
  Float lowest_ = L::load(tally_.lowest.data());
  Float mass_ = L::load(tally_.mass.data());
  Float squares_ = L::load(tally_.squares.data());
  Float strength_ = L::load(tally_.strength.data());
};

}  // namespace ecphor::kernels
