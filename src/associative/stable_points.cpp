// All cues take their steps in rounds, so that they can share each pass. One that comes close to
// another waits until that one has settled, and is then most often within reach of its point.
// Waiting decides nothing: only a known point captures a cue.
#include "associative/stable_points.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "associative/numbers.hpp"

namespace ecphor {
namespace {

using Stage = Walker::Stage;

/// A state this near a stable point, as a share of the local scale, is taken to end there. Two
/// points are as close only within about 0.04% of the beta at which they part.
constexpr float capture = 0.02F;
constexpr std::uint32_t nobody = UINT32_MAX;

float* state_of(const Points& points, std::size_t cue, std::size_t width) {
  return points.states + cue * 2 * round_up(width, kernels::logical_lanes);
}

class Walks {
 public:
  /// Each cue's complete state must be in `points`.
  Walks(Search& search, const Points& points, std::span<std::uint32_t> groups,
        FunctionRef<void()> tick)
      : search_(search),
        points_(points),
        groups_(groups),
        tick_(tick),
        width_(search.state().size()),
        flight_(search, points.flight) {
    for (std::uint32_t cue = 0; cue < groups.size(); ++cue) {
      std::construct_at(points.walkers + cue, Settling(search, true));
      points.queue[cue] = cue;
      points.leaders[cue] = nobody;
    }
  }

  /// Returns how many points there are.
  Result<std::uint32_t> run() {
    for (std::span queue(points_.queue, groups_.size()); !queue.empty();) {
      for (std::size_t first = 0; first < queue.size(); first += Flight::seats) {
        const Status status =
            step(queue.subspan(first, std::min(Flight::seats, queue.size() - first)));
        if (status != Status::ok) return status;
      }
      const auto left = std::ranges::remove_if(
          queue, [&](std::uint32_t cue) { return points_.walkers[cue].stage != Stage::walking; });
      queue = queue.first(queue.size() - left.size());
      if (queue.empty()) queue = wake();
    }
    renumber();
    return count_;
  }

 private:
  void turn_to(std::uint32_t cue) {
    float* const state = state_of(points_, cue, width_);
    search_.turn_to(state, state + round_up(width_, kernels::logical_lanes));
  }

  Status step(std::span<const std::uint32_t> cues) {
    const bool together = flight_.pays(cues.size());
    for (std::size_t seat = 0; together && seat < cues.size(); ++seat) {
      turn_to(cues[seat]);
      if (const Status status = flight_.board(seat); status != Status::ok) return status;
    }
    if (together) flight_.pass();
    for (std::size_t seat = 0; seat < cues.size(); ++seat) {
      turn_to(cues[seat]);
      const auto outcome = together ? flight_.land(seat) : search_.read_keys();
      if (!outcome) return outcome.status();
      advance(cues[seat], *outcome);
    }
    return Status::ok;
  }

  void advance(std::uint32_t cue, const Outcome& outcome) {
    Walker& walker = points_.walkers[cue];
    const Settling& settling = walker.settling;
    const bool over = walker.settling.advance(outcome) || ++walker.steps == search_.options().steps;
    walker.nearest = outcome.nearest;
    if (!over) {
      if (settling.step() < capture * settling.length()) look_around(cue);
      return;
    }

    // What is left to go makes up for a slow approach that ran out of steps or of precision.
    const float doubt = 4 * std::min(settling.error(), settling.travelled() / 16);
    if (const auto known = find(doubt)) return end(cue, Stage::captured, *known);
    const std::span state = search_.state();
    std::ranges::copy(state, points_.rows + count_ * memory_layout::stride(width_));
    points_.reaches[count_] =
        capture * settling.length() + doubt + 0x1p-22F * std::sqrt(search_.dot(state, state));
    leader_near(walker.nearest) = cue;
    end(cue, Stage::founder, count_++);
  }

