#include "associative/settling.hpp"

#include <algorithm>

#include "associative/numbers.hpp"

namespace ecphor {
namespace {

constexpr float rounding = 0x1p-24F;
constexpr float clear_of_noise = 128;

}  // namespace

void Settling::forget_steps() {
  last_step_ = 0;
  rates_ = {1, 1};
}

bool Settling::advance(const Outcome& outcome) {
  const std::span state = search_.state();
  const std::span next = search_.next();
  const std::span move = search_.move();
  if (search_.incomplete()) {
    std::ranges::copy(next, state.begin());
    search_.state_is_complete();
    error_ = numbers::infinity;
    return false;
  }

  // The state holds this step for a moment, to be compared with the last.
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = next[i] - state[i];
  const float step = std::sqrt(search_.dot(state, state));
  const bool comparable = last_step_ > 0 && step > 0;
  const float alignment = comparable ? search_.dot(state, move) / step / last_step_ : 1;
  std::ranges::copy(state, move.begin());
  std::ranges::copy(next, state.begin());

  length_ = search_.distance_to(outcome.nearest, state);
  noise_ = rounding * (std::sqrt(search_.dot(state, state)) + length_);
  rates_ = {comparable ? step / last_step_ : 1, rates_[0]};
  step_ = last_step_ = step;

  const float rate = std::max(rates_[0], rates_[1]);
  const bool faint = step <= clear_of_noise * noise_;
  if (!faint && rate < 1) clear_rate_ = rate;
  error_ = rate < 1 ? step / (1 - rate) : numbers::infinity;
  if (faint) error_ = std::max(step, noise_) / (1 - clear_rate_);

  // Rounding turns the steps this way and that; a slow drift does not.
  const bool settled = step <= noise_ || (faint && alignment <= 0) ||
                       error_ <= search_.options().tolerance * length_;
  if (settled && std::exchange(tip_, false) && length_ > clear_of_noise * noise_ &&
      outcome.totals.support() > 1.001F) {
    tip_towards(outcome.nearest);
    return false;
  }
  if (!settled && leap_ && step > 8 * noise_) leap(step, alignment);
  return settled;
}

/// The leap stops short of where the series ends, and of a tenth of the local scale, so that it
/// stays on the path that plain steps take.
void Settling::leap(float step, float alignment) {
  const auto [rate, rate_before] = rates_;
  const float slack = std::abs(1 - rate);
  if (alignment < 0.999F || rate < 0.6F || rate_before == 1 ||
      std::abs(rate - rate_before) > 0.1F * slack + 2 * noise_ / step) {
    return;
  }
  const float steps = std::min(0.9F * rate / (slack + 2 * noise_ / step), 0.1F * length_ / step);
  if (steps < 2) return;
  const std::span state = search_.state();
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += steps * search_.move()[i];
  forget_steps();
}

void Settling::tip_towards(Id nearest) {
  const std::span state = search_.state();
  const std::span trace = search_.next();
  static_cast<void>(search_.memory().read(nearest, trace));
  const float share = std::max(1e-3F, 16 * noise_ / length_);
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += share * (trace[i] - state[i]);
  forget_steps();
}

}  // namespace ecphor
