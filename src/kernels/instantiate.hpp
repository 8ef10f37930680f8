// Compiles every kernel for one instruction set. Only platform/ includes this.
//
// All that the kernels call is inlined into them. Otherwise a helper compiled with one path's flags
// could be the copy that the linker keeps for every path; tests/footprint checks that none is left.
#pragma once

#include <utility>

#include "kernels/attention.hpp"
#include "kernels/half.hpp"
#include "kernels/linear.hpp"
#include "kernels/path.hpp"
#include "kernels/rows.hpp"
#include "kernels/scores.hpp"
#include "kernels/stream.hpp"

namespace ecphor::kernels {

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
    .judge = StreamKernels<Isa>::judge,
    .blend = StreamKernels<Isa>::blend,
};

/// Only the terms that gain from fusing are compiled both ways.
template <class L, class Element, bool Fused>
inline constexpr std::array<Retrieval::Compare, term_count> comparisons_for{
    RowKernels<L, Element, Fused>::template compare<Term::square>,
    RowKernels<L, Element, Fused>::template compare<Term::product>,
    RowKernels<L, Element, Fused>::template compare<Term::norm>,
    RowKernels<L, Element, false>::template compare<Term::absolute>,
    RowKernels<L, Element, false>::template compare<Term::power>,
    RowKernels<L, Element, false>::template compare<Term::overlap>,
    RowKernels<L, Element, false>::template compare<Term::evidence>,
};

template <class L, bool Fused>
inline constexpr Retrieval retrieval_for{
    .compare = {comparisons_for<L, float, Fused>, comparisons_for<L, Half, Fused>,
                comparisons_for<L, std::int8_t, Fused>},
    .gather = {RowKernels<L, float, Fused>::gather, RowKernels<L, Half, Fused>::gather,
               RowKernels<L, std::int8_t, Fused>::gather},
    .raise = ScoreKernels<L>::raise,
    .divide = ScoreKernels<L>::divide,
    .widen = ScoreKernels<L>::widen,
    .weigh = ScoreKernels<L>::weigh,
    .pick = ScoreKernels<L>::pick,
};

}  // namespace ecphor::kernels
