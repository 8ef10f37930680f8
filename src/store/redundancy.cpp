// Which episode is most like another. Comparing all pairs at each eviction would take too long, so
// each episode is compared with the others once, and a favourite again in case its twin has gone.
#include <algorithm>

#include "ecphor/store.hpp"
#include "store/matcher.hpp"

namespace ecphor {

Status Store::compare_with_others(std::size_t index) {
  if (const auto found = load(index); !found) return found.status();
  Matcher(*this).score(size(), buffers_.scores);
  std::uint8_t* const likeness = buffers_.likeness;
  likeness[index] = 0;
  for (std::size_t other = 0; other < size(); ++other) {
    if (other == index) continue;
    const auto alike =
        static_cast<std::uint8_t>(255 * std::clamp(buffers_.scores[other], 0.0F, 1.0F));
    likeness[index] = std::max(likeness[index], alike);
    likeness[other] = std::max(likeness[other], alike);
  }
  return Status::ok;
}

Result<std::size_t> Store::most_redundant(std::size_t comparisons) {
  for (std::size_t left = comparisons / 2; left > 0 && compared_ < size(); --left, --comparisons) {
    if (const Status status = compare_with_others(compared_); status != Status::ok) return status;
    ++compared_;
  }
  const auto favourite = [this] {
    const std::span all(buffers_.likeness, size());
    return static_cast<std::size_t>(std::ranges::max_element(all) - all.begin());
  };
  std::size_t choice = favourite();
  std::uint8_t surest = 0;
  for (std::size_t next = choice; comparisons > 0; --comparisons) {
    if (const Status status = compare_with_others(next); status != Status::ok) return status;
    if (buffers_.likeness[next] > surest) {
      surest = buffers_.likeness[next];
      choice = next;
    }
    next = favourite();
    if (buffers_.likeness[next] <= surest) break;
  }
  return choice;
}

}  // namespace ecphor
