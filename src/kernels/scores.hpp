// The kernels on scores: one float for each trace.
#pragma once

#include <array>
#include <bit>

#include "kernels/compact.hpp"
#include "kernels/math.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::kernels {

template <class L>
struct ScoreKernels {
  using Float = typename L::Float;

  [[gnu::flatten]] static void raise(float* scores, std::size_t count, float exponent,
                                     float factor) {
    for (std::size_t i = 0; i < count; i += L::count) {
      Float score = L::load(scores + i);
      if (exponent != 1) {
        const Float power = exponent == 0.5F
                                ? score * Math<L>::reciprocal_root(score)
                                : Math<L>::exp2(Math<L>::log2(score) * L::splat(exponent));
        score = L::select(score == zero(), zero(), power);
      }
      L::store(score * L::splat(factor), scores + i);
    }
  }

  [[gnu::flatten]] static bool divide(float* scores, const float* divisors, const float* strengths,
                                      std::size_t count, bool root, float factor) {
    Float undivided = zero();
    for (std::size_t i = 0; i < count; i += L::count) {
      const Float divisor = L::load(divisors + i);
      const Float score = L::load(scores + i);
      const Float inverse = root ? Math<L>::reciprocal_root(divisor) : Math<L>::reciprocal(divisor);
      Float quotient = score * inverse;
      // One correction makes a ratio of small whole numbers, such as 2/2, exact.
      if (!root) quotient = quotient + (score - quotient * divisor) * inverse;
      const auto none = divisor < L::splat(smallest_normal);
      L::store(L::select(none, zero(), quotient * L::splat(factor)), scores + i);
      undivided = L::max(undivided, L::select(none, L::load(strengths + i), zero()));
    }
    return L::highest(undivided) > 0;
  }

  [[gnu::flatten]] static void widen(Range& range, const float* scores, const float* strengths,
                                     std::size_t count) {
    const Float old_lowest = L::splat(range.lowest);
    const Float old_highest = L::splat(range.highest);
    Float lowest = old_lowest;
    Float highest = old_highest;
    for (std::size_t i = 0; i < count; i += L::count) {
      const auto live = zero() < L::load(strengths + i);
      lowest = L::min(lowest, L::select(live, L::load(scores + i), old_lowest));
      highest = L::max(highest, L::select(live, L::load(scores + i), old_highest));
    }
    if (L::true_bits(lowest < old_lowest) != 0) range.lowest = 0 - L::highest(zero() - lowest);
    if (L::true_bits(old_highest < highest) != 0) range.highest = L::highest(highest);
  }

  [[gnu::noinline, gnu::flatten]] static Mass weigh(const Rule& rule, const float* scores,
                                                    const float* strengths, std::size_t count,
                                                    float* weights) {
    const auto by = [&](auto shape) {
      return weigh_by(rule, scores, strengths, count, weights, shape);
    };
    if constexpr (L::compact) {
      return by([&](Float d) { return with_shape(rule, [d](auto shape) { return shape(d); }); });
    } else {
      return with_shape(rule, by);
    }
  }

  /// `weigh`, for lanes that can fuse.
  [[gnu::flatten]] static Mass weigh_fused(const Rule& rule, const float* scores,
                                           const float* strengths, std::size_t count,
                                           float* weights) {
    if (rule.kind != Rule::Kind::exponential) return weigh(rule, scores, strengths, count, weights);
    const Rule own = rule;
    std::array<Float, 4> totals{zero(), zero(), zero(), zero()};  // sums, squares and strengths
    std::size_t active = 0;
    for (std::size_t i = 0; i < round_up(count, logical_lanes); i += L::count) {
      const Float strength = L::load(strengths + i);
      const Float d = (L::load(scores + i) - L::splat(own.reference)) * L::splat(own.gain);
      const Float any =
          Math<L>::fused_exp2(L::select(zero() < strength, L::max(d, cut()), zero())) * strength;
      const auto counts = L::splat(own.negligible) < L::select(d < cut(), zero(), any);
      const Float weight = L::select(counts, any, zero());
      const Float root = L::max(weight, L::splat(0x1p-60F));
      L::store(weight, weights + i);
      totals = {totals[0] + weight, L::fused(root, root, totals[1]), totals[2] + strength, zero()};
      active += count_true(counts);
    }
    std::array<Float, L::count> leaves;
    repeat<L, L::count>([&](std::size_t i) { leaves[i] = totals[i % 4]; });
    std::array<float, L::count> folded;
    L::store(fold_all<L, L::count>(leaves.data()), folded.data());
    return {folded[0], folded[0], folded[1], folded[2], active};
  }

