#include "associative/competition.hpp"

#include <algorithm>
#include <numeric>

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

bool overflows(Range range) {
  return range.lowest < -largest_score || range.highest > largest_score;
}

/// Scores one chunk, if there is a scorer, and widens `range` by it.
Status take_in(const Field& field, Scorer scorer, std::size_t first, std::size_t count,
               Range& range) {
  if (scorer) {
    if (const Status status = scorer(first, count); status != Status::ok) return status;
  }
  field.kernels->widen(range, field.scores + first, field.strengths + first, count);
  return overflows(range) ? Status::overflow : Status::ok;
}

kernels::Mass weigh(const Field& field, const Rule& rule, std::size_t first, std::size_t count) {
  return field.kernels->weigh(rule, field.scores + first, field.strengths + first, count,
                              field.weights);
}

/// Keeps the largest weight near 1 as better scores turn up, so that none overflows.
void follow(Rule& rule, const Contest& contest, Range range) {
  if (contest.kind == Competition::softmax) {
    rule.reference = std::max(rule.reference, range.highest);
  }
  const float peak =
      contest.kind == Competition::power ? std::max(range.highest, -range.lowest) : range.highest;
  if (is_power(contest.kind) && peak * rule.gain > 1) {
    // A power of two, so that scaling rounds nothing.
    int exponent = 0;
    std::frexp(peak, &exponent);
    rule.gain = std::ldexp(1.0F, -exponent);
  }
}

/// The factor by which weights shrink when a rule follows better scores.
float shrinkage(const Rule& from, const Rule& to) {
  if (to.gain < from.gain) {
    return static_cast<float>(numbers::power(double{to.gain} / from.gain, to.exponent));
  }
  return to.reference > from.reference ? numbers::exp2((from.reference - to.reference) * to.gain)
                                       : 1;
}

/// Weights that together come to under 2^-26 of the total count as 0.
double skippable_share(const Field& field) { return 0x1p-26 / static_cast<double>(field.slots); }

