// Finding the best few scores without weighing them all.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "kernels/abreast.hpp"
#include "kernels/compact.hpp"

namespace ecphor::kernels {

/// If `wanted` lanes each hold a score of some size, no lower score is among the best.
template <class L>
[[gnu::flatten]] std::size_t shortlist(const float* scores, const float* strengths,
                                       std::size_t count, std::size_t wanted, Shortlist& ids) {
  using Float = typename L::Float;
  constexpr std::size_t vectors = logical_lanes / L::count;
  const Float zero = L::splat(0.0F);
  const Float none = L::splat(-std::numeric_limits<float>::infinity());
  const auto live = [&](std::size_t i, Float value) {
    return L::select(zero < L::load(strengths + i), value, none);
  };

  std::array<Float, vectors> peaks;
  repeat<L, vectors>([&](std::size_t v) { peaks[v] = none; });
  Float strongest = zero;
  Float weakest = none;  // negated
  for (std::size_t first = 0; first < count; first += logical_lanes) {
    __builtin_prefetch(scores + first + 1024);  // a batch's have left the cache
    repeat<L, vectors>([&](std::size_t v) {
      const std::size_t i = first + v * L::count;
      peaks[v] = L::max(peaks[v], live(i, L::load(scores + i)));
      strongest = L::max(strongest, L::load(strengths + i));
      weakest = L::max(weakest, live(i, zero - L::load(strengths + i)));
    });
  }
  if (L::highest(strongest) != -L::highest(weakest)) return 0;

  std::array<float, logical_lanes> lanes;
  repeat<L, vectors>([&](std::size_t v) { L::store(peaks[v], &lanes[v * L::count]); });
  float bound = -std::numeric_limits<float>::max();
  for (const float peak : lanes) {
    int above = 0;
    repeat<L, vectors>(
        [&](std::size_t v) { above += std::popcount(L::true_bits(L::splat(peak) < peaks[v])); });
    bound = std::max(bound, static_cast<std::size_t>(above) + 1 >= wanted ? peak : bound);
  }

  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += L::count) {
    const std::uint32_t below = L::true_bits(L::load(scores + i) < L::splat(bound));
    for (std::uint32_t rest = below ^ ((1U << L::count) - 1); rest != 0; rest &= rest - 1) {
      const std::size_t id = i + static_cast<std::size_t>(std::countr_zero(rest));
      if (strengths[id] == 0) continue;
      if (found == ids.size()) return 0;
      ids[found++] = static_cast<std::uint32_t>(id);
    }
  }
  return found;
}

}  // namespace ecphor::kernels
