// Arithmetic on signatures.
#pragma once

#include "ecphor/cue_tables.hpp"
#include "machine.hpp"

namespace ecphor {

inline std::int32_t dot(const Signature& a, const Signature& b) {
  return machine::add_dot(0, a, b);
}

/// The signature whose i-th element is `element(i)`.
template <class Element>
Signature signature_of(Element element) {
  Signature result{};
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = static_cast<std::int16_t>(element(i));
  return result;
}

}  // namespace ecphor
