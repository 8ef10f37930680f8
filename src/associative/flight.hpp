// Equation 4 for several states at once, each in a lane of the vectors. It finds only what settling
// needs: the next state, the nearest trace and the support.
#pragma once

#include <array>
#include <cstddef>

#include "associative/search.hpp"
#include "kernels/abreast.hpp"

namespace ecphor {

class Flight {
 public:
  static constexpr std::size_t seats = kernels::Flock::size;

  /// Each has an entry for each feature.
  struct Buffers {
    kernels::Flock::PerCue* cues;
    kernels::Flock::PerCue* sums;
    std::array<double, seats>* totals;

    static Buffers carve(Arena& arena, std::size_t width) {
      return {arena.take<kernels::Flock::PerCue>(width),
              arena.take<kernels::Flock::PerCue>(round_up(width, kernels::logical_lanes)),
              arena.take<std::array<double, seats>>(width)};
    }
  };

  Flight(Search& search, const Buffers& buffers);

  /// Whether there is a kernel for the memory and the options, and so many states gain by it.
  [[nodiscard]] bool pays(std::size_t states) const { return step_ != nullptr && states > 3; }

  /// Seats the search's present state, which must be complete.
  Status board(std::size_t seat);
  void pass();
  /// As Search::read_keys, for the state in a seat.
  Result<Outcome> land(std::size_t seat) const;

 private:
  void merge(const kernels::Flock& part);

  Search& search_;
  Buffers buffers_;
  kernels::Abreast::Step step_ = nullptr;
  float gain_ = 0;
  float cut_ = 0;
  std::array<Outcome, seats> outcomes_;
};

}  // namespace ecphor
