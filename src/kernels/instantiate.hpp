// Compiles every kernel for one instruction set. Only platform/ includes this.
//
// All that the kernels call is inlined into them. Otherwise a helper compiled with one path's flags
// could be the copy that the linker keeps for every path; tests/footprint checks that none is left.
#pragma once

#include <tuple>
#include <utility>

#include "kernels/attention.hpp"
#include "kernels/half.hpp"
#include "kernels/linear.hpp"
#include "kernels/path.hpp"
#include "kernels/revision.hpp"
#include "kernels/rows.hpp"
#include "kernels/scores.hpp"
#include "kernels/stream.hpp"

namespace ecphor::kernels {

template <class Isa>
constexpr decltype(Network::revise) revise_for() {
  if constexpr (Isa::Lanes::compact) {
    return nullptr;
  } else {
    return RevisionKernels<Isa>::revise;
  }
}

template <class Isa>
inline constexpr Network network_for{
    .activation_flip = Multiply<Isa>::activation_flip,
    .requantize = LinearKernels<Isa>::requantize,
    .requantize_onto = LinearKernels<Isa>::requantize_onto,
    .widen = LinearKernels<Isa>::widen,
    .strongest_rows = LinearKernels<Isa>::strongest_rows,
    .embed = StreamKernels<Isa>::embed,
    .normalize = StreamKernels<Isa>::normalize,
    .prepare_attention = AttentionKernels<Isa>::prepare_attention,
    .attend = AttentionKernels<Isa>::attend,
    .revise = revise_for<Isa>(),
    .judge = StreamKernels<Isa>::judge,
    .blend = StreamKernels<Isa>::blend,
};

/// The one copy of the rarer kernels that compact code has.
template <class L>
struct SharedRowKernels {
  using Any = RowKernels<L, AnyElement, false>;

  template <Storage Type, Term Kind>
  static void compare(const Rows& rows, Run run, const Probe& probe, float* sums) {
    compare_any(rows, run, probe, sums, {Type, Kind});
  }

  template <Storage Type>
  static void gather(const Rows& rows, Run run, const std::uint8_t* picks, const float* weights,
                     float* sums) {
    gather_any(rows, run, picks, weights, sums, {Type, {}});
  }

 private:
  [[gnu::noinline, gnu::flatten]] static void compare_any(const Rows& rows, Run run,
                                                          const Probe& probe, float* sums,
                                                          Variant variant) {
    Any::template compare_as<any_term>(rows, run, probe, sums, variant);
  }

  [[gnu::noinline, gnu::flatten]] static void gather_any(const Rows& rows, Run run,
                                                         const std::uint8_t* picks,
                                                         const float* weights, float* sums,
                                                         Variant variant) {
    Any::gather_as(rows, run, picks, weights, sums, variant);
  }
};

template <Storage Type>
using ElementOf =
    std::tuple_element_t<static_cast<std::size_t>(Type), std::tuple<float, Half, std::int8_t>>;

/// Only the terms that gain from fusing are compiled both ways.
template <class L, Storage Type, bool Fused, Term Kind>
constexpr Retrieval::Compare compare_for() {
  if constexpr (L::compact && (Type != Storage::f32 || Kind > Term::product)) {
    return SharedRowKernels<L>::template compare<Type, Kind>;
  } else {
    constexpr bool fused = Fused && Kind <= Term::norm;
    return RowKernels<L, ElementOf<Type>, fused>::template compare<Kind>;
  }
}

template <class L, Storage Type, bool Fused>
constexpr Retrieval::Gather gather_for() {
  if constexpr (L::compact && Type != Storage::f32) {
    return SharedRowKernels<L>::template gather<Type>;
  } else {
    return RowKernels<L, ElementOf<Type>, Fused>::gather;
  }
}

template <class L, bool Fused>
constexpr auto weigh_for() {
  if constexpr (Fused && !L::compact) {
    return ScoreKernels<L>::weigh_fused;
  } else {
    return ScoreKernels<L>::weigh;
  }
}

template <class L, Storage Type, bool Fused>
inline constexpr auto comparisons_for = []<std::size_t... Kinds>(std::index_sequence<Kinds...>) {
  return std::array{compare_for<L, Type, Fused, static_cast<Term>(Kinds)>()...};
}
(std::make_index_sequence<term_count>());

template <class L, bool Fused, const Abreast* Several = nullptr>
inline constexpr Retrieval retrieval_for{
    .compare = {comparisons_for<L, Storage::f32, Fused>, comparisons_for<L, Storage::f16, Fused>,
                comparisons_for<L, Storage::i8, Fused>},
    .gather = {gather_for<L, Storage::f32, Fused>(), gather_for<L, Storage::f16, Fused>(),
               gather_for<L, Storage::i8, Fused>()},
    .raise = ScoreKernels<L>::raise,
    .divide = ScoreKernels<L>::divide,
    .widen = ScoreKernels<L>::widen,
    .weigh = weigh_for<L, Fused>(),
    .pick = ScoreKernels<L>::pick,
    .abreast = Several,
};

}  // namespace ecphor::kernels
