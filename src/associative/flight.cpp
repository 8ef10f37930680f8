#include "associative/flight.hpp"

#include <algorithm>

#include "associative/numbers.hpp"
#include "associative/pass.hpp"
#include "associative/thresholds.hpp"

namespace ecphor {

Flight::Flight(Search& search, const Buffers& buffers) : search_(search), buffers_(buffers) {
  const RetrieveOptions& options = search.options();
  const Field& field = search.field();
  const kernels::Abreast* const abreast = field.abreast();
  if (abreast == nullptr || search.keys().storage != Storage::f32 ||
      search.contest().kind != Competition::softmax || options.support) {
    return;
  }
  if (options.similarity == Similarity::dot) step_ = abreast->by_product;
  if (options.similarity == Similarity::euclidean && options.weights.empty()) {
    step_ = abreast->by_distance;
  }
  gain_ = softmax_rule(search.contest().beta, 0).gain;

  // As in a pass, the weights that are left out come to under 2^-26 of the total.
  kernels::Range strengths;
  field.kernels->widen(strengths, field.strengths, field.strengths, field.slots);
  const double most = static_cast<double>(field.slots) * strengths.highest / strengths.lowest;
  cut_ = std::max(-26 - numbers::log2(most), -90.0F);
}

Status Flight::board(std::size_t seat) {
  if (const Status status = search_.prepare_probe(); status != Status::ok) return status;
  const float* const cue = search_.probe().cue;
  const std::size_t width = search_.state().size();
  for (std::size_t i = 0; i < width; ++i) buffers_.cues[i][seat] = cue[i];
  return Status::ok;
}

void Flight::pass() {
  const Field& field = search_.field();
  outcomes_.fill(open_contest(search_.contest()));
  std::fill_n(buffers_.totals, search_.state().size(), std::array<double, seats>{});
  Field::each({0, field.slots}, Pass::longest_part, [&](std::size_t first, std::size_t count) {
    kernels::Flock part{buffers_.cues, buffers_.sums, gain_, cut_};
    step_(search_.keys().rows, {first, count}, field.strengths, part);
    merge(part);
  });
}

void Flight::merge(const kernels::Flock& part) {
  std::array<double, seats> before{};
  std::array<double, seats> added{};
  for (std::size_t seat = 0; seat < seats; ++seat) {
    const float best = part.best[seat];
    const Shares shares = merge_part(
        outcomes_[seat], {.rule = {.reference = best, .gain = gain_},
                          .range = {best, best},
                          .totals = {part.mass[seat], part.mass[seat], part.squares[seat]},
                          .nearest = static_cast<Id>(part.nearest[seat])});
    before[seat] = shares.whole;
    added[seat] = shares.part;
  }
  const std::size_t width = search_.state().size();
  for (std::size_t i = 0; i < width; ++i) {
    for (std::size_t seat = 0; seat < seats; ++seat) {
      double& total = buffers_.totals[i][seat];
      total = total * before[seat] + part.sums[i][seat] * added[seat];
    }
  }
}

Result<Outcome> Flight::land(std::size_t seat) const {
  Outcome outcome = outcomes_[seat];
  outcome.scale = 1 / outcome.totals.sum;
  double* const totals = search_.workspace().totals;
  const std::size_t width = search_.state().size();
  for (std::size_t i = 0; i < width; ++i) totals[i] = buffers_.totals[i][seat];
  return search_.map_output(outcome, width);
}

}  // namespace ecphor
