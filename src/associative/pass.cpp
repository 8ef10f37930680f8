#include "associative/pass.hpp"

#include <algorithm>

namespace ecphor {
namespace {

constexpr std::size_t shortest_part = 64;
constexpr std::size_t widest_wave = 64;
constexpr std::size_t large_bytes = std::size_t{1} << 20U;
/// A part of a large memory stays in the second-level cache while several cues read it.
constexpr std::size_t part_bytes = large_bytes / 4;

}  // namespace

bool Pass::is_large(const MemoryShape& shape, std::size_t traces) {
  return traces > large_bytes / shape.trace_bytes();
}

std::size_t Pass::most_ready(const MemoryShape& shape) {
  return std::min(shape.capacity / shortest_part + 1, widest_wave);
}

Pass::Pass(const Search& search, const Source& source)
    : search_(search),
      source_(source),
      scoring_(needs_all_scores(search.contest())),
      outcome_(open_contest(search.contest())) {
  const MemoryShape& shape = search.memory().shape();
  const Field& field = search.field();
  const bool large = is_large(shape, field.slots);
  const std::size_t fit = std::clamp(part_bytes / shape.trace_bytes(), shortest_part, longest_part);
  part_size_ = round_up(large ? fit : longest_part, field.chunk);
  parts_ = (field.slots + part_size_ - 1) / part_size_;
  wave_size_ = large ? widest_wave : 1;
  std::fill_n(search.workspace().totals, source.rows.width, 0.0);
  start_wave();
}

void Pass::start_wave() {
  if (next_ == parts_ && std::exchange(scoring_, false)) {
    outcome_ = open_contest(search_.contest(), search_.field(), outcome_.range);
    next_ = 0;
  }
  wave_end_ = std::min(next_ + wave_size_, parts_);
  wave_start_ = go_on_from(search_.field(), outcome_);
}

Result<Outcome> Pass::work(std::size_t index, const Scratch& scratch) const {
  Field field = search_.field();
  field.weights = scratch.weights;
  const std::size_t start = (next_ + index) * part_size_;
  const kernels::Run part{start, std::min(part_size_, field.slots - start)};
  const auto scorer = [&](std::size_t first, std::size_t count) {
    return search_.score({first, count}, scratch.weights);
  };

  Outcome outcome = wave_start_;
  if (scoring_) {
    const auto range = score_part(field, part, scorer);
    if (!range) return range.status();
    outcome.range = *range;
    return outcome;
  }

  const std::span sums(scratch.sums, round_up(source_.rows.width, kernels::logical_lanes));
  std::ranges::fill(sums, 0.0F);
  const auto gather = field.kernels->gather[static_cast<std::size_t>(source_.storage)];
  const auto add = [&](std::size_t first, std::size_t count, std::size_t active) {
    const bool sparse = 2 * active < count;
    if (sparse) count = field.kernels->pick(scratch.weights, count, active, scratch.picks);
    gather(source_.rows, {first, count}, sparse ? scratch.picks : nullptr, scratch.weights,
           sums.data());
  };
  const auto rescale = [sums](float factor) {
    for (float& sum : sums) sum *= factor;
  };
  const Contest& contest = search_.contest();
  const Status status = contend(field, part, contest, needs_all_scores(contest) ? Scorer() : scorer,
                                sums.empty() ? ReadOut{} : ReadOut{add, rescale}, outcome);
  if (status != Status::ok) return status;
  return outcome;
}

void Pass::merge(const Result<Outcome>& part, const float* sums) {
  if (status_ != Status::ok) return;
  if (!part) {
    status_ = part.status();
    wave_end_ = next_;
    return;
  }
  const auto [before, added] = merge_part(outcome_, *part);
  double* const totals = search_.workspace().totals;
  for (std::size_t i = 0; !scoring_ && i < source_.rows.width; ++i) {
    totals[i] = totals[i] * before + sums[i] * added;
  }
  if (++next_ == wave_end_) start_wave();
}

void Pass::advance() {
  const memory_layout::Workspace& own = search_.workspace();
  merge(work(0, {own.weights, own.picks, own.sums}), own.sums);
}

Result<Outcome> Pass::finish() {
  if (status_ != Status::ok) return status_;
  close_contest(search_.contest(), search_.field(), outcome_);
  return outcome_;
}

}  // namespace ecphor