  [[gnu::flatten]] static std::size_t pick(float* weights, std::size_t count, std::size_t wanted,
                                           std::uint8_t* picks) {
    const Float bound =
        L::splat(wanted <= L::count ? 0.999F * lower_bound(weights, count, wanted) : 0.0F);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; i += L::count) {
      for (std::uint32_t lanes = L::true_bits(bound < L::abs(L::load(weights + i))); lanes != 0;
           lanes &= lanes - 1) {
        const std::size_t at = i + static_cast<std::size_t>(std::countr_zero(lanes));
        picks[kept] = static_cast<std::uint8_t>(at);
        weights[kept++] = weights[at];
      }
    }
    for (std::size_t i = kept; i % 8 != 0; ++i) weights[i] = 0;
    return kept;
  }

 private:
  static constexpr float smallest_normal = 0x1p-120F;
  static constexpr std::size_t vectors = logical_lanes / L::count;

  static Float zero() { return L::splat(0.0F); }
  /// Below 2^-90 a weight times the least strength would be denormal.
  static Float cut() { return L::splat(-90.0F); }

  template <class Mask>
  static std::size_t count_true(Mask condition) {
    const std::uint32_t bits = L::true_bits(condition);
    return L::count == 1 ? bits : static_cast<std::size_t>(std::popcount(bits));
  }

  /// If so many lanes each hold a weight of some size, no smaller weight is among the largest.
  static float lower_bound(const float* weights, std::size_t count, std::size_t wanted) {
    Float peaks = zero();
    for (std::size_t i = 0; i < count; i += L::count)
      peaks = L::max(peaks, L::abs(L::load(weights + i)));
    if (count_true(zero() < peaks) < wanted) return 0;
    float bound = 0;
    for (std::size_t found = 0; found < wanted;) {
      bound = L::highest(peaks);
      found += count_true(peaks == L::splat(bound));
      peaks = L::select(peaks == L::splat(bound), zero(), peaks);
    }
    return bound;
  }

  static Float power(Float base, unsigned exponent) {
    Float result = base;
    for (unsigned n = 1; n < exponent; ++n) result = result * base;
    return result;
  }

  /// Calls `use` with the rule's function of d.
  template <class Use>
  static auto with_shape(const Rule& rule, Use use) {
    const Float offset = L::splat(rule.offset);
    switch (rule.kind) {
      case Rule::Kind::exponential:
        return use([](Float d) {
          return L::select(d < cut(), zero(), Math<L>::exp2(L::max(d, cut()), precise_exp2));
        });
      case Rule::Kind::power: return use([&](Float d) { return power(d, rule.exponent); });
      case Rule::Kind::rectified_power:
        return use([&](Float d) { return power(L::max(d + offset, zero()), rule.exponent); });
      case Rule::Kind::above: break;
    }
    return use([&](Float d) { return L::select(d + offset < zero(), zero(), L::splat(1.0F)); });
  }

  template <class Shape>
  static Mass weigh_by(const Rule& rule, const float* scores, const float* strengths,
                       std::size_t count, float* weights, Shape shape) {
    const Float reference = L::splat(rule.reference);
    const Float gain = L::splat(rule.gain);
    const Float negligible = L::splat(rule.negligible);
    std::array<Float, 4 * vectors> totals;  // sums, magnitudes, squares and strengths
    std::size_t active = 0;
    repeat<L, totals.size()>([&](std::size_t i) { totals[i] = zero(); });
    for (std::size_t first = 0; first < count; first += logical_lanes) {
      repeat<L, vectors>([&](std::size_t v) {
        const std::size_t i = first + v * L::count;
        const Float strength = L::load(strengths + i);
        const Float d = (L::load(scores + i) - reference) * gain;
        const Float any = shape(L::select(zero() < strength, d, zero())) * strength;
        const auto counts = negligible < L::abs(any);
        const Float weight = L::select(counts, any, zero());
        const Float size = L::abs(weight);
        const Float root = L::max(size, L::splat(0x1p-60F));  // keeps the square normal
        L::store(weight, weights + i);
        totals[v] = totals[v] + weight;
        totals[vectors + v] = totals[vectors + v] + size;
        totals[2 * vectors + v] = totals[2 * vectors + v] + root * root;
        totals[3 * vectors + v] = totals[3 * vectors + v] + strength;
        active += count_true(counts);
      });
    }

    // The same tree as for rows, with the four totals as rows 0 to 3.
    std::array<float, logical_lanes> folded;
    repeat<L, (3 + L::count) / L::count>([&](std::size_t row) {
      std::array<Float, logical_lanes> leaves;
      repeat<L, logical_lanes>(
          [&](std::size_t i) { leaves[i] = totals[(row * logical_lanes + i) % totals.size()]; });
      L::store(fold_once<L, logical_lanes>(leaves.data()), &folded[row * L::count]);
    });
    return {folded[0], folded[1], folded[2], folded[3], active};
  }
};

}  // namespace ecphor::kernels
