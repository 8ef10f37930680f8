// The transformer's first attention, kept from one pass to the next.
//
// There a cell's query, key and value depend on its own token alone, and a step of additive or
// surprise attention changes one token.
#pragma once

#include <utility>

#include "episodic/networks.hpp"

namespace ecphor {

class FirstLayer {
 public:
  FirstLayer(Arena& arena, const Shape& shape);

  /// As Networks::run_transformer on one thread. It is a pointer so that a program with no cache
  /// links none of this.
  void (*predict)(CpuOperators& host, FirstLayer&, const Token* tokens, TakeLogits consume);

  /// Brings the queries, keys and values up to date with a stream that holds these tokens.
  void update(CpuOperators& ops, const Token* tokens);
  /// Then each block must attend once. Blocks may do so at the same time.
  void attend(const CpuOperators& ops, Local<Quad> output, std::int32_t* scratch,
              CellRange cells) const;

 private:
  void project(CpuOperators& ops, CellRange cells) const;
  void replace(CpuOperators& ops, std::size_t cell) const;

  Token* tokens_;  ///< Those that all else was made from.
  bool filled_ = false;
  Whole<Quad> queries_{};
  Whole<Quad> values_{};  ///< Before they are prepared.
  kernels::Revision kept_{};
};

/// Any operators for a CPU, but with the first layer's attention from a cache.
template <class Ops>
class Revising : public Ops {
 public:
  Revising(const Ops& ops, FirstLayer& cache) : Ops(ops), cache_(cache) {}

  void embed(const Token* tokens, Whole<std::int16_t> stream) {
    Ops::embed(tokens, stream);
    cache_.update(*this, tokens);
    prepared_ = true;
  }

  void normalize(std::uint32_t index, Whole<std::int16_t> stream, Local<Quad> output,
                 CellRange cells) {
    if (index != 0) Ops::normalize(index, stream, output, cells);
  }

  void project(Site site, Local<Quad> input, auto output, CellRange cells) {
    const bool kept = site.index == 0 && site.role >= Role::query && site.role <= Role::value;
    if (!kept) Ops::project(site, input, output, cells);
  }

  void prepare_attention(Whole<Quad> keys, Whole<Quad> values) {
    if (!std::exchange(prepared_, false)) Ops::prepare_attention(keys, values);
  }

  void attend(std::uint32_t layer, Queries queries, Whole<Quad> keys, Whole<Quad> values,
              Local<Quad> output, CellRange cells) {
    if (layer == 0) return cache_.attend(*this, output, queries.scores, cells);
    Ops::attend(layer, queries, keys, values, output, cells);
  }

 private:
  FirstLayer& cache_;
  bool prepared_ = false;
};

}  // namespace ecphor
