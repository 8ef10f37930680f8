// What is unrolled and inlined for speed, unless the lanes ask for compact code.
#pragma once

#include <cstddef>

namespace ecphor::kernels {

/// Calls `body(i)` for each i below Count.
template <class L, std::size_t Count, class Body>
void repeat(Body body) {
  if constexpr (L::compact) {  // NOLINT(bugprone-branch-clone)
#pragma GCC unroll 1
    for (std::size_t i = 0; i < Count; ++i) body(i);
  } else {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Count; ++i) body(i);
  }
}

template <class Work>
[[gnu::noinline, gnu::flatten]] void out_of_line(Work work) {
  work();
}

/// Calls `work()`. In compact code, its stack is given back when it returns.
template <class L, class Work>
void apart(Work work) {
  if constexpr (L::compact) {
    out_of_line(work);
  } else {
    work();
  }
}

/// Adds neighbours until one vector is left: lane i of it sums the i-th run of Count lanes.
template <class L, std::size_t Count>
typename L::Float fold_all(const typename L::Float* vectors) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    return L::fold(fold_all<L, Count / 2>(vectors), fold_all<L, Count / 2>(vectors + Count / 2));
  }
}

template <class L, std::size_t Count>
[[gnu::noinline, gnu::flatten]] typename L::Float fold_apart(const typename L::Float* vectors) {
  return fold_all<L, Count>(vectors);
}

/// `fold_all`, of which compact code has one copy for all kernels.
template <class L, std::size_t Count>
typename L::Float fold_once(const typename L::Float* vectors) {
  if constexpr (L::compact) return fold_apart<L, Count>(vectors);
  return fold_all<L, Count>(vectors);
}

}  // namespace ecphor::kernels
