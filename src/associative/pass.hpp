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

 private:
  void start_wave();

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
