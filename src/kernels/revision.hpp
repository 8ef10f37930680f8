// Attention again, after one cell's key and value have changed.
//
// A query's weights depend only on how far each score is below its best, and their sums are exact.
// So where the best stays as it was, it is enough to take the old cell out and put the new one in.
#pragma once

#include <array>

#include "kernels/attention.hpp"

namespace ecphor::kernels {

template <class Isa>
struct RevisionKernels {
  using A = AttentionKernels<Isa>;
  using M = Multiply<Isa>;
  using L = typename Isa::Lanes;
  using Float = typename L::Float;
  using Int = typename L::Int;
  using Four = typename M::Four;

  [[gnu::flatten]] static void revise(const Revision& revision, const float* scales,
                                      Planes<const Quad> queries, Planes<Quad> output,
                                      std::int32_t* scratch, std::size_t positions) {
    for (std::size_t head = 0; head < revision.context.heads; ++head) {
      const Float scale = L::splat(scales[head]);
      for (std::size_t at = 0; at < positions; at += L::count) {
        float* const best = revision.best.from(head, at).first;
        std::int32_t* const totals = revision.totals.from(head, at).first;

        score(revision.change, head, queries.from(0, at), scratch);
        const Float before = A::score_of(scratch, 0) - L::load(best);
        const Float after = A::score_of(scratch, 1) - L::load(best);
        const Float zero = L::splat(0.0F);
        const bool afresh = (L::true_bits(before == zero) | L::true_bits(zero < after)) != 0;

        if (afresh) {
          const Context& all = revision.context;
          L::store(score(all, head, queries.from(0, at), scratch), best);
          L::store(A::softmax(scratch, all.cells, L::load(best), scales[head]), totals);
        } else {
          const Int out = attention_weight<L>(before, scale);
          const Int in = attention_weight<L>(after, scale);
          L::store(M::join({out, in, A::no_weight(), A::no_weight()}, M::activation_flip), scratch);
          L::store(L::load(totals) + (in - out), totals);
        }

        const Float normalizer = Math<L>::reciprocal(L::to_float(L::load(totals)));
        A::mix(afresh ? revision.context : revision.change, head, scratch, L::count,
               [=, kept = revision.sums](std::size_t plane, std::size_t, Four sums) {
#pragma GCC unroll 4
                 for (std::size_t i = 0; i < 4; ++i) {
                   std::int32_t* const sum = kept.from(4 * plane + i, at).first;
                   if (!afresh) sums[i] = sums[i] + L::load(sum);
                   L::store(sums[i], sum);
                 }
                 L::store(A::means(sums, normalizer), output.from(plane, at).first);
               });
      }
    }
  }

 private:
  [[gnu::noinline, gnu::flatten]] static Float score(const Context& context, std::size_t head,
                                                     Planes<const Quad> queries,
                                                     std::int32_t* scratch) {
    std::array<std::int32_t, L::count> best;
    A::score(context, head, queries, scratch, best.data(), L::count);
    return L::to_float(L::load(best.data()));
  }
};

}  // namespace ecphor::kernels
