#include "associative/batch.hpp"

#include <algorithm>

namespace ecphor {

MemoryRef& Lane::view(const MemoryRef& memory) {
  // Kernels read scores past the last, which they may not have written.
  std::fill(workspace_.scores + memory.slots(),
            workspace_.scores + round_up(memory.slots(), kernels::logical_lanes), 0.0F);
  return reader_.emplace(memory.reader(workspace_));
}

void Lane::start(const MemoryRef& memory, Vector cue, MutableVector state,
                 const RetrieveOptions& options) {
  state_ = state;
  result_.reset();
  Result<Search>& search = search_.emplace(Retrieving::start(view(memory), cue, options));
  if (!search) {
    result_.emplace(search.status());
    return;
  }
  retrieving_.emplace(*search);
  prepare_step();
}

void Lane::prepare_step() {
  if (const Status status = (*search_)->prepare_probe(); status != Status::ok) {
    result_.emplace(status);
  }
}

void Lane::advance(const Result<Outcome>& pass) {
  const auto outcome = search().map_output(pass, state_.size());
  if (!outcome) {
    result_.emplace(outcome.status());
  } else if (const auto retrieval = retrieving_->advance(*outcome, state_)) {
    result_.emplace(*retrieval);
  } else {
    prepare_step();
  }
}

void settle_together(const MemoryRef& memory, const Batch& batch, std::size_t first_row,
                     std::span<Lane> lanes, FunctionRef<void()> step) {
  for (std::size_t row = first_row; Lane & lane : lanes) {
    lane.start(memory, batch.cues[row], batch.states[row], batch.options);
    ++row;
  }
  while (std::ranges::any_of(lanes, &Lane::active)) step();
}

}  // namespace ecphor
