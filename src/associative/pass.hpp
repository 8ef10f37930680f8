// One pass over a memory's traces, a part at a time.
//
// Floats sum a part and doubles sum the parts, so a million traces lose nothing. Parts come in
// waves: those of one wave need nothing from each other, and are merged in order. Both sizes follow
// from the memory alone, so no bit depends on which thread works on a part, or when.
#pragma once

#include <cstddef>

#include "associative/search.hpp"

namespace ecphor {

class Pass {
 public:
  static constexpr std::size_t longest_part = 1024;
  /// So many bytes of traces stay in the second-level cache while several cues read them.
  static constexpr std::size_t shared_bytes = std::size_t{256} * 1024;

  /// Where a part is worked on, with the sizes of a workspace's.
  struct Scratch {
    float* weights;
    std::uint8_t* picks;
    float* sums;
  };

  /// Whether so many traces are past the second-level cache, and worth sharing out.
  static bool is_large(const MemoryShape& shape, std::size_t traces);
  /// A bound on `ready()`.
  static std::size_t most_ready(const MemoryShape& shape);

  /// The search's probe must be ready. The sums of the source gather in its workspace's totals.
  Pass(const Search& search, const Source& source);

  /// How many parts can be worked on now. At 0 the pass is over.
  [[nodiscard]] std::size_t ready() const { return wave_end_ - next_; }
  /// Works on one of them. Several threads may call this at once.
  Result<Outcome> work(std::size_t index, const Scratch& scratch) const;
  /// Takes in the work on the first of them.
  void merge(const Result<Outcome>& part, const float* sums);
  /// Both, in the search's own workspace.
  void advance();

  Result<Outcome> finish();

  // `work` in stages, for passes that go over each part together.

  [[nodiscard]] kernels::Run part(std::size_t index) const;
  /// Whether the work on a part includes scoring it.
  [[nodiscard]] bool scores() const { return scoring_ || !needs_all_scores(search_.contest()); }
  /// Whether a kernels::Tally does the weighing, in place of `weigh`.
  [[nodiscard]] bool tallies() const {
    const Contest& contest = search_.contest();
    return search_.field().abreast() != nullptr && contest.kind == Competition::softmax &&
           !contest.support;
  }
  [[nodiscard]] Outcome begin_part(float* sums) const;
  /// Weighs the next chunks of the part. Without a scorer, their scores must be there.
  Status weigh(const Field& field, kernels::Run chunks, Scorer scorer, const ReadOut& read_out,
               Outcome& outcome) const;
  /// Whether so few of a chunk's weights count that their traces are picked out.
  static bool is_sparse(kernels::Run chunk, std::size_t active) { return 2 * active < chunk.count; }
  void gather(kernels::Run chunk, std::size_t active, const Scratch& scratch) const;
  void rescale(float* sums, float factor) const;

 private:
  void start_wave();
  Result<Outcome> tally_part(std::size_t index, const Scratch& scratch) const;

  const Search& search_;
  Source source_;
  std::size_t part_size_;
  std::size_t parts_;
  std::size_t wave_size_;

  bool scoring_;  ///< A competition that must see every score goes over the parts twice.
  std::size_t next_ = 0;
  std::size_t wave_end_ = 0;
  Outcome wave_start_;
  Outcome outcome_;
  Status status_ = Status::ok;
};

}  // namespace ecphor
