// Arithmetic on signatures.
#pragma once

#include "ecphor/cue_tables.hpp"

namespace ecphor {

inline std::int32_t dot(const Signature& a, const Signature& b) {
  std::int32_t sum = 0;
  // GCC vectorises this only as a loop, and small machines, with no vectors, want it unrolled.
#pragma GCC unroll(sizeof(void*) == 8 ? 1 : 8)
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

/// The signature whose i-th element is `element(i)`.
template <class Element>
Signature signature_of(Element element) {
  Signature result{};
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = static_cast<std::int16_t>(element(i));
  return result;
}

}  // namespace ecphor
