// Cues that settle in step with each other, so that one reading of the traces serves them all.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "associative/helpers.hpp"
#include "associative/retrieve.hpp"

namespace ecphor {

/// One cue of a batch, and the workspace that it has to itself.
class Lane {
 public:
  /// The workspace must start as zeros, but for its scores.
  explicit Lane(const memory_layout::Workspace& workspace) : workspace_(workspace) {}

  [[nodiscard]] const memory_layout::Workspace& workspace() const { return workspace_; }
  /// A read-only view of the memory as it is now, which works here.
  MemoryRef& view(const MemoryRef& memory);

  void start(const MemoryRef& memory, Vector cue, MutableVector state,
             const RetrieveOptions& options);

  /// Whether it waits for a step. Its search's probe is then ready.
  [[nodiscard]] bool active() const { return !result_; }
  [[nodiscard]] const Search& search() const { return **search_; }
  /// Takes the outcome of a pass, which has left its sums in the workspace's totals.
  void advance(const Result<Outcome>& pass);

  [[nodiscard]] const Result<Retrieval>& result() const { return *result_; }

 private:
  void prepare_step();

  memory_layout::Workspace workspace_;
  MutableVector state_;
  std::optional<MemoryRef> reader_;
  std::optional<Result<Search>> search_;
  std::optional<Retrieving> retrieving_;
  std::optional<Result<Retrieval>> result_;
};

/// Settles a row of the batch in each lane, from `first_row` on. `step` must advance every lane
/// that is active.
void settle_together(const MemoryRef& memory, const Batch& batch, std::size_t first_row,
                     std::span<Lane> lanes, FunctionRef<void()> step);

}  // namespace ecphor
