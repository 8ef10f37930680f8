// What every test of the library uses.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <vector>

#include "ecphor/isa.hpp"
#include "ecphor/random.hpp"
#include "readers/files.hpp"

namespace ecphor {

/// doctest finds this by its name.
inline doctest::String toString(Status status) { return message(status); }

}  // namespace ecphor

namespace ecphor::tests {

using tools::Bytes;

inline std::filesystem::path source_folder() { return ECPHOR_SOURCE; }

/// The value of a call that must succeed.
template <class T>
T must(Result<T> result) {
  REQUIRE(result.status() == Status::ok);
  return *std::move(result);
}

inline void must(Status status) { REQUIRE(status == Status::ok); }

inline std::vector<Isa> every_isa() {
  std::vector<Isa> all;
  all.reserve(Isa::count());
  for (std::size_t index = 0; index < Isa::count(); ++index) all.push_back(Isa::at(index));
  return all;
}

/// Uniform in [-reach, reach).
inline std::vector<float> noise(std::size_t count, Random& random, float reach = 1) {
  std::vector<float> values(count);
  for (float& value : values) value = reach * (2 * random.uniform() - 1);
  return values;
}

template <class Byte = std::uint8_t>
std::vector<Byte> random_bytes(std::size_t count, Random& random) {
  std::vector<Byte> bytes(count);
  for (Byte& byte : bytes) byte = static_cast<Byte>(random.below(256));
  return bytes;
}

/// Infinite if the sizes differ or either holds a NaN.
template <class A, class B = std::vector<double>>
double largest_gap(const A& a, const B& b) {
  double gap = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min<std::size_t>(a.size(), b.size()); ++i) {
    const double here = std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i]));
    gap = std::isnan(here) ? HUGE_VAL : std::max(gap, here);
  }
  return gap;
}

}  // namespace ecphor::tests
