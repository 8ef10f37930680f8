#include "associative/thresholds.hpp"

#include <bit>

#include "associative/numbers.hpp"

namespace ecphor {
namespace {

using kernels::Rule;

/// Floats and these integers have the same order.
std::int64_t rank_of(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  return bits < 0 ? -std::int64_t{bits & INT32_MAX} : bits;
}

float of_rank(std::int64_t rank) {
  const auto size = std::bit_cast<float>(static_cast<std::int32_t>(rank < 0 ? -rank : rank));
  return rank < 0 ? -size : size;
}

}  // namespace

Rule softmax_rule(float beta, float best_score) {
  return {.kind = Rule::Kind::exponential,
          .reference = best_score,
          .gain = std::min(beta * std::numbers::log2e_v<float>, numbers::largest)};
}

float beta_for_support(const Field& field, kernels::Range range, float support) {
  // The log of the support falls smoothly with the log of beta, which suits false position.
  const auto excess = [&](float beta) {
    return numbers::log2(weigh_all(field, softmax_rule(beta, range.highest)).support() / support);
  };
  constexpr float close_enough = 3e-7F;
  float above = excess(0);
  if (above <= close_enough || range.highest == range.lowest) return 0;
  if (excess(numbers::infinity) >= -close_enough) return numbers::infinity;

  float low = 0;
  float high = std::min(1 / (range.highest - range.lowest), numbers::largest);
  float below = excess(high);
  for (int step = 0; step < 64 && below > 0; ++step) {
    low = std::exchange(high, std::min(16 * high, numbers::largest));
    above = std::exchange(below, excess(high));
  }

  float beta = high;
  int last_side = 0;
  for (int step = 0; step < 48; ++step) {
    beta = low + (high - low) * (above / (above - below));
    if (!(beta > low && beta < high)) return above < -below ? low : high;
    const float error = excess(beta);
    if (std::abs(error) <= close_enough) break;
    // The Illinois rule: an end that stays put twice counts half, so that both ends close in.
    const int side = error > 0 ? 1 : -1;
    (side > 0 ? low : high) = beta;
    (side > 0 ? above : below) = error;
    if (std::exchange(last_side, side) == side) (side > 0 ? below : above) /= 2;
  }
  return beta;
}

Rule sparsemax_rule(const Field& field, kernels::Range range, float beta) {
  // Newton's method on a convex, piecewise linear sum: exact once no more traces drop out.
  Rule hinge{.kind = Rule::Kind::rectified_power,
             .reference = range.highest,
             .gain = std::min(beta, numbers::largest)};
  Rule active = hinge;
  active.kind = Rule::Kind::above;
  hinge.offset = static_cast<float>(1 / weigh_all(field, active).sum);

  std::size_t before = 0;
  for (int step = 0; step < 64; ++step) {
    const Totals totals = weigh_all(field, hinge);
    if (std::exchange(before, totals.active) == totals.active) break;
    active.offset = hinge.offset;
    const auto next =
        static_cast<float>(hinge.offset - (totals.sum - 1) / weigh_all(field, active).sum);
    hinge.offset = std::max(next, hinge.offset * 0x1p-20F);  // rounding must not take it to 0
  }
  return hinge;
}

Rule top_k_rule(const Field& field, kernels::Range range, std::size_t k) {
  Rule rule{.kind = Rule::Kind::above};
  std::int64_t enough = rank_of(range.lowest);
  std::int64_t too_few = rank_of(range.highest) + 1;
  while (too_few - enough > 1) {
    const std::int64_t middle = enough + (too_few - enough) / 2;
    rule.reference = of_rank(middle);
    const std::size_t count = weigh_all(field, rule).active;
    (count >= k ? enough : too_few) = middle;
    if (count == k) break;
  }
  rule.reference = of_rank(enough);
  return rule;
}

}  // namespace ecphor
