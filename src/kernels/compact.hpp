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

/// Adds neighbours until one vector is left: lane i of it sums the i-th run of Count lanes. Each
/// vector may itself be a fold of `Folded`.
///
/// Lanes may have a cheaper `fold_stage<N>`, for the fold that completes N vectors. It adds the
/// same neighbours, but keeps them in an order of its own until N is L::count.
template <class L, std::size_t Count, std::size_t Folded = 1, class Vector>
Vector fold_all(const Vector* vectors) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    const Vector low = fold_all<L, Count / 2, Folded>(vectors);
    const Vector high = fold_all<L, Count / 2, Folded>(vectors + Count / 2);
    if constexpr (Count * Folded <= L::count &&
                  requires { L::template fold_stage<2>(low, high); }) {
      return L::template fold_stage<Count * Folded>(low, high);
    } else {
      return L::fold(low, high);
    }
  }
}

template <class L, std::size_t Count>
[[gnu::noinline, gnu::flatten]] typename L::Float fold_apart(const typename L::Float* vectors) {
  return fold_all<L, Count>(vectors);
}

/// `fold_all`, of which compact code has one copy for all kernels.
template <class L, std::size_t Count, std::size_t Folded = 1>
typename L::Float fold_once(const typename L::Float* vectors) {
  if constexpr (L::compact) return fold_apart<L, Count>(vectors);
  return fold_all<L, Count, Folded>(vectors);
}

}  // namespace ecphor::kernels
