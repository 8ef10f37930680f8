#include "associative/competition.hpp"

#include <algorithm>

#include "associative/numbers.hpp"
#include "associative/thresholds.hpp"

namespace ecphor {
namespace {

using kernels::Range;
using kernels::Rule;

constexpr float largest_score = 0x1p124F;
constexpr float least_weight = 0x1p-120F;

bool is_power(Competition kind) {
  return kind == Competition::power || kind == Competition::rectified_power;
}

/// Scores one chunk, if there is a scorer, and widens `range` by it.
Status take_in(const Field& field, Scorer scorer, std::size_t first, std::size_t count,
               Range& range) {
  if (scorer) {
    if (const Status status = scorer(first, count); status != Status::ok) return status;
  }
  field.kernels->widen(range, field.scores + first, field.strengths + first, count);
  return range.lowest < -largest_score || range.highest > largest_score ? Status::overflow
                                                                        : Status::ok;
}

kernels::Mass weigh(const Field& field, const Rule& rule, std::size_t first, std::size_t count) {
  return field.kernels->weigh(rule, field.scores + first, field.strengths + first, count,
                              field.weights);
}

/// Keeps the largest weight near 1 as better scores turn up, so that none overflows. Returns the
/// factor by which the weights so far have shrunk.
float follow(Rule& rule, const Contest& contest, Range range) {
  if (contest.kind == Competition::softmax && range.highest > rule.reference) {
    const float before = std::exchange(rule.reference, range.highest);
    return numbers::exp2((before - range.highest) * rule.gain);
  }
  const float peak =
      contest.kind == Competition::power ? std::max(range.highest, -range.lowest) : range.highest;
  if (is_power(contest.kind) && peak * rule.gain > 1) {
    // A power of two, so that scaling rounds nothing.
    int exponent = 0;
    std::frexp(peak, &exponent);
    const float before = std::exchange(rule.gain, std::ldexp(1.0F, -exponent));
    return static_cast<float>(numbers::power(double{rule.gain} / before, rule.exponent));
  }
  return 1;
}

/// Chooses the rule, and scores every trace first if that takes it. `scorer` is then spent.
Result<Outcome> prepare(const Field& field, const Contest& contest, Scorer& scorer) {
  Outcome outcome{.rule = softmax_rule(contest.beta, -largest_score), .totals = {}};
  outcome.beta = contest.beta;
  if (is_power(contest.kind)) {
    const bool rectified = contest.kind == Competition::rectified_power;
    outcome.rule = {.kind = rectified ? Rule::Kind::rectified_power : Rule::Kind::power,
                    .gain = 0x1p120F,
                    .exponent = contest.power};
  } else if (contest.kind != Competition::softmax || contest.support || !scorer) {
    const auto range = score_all(field, std::exchange(scorer, {}));
    if (!range) return range.status();
    if (contest.support) outcome.beta = beta_for_support(field, *range, *contest.support);
    switch (contest.kind) {
      case Competition::sparsemax:
        outcome.rule = sparsemax_rule(field, *range, contest.beta);
        break;
      case Competition::top_k: outcome.rule = top_k_rule(field, *range, contest.k); break;
      default: outcome.rule = softmax_rule(outcome.beta, range->highest);
    }
  }
  return outcome;
}

}  // namespace

void Totals::rescale(double factor) {
  sum *= factor;
  magnitudes *= factor;
  squares *= factor * factor;
}

float Totals::support() const {
  return magnitudes > 0 ? std::max(1.0F, static_cast<float>(magnitudes * magnitudes / squares)) : 0;
}

Result<Range> score_all(const Field& field, Scorer scorer) {
  Range range;
  Status status = Status::ok;
  field.each_chunk([&](std::size_t first, std::size_t count) {
    if (status == Status::ok) status = take_in(field, scorer, first, count, range);
  });
  if (status != Status::ok) return status;
  return range;
}

Totals weigh_all(const Field& field, const Rule& rule) {
  Totals totals;
  field.each_widest_chunk(
      [&](std::size_t first, std::size_t count) { totals.add(weigh(field, rule, first, count)); });
  return totals;
}

Result<Outcome> compete(const Field& field, const Contest& contest, Scorer scorer,
                        const ReadOut& read_out) {
  auto prepared = prepare(field, contest, scorer);
  if (!prepared) return prepared;
  Outcome& outcome = *prepared;

  // Weights that together come to under 2^-26 of the total count as 0.
  const double skippable = 0x1p-26 / static_cast<double>(field.slots);
  Status status = Status::ok;
  field.each_chunk([&](std::size_t first, std::size_t count) {
    const auto [lowest, highest] = outcome.range;
    if (status == Status::ok) status = take_in(field, scorer, first, count, outcome.range);
    if (status != Status::ok) return;
    if (outcome.range.highest > highest) outcome.nearest = static_cast<Id>(first);
    if (outcome.range.highest > highest || outcome.range.lowest < lowest) {
      const float shrink = follow(outcome.rule, contest, outcome.range);
      outcome.totals.rescale(shrink);
      if (read_out.rescale && shrink != 1 && outcome.totals.active > 0) read_out.rescale(shrink);
    }
    outcome.rule.negligible =
        std::max(static_cast<float>(outcome.totals.magnitudes * skippable), least_weight);
    const kernels::Mass mass = weigh(field, outcome.rule, first, count);
    if (read_out.add && mass.active > 0) read_out.add(first, count, mass.active);
    outcome.totals.add(mass);
  });
  if (status != Status::ok) return status;

  while (field.scores[outcome.nearest] != outcome.range.highest ||
         field.strengths[outcome.nearest] == 0) {
    ++outcome.nearest;
  }
  outcome.scale = 1 / outcome.totals.sum;
  if (is_power(contest.kind)) {
    outcome.scale = numbers::power(double{contest.beta} / outcome.rule.gain, contest.power);
  }
  return prepared;
}

float mean_score(const Field& field) {
  double scores = 0;
  double strengths = 0;
  for (std::size_t id = 0; id < field.slots; ++id) {
    if (field.strengths[id] == 0) continue;
    scores += double{field.scores[id]} * field.strengths[id];
    strengths += field.strengths[id];
  }
  return static_cast<float>(scores / strengths);
}

float familiarity(const Field& field, const Contest& contest, const Outcome& outcome) {
  if (is_power(contest.kind)) return static_cast<float>(outcome.totals.sum * outcome.scale);
  const auto [lowest, highest] = outcome.range;
  if (contest.kind != Competition::softmax || outcome.beta == numbers::infinity) return highest;
  // Near beta 0 the logarithm is all rounding, and its limit is as near.
  if (outcome.beta * (highest - lowest) < 1e-3F) return mean_score(field);
  return highest + numbers::log(outcome.totals.sum / outcome.totals.strength) / outcome.beta;
}

void find_strongest(const Field& field, const Outcome& outcome, std::span<Match> strongest) {
  Rule rule = outcome.rule;
  std::ranges::fill(strongest, Match{});
  const auto consider = [strongest](Match match) {
    std::size_t place = strongest.size();
    for (; place > 0 && std::abs(match.weight) > std::abs(strongest[place - 1].weight); --place) {
      if (place < strongest.size()) strongest[place] = strongest[place - 1];
    }
    if (place < strongest.size()) strongest[place] = match;
  };
  field.each_widest_chunk([&](std::size_t first, std::size_t count) {
    if (weigh(field, rule, first, count).active == 0) return;
    const std::size_t kept =
        field.kernels->pick(field.weights, count, strongest.size(), field.picks);
    for (std::size_t i = 0; i < kept; ++i)
      consider({static_cast<Id>(first + field.picks[i]), field.weights[i]});
    rule.negligible = std::max(rule.negligible, std::abs(strongest.back().weight));
  });
  for (Match& match : strongest) {
    if (match.weight != 0)
      match.weight = static_cast<float>(match.weight / outcome.totals.magnitudes);
  }
}

}  // namespace ecphor