  /// Close states mostly have the same nearest trace, so that is where a cue looks for another.
  [[nodiscard]] std::uint32_t& leader_near(Id trace) const {
    return points_.leaders[trace % groups_.size()];
  }

  void look_around(std::uint32_t cue) {
    Walker& walker = points_.walkers[cue];
    std::uint32_t& leader = leader_near(walker.nearest);
    if (leader == cue) return;
    if (leader == nobody || !leads(points_.walkers[leader], leader)) {
      leader = cue;
      return;
    }
    std::array<float, kernels::logical_lanes> squares;
    search_.squared_distances(state_of(points_, leader, width_), 1, squares.data());
    const float distance = std::sqrt(squares[0]);
    if (points_.walkers[leader].stage == Stage::walking) {
      if (distance <= capture * walker.settling.length()) walker.stage = Stage::waiting;
    } else if (distance <= points_.reaches[groups_[leader]]) {
      end(cue, Stage::captured, find(0).value_or(groups_[leader]));
    }
  }

  [[nodiscard]] bool leads(const Walker& walker, const std::uint32_t& place) const {
    return (walker.stage == Stage::walking || walker.stage == Stage::founder) &&
           &leader_near(walker.nearest) == &place;
  }

  /// The waiting cues that no point has captured go on.
  std::span<std::uint32_t> wake() {
    std::size_t count = 0;
    for (std::uint32_t cue = 0; cue < groups_.size(); ++cue) {
      if (points_.walkers[cue].stage != Stage::waiting) continue;
      turn_to(cue);
      if (const auto known = find(0)) {
        end(cue, Stage::captured, *known);
      } else {
        points_.walkers[cue].stage = Stage::walking;
        points_.queue[count++] = cue;
      }
    }
    return {points_.queue, count};
  }

  void end(std::uint32_t cue, Stage stage, std::uint32_t point) {
    points_.walkers[cue].stage = stage;
    groups_[cue] = point;
    if (tick_) tick_();
  }

  /// The nearest point that has the search's state within its reach.
  [[nodiscard]] std::optional<std::uint32_t> find(float doubt) const {
    if (count_ == 0) return {};
    const float* const squares = points_.distances;
    search_.squared_distances(points_.rows, count_, points_.distances);
    std::optional<std::uint32_t> found;
    for (std::uint32_t point = 0; point < count_; ++point) {
      const float reach = points_.reaches[point] + doubt;
      if (squares[point] <= reach * reach && (!found || squares[point] < squares[*found])) {
        found = point;
      }
    }
    return found;
  }

  void renumber() {
    const std::span numbers(points_.queue, count_);
    std::ranges::fill(numbers, nobody);
    for (std::uint32_t next = 0; std::uint32_t & group : groups_) {
      if (numbers[group] == nobody) numbers[group] = next++;
      group = numbers[group];
    }
  }

  Search& search_;
  const Points& points_;
  std::span<std::uint32_t> groups_;
  FunctionRef<void()> tick_;
  std::size_t width_;
  Flight flight_;
  std::uint32_t count_ = 0;
};

}  // namespace

Result<std::uint32_t> group_by_stable_point(MemoryRef& memory, Matrix cues, RetrieveOptions options,
                                            float beta, const Points& points, std::uint32_t* groups,
                                            FunctionRef<void()> tick) {
  options.beta = beta;
  options.leave_saddles = true;
  const std::size_t width = memory.shape().width;
  for (std::size_t cue = 0; cue < cues.size(); ++cue) {
    auto search = Search::start(memory, cues[cue], options);
    if (!search) return search.status();
    if (search->incomplete()) {
      if (const auto outcome = search->read_keys(); !outcome) return outcome.status();
    }
    std::ranges::copy(search->incomplete() ? search->next() : search->state(),
                      state_of(points, cue, width));
  }

  auto search = Search::start(memory, cues[0], options);
  search->state_is_complete();
  return Walks(*search, points, {groups, cues.size()}, tick).run();
}

}  // namespace ecphor
