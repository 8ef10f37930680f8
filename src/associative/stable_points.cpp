#include "associative/stable_points.hpp"

#include <algorithm>
#include <optional>

#include "associative/numbers.hpp"
#include "associative/settling.hpp"

namespace ecphor {
namespace {

/// A state this near a stable point, as a share of the local scale, is taken to end there. Two
/// points are as close only within about 0.04% of the beta at which they part.
constexpr float capture = 0.02F;

class StablePoints {
 public:
  StablePoints(const Points& points, std::size_t width)
      : points_(points), stride_(memory_layout::stride(width)) {}

  [[nodiscard]] std::uint32_t count() const { return count_; }

  /// Settles the search until it meets a known point or makes a new one.
  Result<std::uint32_t> settle(Search& search) {
    Settling settling(search, true);
    for (std::size_t step = 1;; ++step) {
      const auto outcome = search.read_keys();
      if (!outcome) return outcome.status();
      const bool over = settling.advance(*outcome) || step == search.options().steps;

      // What is left to go makes up for a slow approach that ran out of steps or of precision.
      const float doubt = over ? 4 * std::min(settling.error(), settling.travelled() / 16) : 0;
      if (over || settling.step() < capture * settling.length()) {
        if (const auto known = find(search, doubt)) return *known;
      }
      if (over) {
        std::ranges::copy(search.state(), points_.rows + count_ * stride_);
        points_.reaches[count_] = capture * settling.length() + doubt +
                                  0x1p-22F * std::sqrt(search.dot(search.state(), search.state()));
        return count_++;
      }
    }
  }

 private:
  /// The nearest point that has the state within its reach.
  [[nodiscard]] std::optional<std::uint32_t> find(const Search& search, float doubt) const {
    if (count_ == 0) return {};
    const float* const squares = points_.distances;
    search.squared_distances(points_.rows, count_, points_.distances);
    std::optional<std::uint32_t> found;
    for (std::uint32_t point = 0; point < count_; ++point) {
      const float reach = points_.reaches[point] + doubt;
      if (squares[point] <= reach * reach && (!found || squares[point] < squares[*found])) {
        found = point;
      }
    }
    return found;
  }

  const Points& points_;
  std::size_t stride_;
  std::uint32_t count_ = 0;
};

}  // namespace

Result<std::uint32_t> group_by_stable_point(MemoryRef& memory, Matrix cues, RetrieveOptions options,
                                            float beta, const Points& points, std::uint32_t* groups,
                                            FunctionRef<void()> tick) {
  options.beta = beta;
  options.leave_saddles = true;
  StablePoints known(points, memory.shape().width);
  for (std::size_t cue = 0; cue < cues.size(); ++cue) {
    auto search = Search::start(memory, cues[cue], options);
    if (!search) return search.status();
    const auto group = known.settle(*search);
    if (!group) return group;
    groups[cue] = *group;
    if (tick) tick();
  }
  return known.count();
}

}  // namespace ecphor
