#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace ecphor::tools {

struct Timing {
  double median_us;
  double p99_us;
};

/// Calls `work` once to warm up, then for about so many seconds and at least five times.
template <class Work>
Timing time_calls(double seconds, Work work) {
  using Clock = std::chrono::steady_clock;
  work();
  std::vector<double> times;
  for (double total = 0; total < seconds * 1e6 || times.size() < 5; total += times.back()) {
    const auto start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return {times[times.size() / 2], times[times.size() * 99 / 100]};
}

}  // namespace ecphor::tools
