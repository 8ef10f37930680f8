// The two kernels that touch the traces: comparing them with a cue, and summing them by weight.
#pragma once

#include <array>
#include <type_traits>

#include "kernels/loops.hpp"
#include "kernels/math.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::kernels {

/// `Element` is float, Half or std::int8_t.
template <class L, class Element, bool Fused>
struct RowKernels {
  using Float = typename L::Float;

  template <Term Kind>
  [[gnu::flatten]] static void compare(const Rows& rows, Run run, const Probe& probe, float* sums) {
    // 16 vectors of partial sums fold into one vector of rows.
    constexpr std::size_t together = side_by_side(Kind);
    const Float factor = L::splat(probe.factor);
    for (std::size_t done = 0; done < run.count; done += L::count) {
      const Run rest{run.first + done, run.count - done};
      std::array<Float, logical_lanes / together> parts;
      repeat<L, logical_lanes / together>([&](std::size_t part) {
        const std::size_t from = part * together;
        parts[part] = part == 0 || from / vectors_per_row < rest.count
                          ? compare_some<Kind, together>(rows, rest, probe, from)
                          : L::splat(0.0F);
      });
      L::store(fold_once<L, parts.size()>(parts.data()) * factor, sums + done);
    }
  }

  [[gnu::flatten]] static void gather(const Rows& rows, Run run, const std::uint8_t* picks,
                                      const float* weights, float* sums) {
    // These rows have just been compared and are in the cache, so the bus is free for the next.
    const Element* ahead = row_at(rows, run.first + run.count);
    const std::size_t width = rows.width;
    for (std::size_t done = 0; done < run.count; done += 8) {
      const auto picked = [&](std::size_t i) {
        const std::size_t pick = done + i < run.count ? done + i : done;
        return run.first + (picks == nullptr ? pick : picks[pick]);
      };
      const auto eight = !L::compact && picks == nullptr && done + 8 <= run.count
                             ? Some<8>(rows, [&](std::size_t i) { return run.first + done + i; })
                             : Some<8>(rows, picked);
      const auto& traces = eight.traces;
      std::array<Float, 8> shares;
      repeat<L, 8>([&](std::size_t i) {
        shares[i] = L::splat(scaled ? weights[done + i] * eight.scales[i] : weights[done + i]);
      });

      for (std::size_t at = 0; at < width; at += L::count) {
#pragma GCC unroll 8
        for (std::size_t i = 0; !L::compact && i < 8 * L::count; i += 64 / sizeof(Element)) {
          __builtin_prefetch(ahead + i);
        }
        ahead += 8 * L::count;
        Float even = shares[0] * L::load(traces[0] + at);
        Float odd = shares[1] * L::load(traces[1] + at);
#pragma GCC unroll 3
        for (std::size_t i = 2; i < 8; i += 2) {
          even = multiply_add(shares[i], L::load(traces[i] + at), even);
          odd = multiply_add(shares[i + 1], L::load(traces[i + 1] + at), odd);
        }
        L::store(L::load(sums + at) + (even + odd), sums + at);
      }
    }
  }

 private:
  static constexpr bool scaled = !std::is_same_v<Element, float>;
  static constexpr std::size_t vectors_per_row = logical_lanes / L::count;

  static const Element* row_at(const Rows& rows, std::size_t row) {
    return reinterpret_cast<const Element*>(rows.first) + row * rows.stride;
  }

  /// How many partial sums are worked on at once. Eight fit in registers, and the powers have
  /// enough work in one.
  static constexpr std::size_t side_by_side(Term kind) {
    if (kind == Term::power) return 1;
    if (!L::compact) return 8;
    return kind <= Term::product && (L::count > 1 || !scaled) ? 4 : 1;
  }

  /// Rows, or parts of rows, that are read side by side.
  template <std::size_t Count>
  struct Some {
    template <class RowOf>
    Some(const Rows& rows, RowOf row_of) {
      repeat<L, Count>([&](std::size_t i) {
        traces[i] = row_at(rows, row_of(i));
        scales[i] = scaled ? rows.scales[row_of(i)] : 1;
      });
    }

    std::array<const Element*, Count> traces;
    std::array<float, Count> scales;
  };

  static Float multiply_add(Float a, Float b, Float c) {
    if constexpr (Fused) {
      return L::fused(a, b, c);
    } else {
      return a * b + c;
    }
  }

  template <Term Kind, bool Weighted>
  static Float add_term(Float sum, Float x, Float held, float scale, Float w, Float parameter) {
    const Float zero = L::splat(0.0F);
    const Float m = scaled ? held * L::splat(scale) : held;
    const Float gap = scaled ? multiply_add(held, L::splat(-scale), x) : x - m;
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

  /// Count partial sums from `from` on, of the 16 that cover L::count rows, folded.
  template <Term Kind, std::size_t Count>
  static Float compare_some(const Rows& rows, Run run, const Probe& probe, std::size_t from) {
    constexpr std::size_t row_count = (Count + vectors_per_row - 1) / vectors_per_row;
    const std::size_t row = from / vectors_per_row;
    const auto some =
        row_count == 1 || row + row_count <= run.count
            ? Some<row_count>(rows, [&](std::size_t i) { return run.first + row + i; })
            : Some<row_count>(rows, [&](std::size_t i) {
                return run.first + (row + i < run.count ? row + i : 0);
              });
    std::array<Float, Count> partial;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count; ++i) partial[i] = L::splat(0.0F);

    const auto step = [&]<bool Weighted>(std::size_t feature, std::bool_constant<Weighted>) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Count; ++i) {
        const std::size_t at = feature + (from % vectors_per_row + i % vectors_per_row) * L::count;
        const std::size_t r = i / vectors_per_row;
        partial[i] = add_term<Kind, Weighted>(
            partial[i], L::load(probe.cue + at), L::load(some.traces[r] + at), some.scales[r],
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
    return fold_all<L, Count>(partial.data());
  }
};

}  // namespace ecphor::kernels
