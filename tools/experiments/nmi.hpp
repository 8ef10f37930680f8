#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

namespace ecphor::tools {

/// Mutual information over the arithmetic mean of the two entropies, as in scikit-learn. Two
/// groupings that both have a single group agree, and score 1.
template <class A, class B>
double normalized_mutual_information(const A& first, const B& second) {
  const auto entropy = [size = first.size()](auto key_of) {
    std::map<decltype(key_of(0)), double> counts;
    for (std::size_t i = 0; i < size; ++i) ++counts[key_of(i)];
    double sum = 0;
    for (const auto& [key, count] : counts) {
      sum += count * std::log(static_cast<double>(size) / count);
    }
    return std::pair(sum, counts.size());
  };
  const auto [a, groups_a] = entropy([&](std::size_t i) { return first[i]; });
  const auto [b, groups_b] = entropy([&](std::size_t i) { return second[i]; });
  const auto [joint, cells] =
      entropy([&](std::size_t i) { return std::pair(first[i], second[i]); });
  if (cells == groups_a && cells == groups_b) return 1;
  return std::max(0.0, 2 * (a + b - joint) / (a + b));
}

}  // namespace ecphor::tools
