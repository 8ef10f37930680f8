// From a cue to the best episodes. The associative engine holds the competition.
#include <algorithm>

#include "associative/competition.hpp"
#include "associative/numbers.hpp"
#include "ecphor/store.hpp"
#include "kernels/path.hpp"
#include "store/matcher.hpp"

namespace ecphor {
namespace {

/// What a run loses at each frame where it stays on an episode, or passes one over.
constexpr float change_of_pace = 0.05F;

}  // namespace

/// Every episode has the same strength, and the store's decisions are the same on every machine.
Field Store::field(std::size_t count) const {
  const std::size_t padded = round_up(count, kernels::logical_lanes);
  std::fill_n(buffers_.strengths, count, 1.0F);
  std::fill(buffers_.strengths + count, buffers_.strengths + padded, 0.0F);
  std::fill(buffers_.scores + count, buffers_.scores + padded, 0.0F);
  return {.kernels = &engine_->isa().retrieval(true),
          .strengths = buffers_.strengths,
          .scores = buffers_.scores,
          .weights = buffers_.weights,
          .picks = buffers_.picks,
          .slots = count,
          .chunk = memory_layout::Workspace::chunk};
}

/// Adds the episode in `tokens()` to the store's mean, or takes it out.
void Store::tally(std::int32_t sign) {
  for (std::size_t cell = 0; tallied_ && cell < tokens().size(); ++cell) {
    const auto code = static_cast<std::size_t>(tokens()[cell]);
    if (code == model_shape().codes) continue;
    store_layout::Tally& each = buffers_.tallies[cell];
    each.count += sign;
    for (std::size_t i = 0; i < each.sum.size(); ++i)
      each.sum[i] += sign * tables_.signatures[code][i];
  }
}

/// Checks every episode, and works out their mean afresh.
Status Store::review() {
  std::fill_n(buffers_.tallies, tokens().size(), store_layout::Tally{});
  for (std::size_t index = size(); index-- > 0;) {
    const Status status = load(index).status();
    tallied_ = status != Status::storage_failed;
    if (!tallied_) return status;
    if (status == Status::ok) tally(1);
  }
  tallied_ = true;
  return Status::ok;
}

/// Leaves each episode with the mean similarity of the best run that ends on it.
void Store::score_run(const Cue& cue, std::size_t count) {
  float* const best = buffers_.scores;
  if (cue.blank_) return Matcher(*this, cue, 0).score(count, best);

  Matcher(*this, cue, cue.frames_).score(count, best);
  for (std::size_t age = cue.frames_ - 1; age > 0; --age) {
    Matcher(*this, cue, age).score(count, buffers_.runs);
    for (std::size_t i = count; i-- > 0;) {
      const float off_pace = std::max(best[i], best[i >= 2 ? i - 2 : i]) - change_of_pace;
      best[i] = buffers_.runs[i] + (i >= 1 ? std::max(best[i - 1], off_pace) : off_pace);
    }
  }
  for (std::size_t i = 0; cue.frames_ > 1 && i < count; ++i)
    best[i] /= static_cast<float>(cue.frames_);
}

/// Chance agreement is likelier over few cells, and less likely over many frames. The episode is in
/// `tokens()`.
float Store::familiarity(const Cue& cue, float similarity) const {
  std::uint32_t compared = 0;
  std::uint32_t kept = 0;
  for (std::size_t cell = 0; cell < tokens().size(); ++cell) {
    if (tokens()[cell] == static_cast<Token>(model_shape().codes)) continue;
    compared += cue.frame(0).weights[cell];
    kept += 2;
  }
  if (cue.blank_ || compared == 0 || similarity <= 0) return 0;
  const float share = static_cast<float>(compared) / static_cast<float>(kept);
  const float evidence = std::sqrt(share * std::sqrt(static_cast<float>(cue.frames_)));
  if (evidence == 1 || similarity == 1) return similarity;
  return std::max(0.0F, 1 - numbers::exp2(evidence * numbers::log2(1 - similarity)));
}

Result<Recognition> Store::search(const Cue& cue, const SearchOptions& options) {
  const float threshold = options.threshold.value_or(
      cue.is_place() ? SearchOptions::moving_threshold : tables_.settings->threshold);
  if (!numbers::within(threshold, 0, 1)) return Status::bad_option;
  if (cue.engine_->model().checksum() != engine_->model().checksum()) return Status::wrong_model;
  if (!cue.seen_) return Status::out_of_order;

  // If a winner turns out to be damaged, all are checked, and the search is held again.
  for (bool again = false;; again = true) {
    if (again || (cue.options_.moving && !tallied_)) {
      if (const Status status = review(); status != Status::ok) return status;
    }
    const std::size_t before = size();
    const std::size_t count = before - std::min(before, options.skip_recent);
    Recognition result;
    if (count == 0) return result;

    score_run(cue, count);
    const Field episodes = field(count);
    const auto outcome = compete(episodes, {Competition::softmax, 1, {}, 1, 1}, {});
    if (!outcome) return outcome.status();
    std::array<Match, result.best.size()> strongest{};
    find_strongest(episodes, *outcome, strongest);

    bool unread = false;
    result.count = std::min(count, strongest.size());
    for (std::size_t place = result.count; place-- > 0 && size() == before;) {
      const std::size_t index = strongest[place].id;
      const auto found = load(index);
      if (found.status() == Status::storage_failed) return found.status();
      if (found) result.best[place] = {*found, std::clamp(buffers_.scores[index], -1.0F, 1.0F)};
      unread = unread || (found && buffers_.scores[index] > 2);
    }
    if (size() != before) continue;
    if (unread) return Status::storage_failed;  // the medium has come back since
    result.familiarity = familiarity(cue, result.best[0].similarity);
    result.familiar = result.familiarity > 0 && result.familiarity >= threshold;
    return result;
  }
}

Result<Recognition> Store::search(Image image, const SearchOptions& options) {
  if (const Status status = cue_.see(image); status != Status::ok) return status;
  return search(cue_, options);
}

}  // namespace ecphor
