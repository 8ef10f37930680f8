// The two kernels that touch the traces: comparing them with a cue, and summing them by weight.
#pragma once

#include <array>
#include <cstring>
#include <type_traits>

#include "kernels/math.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::kernels {

/// Adds neighbours until one vector is left: lane i of it sums the i-th run of Count lanes.
template <class L, std::size_t Count>
typename L::Float fold_all(const typename L::Float* vectors) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    return L::fold(fold_all<L, Count / 2>(vectors), fold_all<L, Count / 2>(vectors + Count / 2));
  }
}

/// `Element` is float, Half or std::int8_t.
template <class L, class Element, bool Fused>
struct RowKernels {
  using Float = typename L::Float;

  template <Term Kind>
  [[gnu::flatten]] static void compare(const Rows& rows, const Probe& probe, float* sums) {
    // 16 vectors of partial sums fold into one vector of rows. Eight at a time fit in registers.
    const std::size_t padded = (rows.count + logical_lanes - 1) / logical_lanes * logical_lanes;
    for (std::size_t row = 0; row < padded; row += L::count) {
      const Float low = compare_eight<Kind>(rows, probe, row, 0);
      L::store(L::fold(low, compare_eight<Kind>(rows, probe, row, 8)), sums + row);
    }
  }

  [[gnu::flatten]] static void gather(const Rows& rows, const std::uint8_t* picks,
                                      const float* weights, std::size_t count, Total total) {
    for (std::size_t feature = 0; feature < rows.width; feature += 4 * L::count) {
      switch ((rows.width - feature + L::count - 1) / L::count) {
        case 1: gather_strip<1>(rows, picks, weights, count, total, feature); break;
        case 2: gather_strip<2>(rows, picks, weights, count, total, feature); break;
        case 3: gather_strip<3>(rows, picks, weights, count, total, feature); break;
        default: gather_strip<4>(rows, picks, weights, count, total, feature);
      }
    }
  }

 private:
  static constexpr bool scaled = !std::is_same_v<Element, float>;
  static constexpr std::size_t vectors_per_row = logical_lanes / L::count;

  static const Element* row_at(const Rows& rows, std::size_t row) {
    return reinterpret_cast<const Element*>(rows.first) + row * rows.stride;
  }

  static Float multiply_add(Float a, Float b, Float c) {
    if constexpr (Fused) {
      return L::fused(a, b, c);
    } else {
      return a * b + c;
    }
  }

  template <Term Kind, bool Weighted>
  static Float add_term(Float sum, Float x, Float m, Float w, Float parameter) {
    const Float zero = L::splat(0.0F);
    const Float gap = x - m;
    if constexpr (Kind == Term::square) {
      return multiply_add(Weighted ? gap * w : gap, gap, sum);
    } else if constexpr (Kind == Term::product) {
      return multiply_add(x, m, sum);
    } else if constexpr (Kind == Term::norm) {
      return multiply_add(m * w, m, sum);
    } else if constexpr (Kind == Term::absolute) {
      return multiply_add(L::abs(gap), w, sum);
    } else if constexpr (Kind == Term::power) {
      const Float power = Math<L>::exp2(Math<L>::log2(L::abs(gap)) * parameter);
      return sum + L::select(gap == zero, zero, power) * w;
    } else if constexpr (Kind == Term::overlap) {
      return sum + L::select(L::abs(x) + L::abs(m) == zero, zero, w);
    } else {
      return sum + L::select(m * w == zero, zero, parameter + L::select(x == m, w, zero));
    }
  }

  /// Partial sums `from` to `from + 7` of the 16 that cover L::count rows, folded.
  template <Term Kind>
  static Float compare_eight(const Rows& rows, const Probe& probe, std::size_t first_row,
                             std::size_t from) {
    std::array<Float, 8> partial;
    std::array<const Element*, 8> traces;
    std::array<float, 8> scales{};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      const std::size_t wanted = first_row + (from + i) / vectors_per_row;
      const std::size_t row = wanted < rows.count ? wanted : rows.count - 1;
      partial[i] = L::splat(0.0F);
      traces[i] = row_at(rows, row);
      if constexpr (scaled) scales[i] = rows.scales[row];
    }

    const auto step = [&]<bool Weighted>(std::size_t feature, std::bool_constant<Weighted>) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        const std::size_t at = feature + (from + i) % vectors_per_row * L::count;
        Float m = L::load(traces[i] + at);
        if constexpr (scaled) m = m * L::splat(scales[i]);
        partial[i] =
            add_term<Kind, Weighted>(partial[i], L::load(probe.cue + at), m,
                                     L::load(probe.weights + at), L::splat(probe.parameter));
      }
    };
    std::size_t feature = 0;
    if (Kind == Term::square && probe.unit_weights) {
      for (; feature + logical_lanes <= rows.width; feature += logical_lanes) {
        step(feature, std::false_type{});
      }
    }
    for (; feature < rows.width; feature += logical_lanes) step(feature, std::true_type{});
    return fold_all<L, 8>(partial.data());
  }

  /// Even and odd picks have their own sums, which hides the latency of the add.
  template <std::size_t Vectors>
  static void gather_strip(const Rows& rows, const std::uint8_t* picks, const float* weights,
                           std::size_t count, Total total, std::size_t feature) {
    using Strip = std::array<Float, Vectors>;
    const auto add = [&](Strip& sums, std::size_t pick) {
      const Element* const trace = row_at(rows, picks[pick]) + feature;
      const Float weight = L::splat(weights[pick] * (scaled ? rows.scales[picks[pick]] : 1.0F));
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] = multiply_add(weight, L::load(trace + v * L::count), sums[v]);
      }
    };
    Strip even;
#pragma GCC unroll 4
    for (Float& sum : even) sum = L::splat(0.0F);
    Strip odd = even;
    for (std::size_t pick = 0; pick + 1 < count; pick += 2) {
      add(even, pick);
      add(odd, pick + 1);
    }
    if (count % 2 != 0) add(even, count - 1);

#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) {
      const std::size_t at = feature + v * L::count;
      const Float before = L::load(total.sums + at);
      const Float part = (even[v] + odd[v]) - L::load(total.errors + at);
      const Float after = before + part;
      L::store((after - before) - part, total.errors + at);
      L::store(after, total.sums + at);
    }
  }
};

}  // namespace ecphor::kernels
