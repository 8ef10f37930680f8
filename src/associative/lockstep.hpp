// One step for several lanes, a stretch of the traces at a time: all are scored, each is weighed,
// and all gather. Each ends with the bits that it would have had alone.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "associative/batch.hpp"
#include "associative/pass.hpp"

namespace ecphor {

class Lockstep {
 public:
  static constexpr std::size_t most_lanes = 32;
  /// As many traces as a workspace has weights for.
  static constexpr std::size_t longest_stretch = memory_layout::Workspace::chunk;

  /// An active lane's pass, and its work on the present part.
  struct Seat {
    explicit Seat(Lane& its);

    Lane& lane;
    const Search& search;
    Pass pass;
    Outcome part;
    kernels::Tally tally{};  ///< Stands in for `part`, if the pass tallies.
    Status status = Status::ok;
    /// Of each chunk of the stretch. They wait for the other lanes' weights.
    std::array<kernels::Errand, longest_stretch / kernels::logical_lanes> errands;
  };

  /// `seats` is room for one for each lane. The lanes have the same memory and options.
  Lockstep(std::span<Lane> lanes, Seat* seats);

  void step();

 private:
  void share_part(const Pass& lead);
  void score(kernels::Run stretch);
  static void weigh(Seat& seat, kernels::Run stretch);
  void gather(kernels::Run chunk, std::size_t index);

  std::span<Seat> seats_;
};

}  // namespace ecphor
