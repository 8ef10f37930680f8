// The parts of xtensor that ecphor's API uses, wherever this version of xtensor keeps them.
#pragma once

#include <array>
#include <cstddef>

#if __has_include(<xtensor/containers/xfixed.hpp>)  // 0.26 and later
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/core/xnoalias.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>
#endif

namespace ecphor {

/// A row-major xtensor array over elements that it does not own. It never allocates, provided
/// that it is assigned to through `xt::noalias`.
template <class T, class... Lengths>
auto borrow(T* data, Lengths... lengths) {
  const std::array<std::size_t, sizeof...(Lengths)> shape{static_cast<std::size_t>(lengths)...};
  return xt::adapt(static_cast<T*>(data), (static_cast<std::size_t>(lengths) * ...),
                   xt::no_ownership(), shape);
}

}  // namespace ecphor
