#include "associative/pass.hpp"

#include <algorithm>

namespace ecphor {
namespace {

constexpr std::size_t shortest_part = 64;
constexpr std::size_t widest_wave = 64;
constexpr std::size_t large_bytes = std::size_t{1} << 20U;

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
  std::size_t fit = shared_bytes / shape.trace_bytes();
  // Where cues share shorter stretches, a part need only be short enough to fill a wave.
  if (field.abreast() != nullptr) fit = std::max(fit, field.slots / widest_wave);
  fit = std::clamp(fit, shortest_part, longest_part);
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
  // Of many parts the first goes alone, so that the others know what is negligible.
  const bool scout = next_ == 0 && parts_ >= widest_wave / 2 && tallies();
  wave_end_ = std::min(next_ + (scout ? 1 : wave_size_), parts_);
  wave_start_ = go_on_from(search_.field(), outcome_);
}

kernels::Run Pass::part(std::size_t index) const {
  const std::size_t start = (next_ + index) * part_size_;
  return {start, std::min(part_size_, search_.field().slots - start)};
}

Outcome Pass::begin_part(float* sums) const {
  std::fill_n(sums, round_up(source_.rows.width, kernels::logical_lanes), 0.0F);
  return wave_start_;
}

Status Pass::weigh(const Field& field, kernels::Run chunks, Scorer scorer, const ReadOut& read_out,
                   Outcome& outcome) const {
  return scoring_ ? score_part(field, chunks, scorer, outcome.range)
                  : contend(field, chunks, search_.contest(), scorer, read_out, outcome);
}

void Pass::gather(kernels::Run chunk, std::size_t active, const Scratch& scratch) const {
  const kernels::Retrieval& kernels = *search_.field().kernels;
  const bool sparse = is_sparse(chunk, active);
  if (!sparse && source_.storage == Storage::i8 && search_.is_rounded()) {
    const kernels::Reader alone{nullptr, nullptr, scratch.weights, scratch.sums};
    return kernels.abreast->whole.gather(source_.rows, chunk, {&alone, 1});
  }
  if (sparse) chunk.count = kernels.pick(scratch.weights, chunk.count, active, scratch.picks);
  kernels.gather[static_cast<std::size_t>(source_.storage)](
      source_.rows, chunk, sparse ? scratch.picks : nullptr, scratch.weights, scratch.sums);
}

void Pass::rescale(float* sums, float factor) const {
  for (float& sum : std::span(sums, round_up(source_.rows.width, kernels::logical_lanes))) {
    sum *= factor;
  }
}

Result<Outcome> Pass::tally_part(std::size_t index, const Scratch& scratch) const {
  const Field& field = search_.field();
  kernels::Tally tally = open_tally(field, begin_part(scratch.sums));
  Status status = Status::ok;
  Field::each(part(index), field.chunk, [&](std::size_t first, std::size_t count) {
    if (status == Status::ok) status = search_.score({first, count}, scratch.weights);
    if (status != Status::ok) return;
    kernels::Errand errand;
    field.kernels->abreast->weigh(
        tally, {{first, count}, field.chunk, field.scores, field.strengths, scratch.weights},
        &errand);
    if (errand.factor != 1) rescale(scratch.sums, errand.factor);
    if (errand.active > 0 && source_.rows.width > 0) gather({first, count}, errand.active, scratch);
  });
  if (status != Status::ok) return status;
  return close_tally(tally);
}

Result<Outcome> Pass::work(std::size_t index, const Scratch& scratch) const {
  if (tallies()) return tally_part(index, scratch);
  Field field = search_.field();
  field.weights = scratch.weights;
  const auto score = [&](std::size_t first, std::size_t count) {
    return search_.score({first, count}, scratch.weights);
  };
  const auto add = [&](std::size_t first, std::size_t count, std::size_t active) {
    gather({first, count}, active, scratch);
  };
  const auto shrink = [&](std::size_t, float factor) { rescale(scratch.sums, factor); };

  Outcome outcome = begin_part(scratch.sums);
  const Status status = weigh(field, part(index), scores() ? score : Scorer(),
                              source_.rows.width == 0 ? ReadOut{} : ReadOut{add, shrink}, outcome);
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