/// Under softmax the strongest of equal traces are those that score best, so few need weighing.
/// Returns whether that could be done.
bool weigh_shortlist(const Field& field, const Rule& rule, std::size_t wanted, auto consider) {
  const kernels::Abreast* const abreast = field.abreast();
  if (abreast == nullptr || rule.kind != Rule::Kind::exponential || rule.gain == 0) return false;
  kernels::Shortlist ids;
  const std::size_t count =
      abreast->shortlist(field.scores, field.strengths, field.slots, wanted, ids);
  std::array<float, kernels::logical_lanes> scores{};
  std::array<float, kernels::logical_lanes> strengths{};
  for (std::size_t i = 0; i < count; ++i) {
    scores[i] = field.scores[ids[i]];
    strengths[i] = field.strengths[ids[i]];
  }
  field.kernels->weigh(rule, scores.data(), strengths.data(), count, field.weights);
  for (std::size_t i = 0; i < count; ++i) consider({ids[i], field.weights[i]});
  return count > 0;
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

Status score_part(const Field& field, kernels::Run part, Scorer scorer, Range& range) {
  Status status = Status::ok;
  Field::each(part, field.chunk, [&](std::size_t first, std::size_t count) {
    if (status == Status::ok) status = take_in(field, scorer, first, count, range);
  });
  return status;
}

Result<Range> score_all(const Field& field, Scorer scorer) {
  Range range;
  const Status status = score_part(field, {0, field.slots}, scorer, range);
  if (status != Status::ok) return status;
  return range;
}

Totals weigh_all(const Field& field, const Rule& rule) {
  Totals totals;
  field.each_widest_chunk(
      [&](std::size_t first, std::size_t count) { totals.add(weigh(field, rule, first, count)); });
  return totals;
}

bool needs_all_scores(const Contest& contest) {
  return !is_power(contest.kind) && (contest.kind != Competition::softmax || contest.support);
}

Outcome open_contest(const Contest& contest) {
  Outcome outcome{.rule = softmax_rule(contest.beta, -largest_score), .totals = {}};
  outcome.beta = contest.beta;
  if (is_power(contest.kind)) {
    const bool rectified = contest.kind == Competition::rectified_power;
    outcome.rule = {.kind = rectified ? Rule::Kind::rectified_power : Rule::Kind::power,
                    .gain = 0x1p120F,
                    .exponent = contest.power};
  }
  return outcome;
}

Outcome open_contest(const Contest& contest, const Field& field, Range range) {
  Outcome outcome = open_contest(contest);
  if (contest.support) outcome.beta = beta_for_support(field, range, *contest.support);
  switch (contest.kind) {
    case Competition::softmax: outcome.rule = softmax_rule(outcome.beta, range.highest); break;
    case Competition::sparsemax: outcome.rule = sparsemax_rule(field, range, contest.beta); break;
    case Competition::top_k: outcome.rule = top_k_rule(field, range, contest.k); break;
    default: follow(outcome.rule, contest, range);
  }
  return outcome;
}

Outcome go_on_from(const Field& field, const Outcome& so_far) {
  Outcome start{.rule = so_far.rule, .range = so_far.range, .totals = {}};
  start.elsewhere = static_cast<float>(so_far.totals.magnitudes * skippable_share(field));
  return start;
}

Status contend(const Field& field, kernels::Run part, const Contest& contest, Scorer scorer,
               const ReadOut& read_out, Outcome& outcome) {
  const double skippable = skippable_share(field);
  Status status = Status::ok;
  Field::each(part, field.chunk, [&](std::size_t first, std::size_t count) {
    const auto [lowest, highest] = outcome.range;
    if (status == Status::ok) status = take_in(field, scorer, first, count, outcome.range);
    if (status != Status::ok) return;
    if (outcome.range.highest > highest) outcome.nearest = static_cast<Id>(first);
    if (outcome.range.highest > highest || outcome.range.lowest < lowest) {
      const Rule before = outcome.rule;
      follow(outcome.rule, contest, outcome.range);
      const float shrink = shrinkage(before, outcome.rule);
      outcome.totals.rescale(shrink);
      outcome.elsewhere *= shrink;
      if (read_out.rescale && shrink != 1 && outcome.totals.active > 0)
        read_out.rescale(first, shrink);
    }
    outcome.rule.negligible =
        std::max(outcome.elsewhere + static_cast<float>(outcome.totals.magnitudes * skippable),
                 least_weight);
    const kernels::Mass mass =
        field.kernels->weigh(outcome.rule, field.scores + first, field.strengths + first, count,
                             field.weights + (field.keeps_weights ? first - part.first : 0));
    if (read_out.add && mass.active > 0) read_out.add(first, count, mass.active);
    outcome.totals.add(mass);
  });
  return status;
}

kernels::Tally open_tally(const Field& field, const Outcome& start) {
  kernels::Tally tally{};
  tally.lowest.fill(start.range.lowest);
  tally.gain = start.rule.gain;
  tally.best = start.rule.reference;
  tally.negligible = std::max(start.elsewhere, least_weight);
  tally.skippable = static_cast<float>(skippable_share(field));
  return tally;
}

Result<Outcome> close_tally(const kernels::Tally& tally) {
  const auto total = [](const kernels::Tally::PerLane& lanes) {
    return std::accumulate(lanes.begin(), lanes.end(), 0.0);
  };
  const Range range{std::ranges::min(tally.lowest), tally.best};
  if (overflows(range)) return Status::overflow;
  const double mass = total(tally.mass);
  return Outcome{
      .rule = {.reference = tally.best, .gain = tally.gain, .negligible = tally.negligible},
      .range = range,
      .totals = {mass, mass, total(tally.squares), total(tally.strength)},
      .nearest = static_cast<Id>(tally.best_chunk)};
}

Shares merge_part(Outcome& whole, const Outcome& part) {
  const Shares shares{shrinkage(whole.rule, part.rule), shrinkage(part.rule, whole.rule)};
  if (part.rule.reference >= whole.rule.reference && part.rule.gain <= whole.rule.gain) {
    whole.rule = part.rule;
  }
  Totals added = part.totals;
  added.rescale(shares.part);
  whole.totals.rescale(shares.whole);
  whole.totals.add(added);
  if (part.range.highest > whole.range.highest) whole.nearest = part.nearest;
  whole.range = {std::min(whole.range.lowest, part.range.lowest),
                 std::max(whole.range.highest, part.range.highest)};
  return shares;
}

void close_contest(const Contest& contest, const Field& field, Outcome& outcome) {
  while (field.scores[outcome.nearest] != outcome.range.highest ||
         field.strengths[outcome.nearest] == 0) {
    ++outcome.nearest;
  }
  outcome.scale = 1 / outcome.totals.sum;
  if (is_power(contest.kind)) {
    outcome.scale = numbers::power(double{contest.beta} / outcome.rule.gain, contest.power);
  }
}

Result<Outcome> compete(const Field& field, const Contest& contest, Scorer scorer,
                        const ReadOut& read_out) {
  Outcome outcome = open_contest(contest);
  if (needs_all_scores(contest) || !scorer) {
    const auto range = score_all(field, std::exchange(scorer, {}));
    if (!range) return range.status();
    outcome = open_contest(contest, field, *range);
  }
  const Status status = contend(field, {0, field.slots}, contest, scorer, read_out, outcome);
  if (status != Status::ok) return status;
  close_contest(contest, field, outcome);
  return outcome;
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
  const bool listed = weigh_shortlist(field, rule, strongest.size(), consider);
  Field::each({0, listed ? 0 : field.slots}, memory_layout::Workspace::chunk,
              [&](std::size_t first, std::size_t count) {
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
