#include "associative/verdicts.hpp"

#include <algorithm>

#include "associative/numbers.hpp"
#include "associative/thresholds.hpp"

namespace ecphor {
namespace {

using PerBeta = std::array<float, betas_on_trial>;

/// One class's summed weights at each gain. They are taken against its own best score, so even a
/// class that is far behind keeps its right ratio.
class Evidence {
 public:
  Evidence(const Labelled& traces, std::int32_t label, const PerBeta& gains) : gains_(gains) {
    const Field& field = traces.field;
    std::size_t count = 0;
    for (std::size_t id = 0; id < field.slots; ++id) {
      scores_[count] = field.scores[id];
      strengths_[count] = field.strengths[id];
      count += static_cast<std::size_t>(traces.labels[id] == label);
      if (count == room) take_in(field, std::exchange(count, 0));
    }
    if (count > 0) take_in(field, count);
  }

  [[nodiscard]] bool any() const { return strength_ > 0; }

  /// log2 of it, as if taken against `best`.
  [[nodiscard]] float log(std::size_t index, float best, bool equal_priors) const {
    return numbers::log2(sums_[index] / (equal_priors ? strength_ : 1)) +
           std::max((range_.highest - best) * gains_[index], -numbers::largest);
  }

 private:
  static constexpr std::size_t room = 128;

  void take_in(const Field& field, std::size_t count) {
    std::fill(strengths_.begin() + static_cast<std::ptrdiff_t>(count), strengths_.end(), 0.0F);
    const float before = range_.highest;
    field.kernels->widen(range_, scores_.data(), strengths_.data(), count);
    const bool shrinks = any() && range_.highest > before;
    kernels::Mass mass{};
    for (std::size_t index = 0; index < betas_on_trial; ++index) {
      if (shrinks) sums_[index] *= numbers::exp2((before - range_.highest) * gains_[index]);
      mass = field.kernels->weigh({.reference = range_.highest, .gain = gains_[index]},
                                  scores_.data(), strengths_.data(), count, field.weights);
      sums_[index] += mass.sum;
    }
    strength_ += mass.strength;
  }

  const PerBeta& gains_;
  std::array<float, room> scores_{};
  std::array<float, room> strengths_{};
  kernels::Range range_;
  std::array<double, betas_on_trial> sums_{};
  double strength_ = 0;
};

/// Luce's rule, a class at a time. Odds are taken against the likeliest class so far.
class Ballot {
 public:
  void add(float log, bool is_true_class) {
    if (log == -numbers::infinity) return;
    if (is_true_class) true_log_ = log;
    if (log > highest_) {
      const float shrink = numbers::exp2(highest_ - log);
      odds_ *= shrink;
      squares_ *= shrink * shrink;
      highest_ = log;
      right_ = is_true_class;
    }
    const float odds = numbers::exp2(log - highest_);
    odds_ += odds;
    squares_ += odds * odds;
  }

  /// With no evidence for any class, no beta does better than another.
  [[nodiscard]] Verdict verdict() const {
    if (odds_ == 0) return {};
    return {right_, (squares_ / odds_ - 2 * numbers::exp2(true_log_ - highest_)) / odds_ + 1};
  }

 private:
  float highest_ = -numbers::infinity;
  float true_log_ = -numbers::infinity;
  float odds_ = 0;
  float squares_ = 0;
  bool right_ = false;
};

}  // namespace

std::array<Verdict, betas_on_trial> judge(const Labelled& traces, float best, const PerBeta& betas,
                                          const Choice& choice, std::int32_t label) {
  PerBeta gains;
  std::ranges::transform(betas, gains.begin(),
                         [](float beta) { return softmax_rule(beta, 0).gain; });

  std::array<Ballot, betas_on_trial> ballots;
  for (std::size_t each = 0; each < traces.classes; ++each) {
    const Evidence evidence(traces, static_cast<std::int32_t>(each), gains);
    const float log_bias = choice.bias.empty() ? 0 : numbers::log2(choice.bias[each]);
    for (std::size_t index = 0; evidence.any() && index < betas_on_trial; ++index) {
      ballots[index].add(choice.gamma * evidence.log(index, best, choice.equal_priors) + log_bias,
                         each == static_cast<std::size_t>(label));
    }
  }
  std::array<Verdict, betas_on_trial> verdicts;
  std::ranges::transform(ballots, verdicts.begin(), &Ballot::verdict);
  return verdicts;
}

}  // namespace ecphor
