// Self-attention. Queries lie in the lanes, and keys and values play the part of weights, so the
// softmax runs down each lane.
#pragma once

#include <array>

#include "kernels/compact.hpp"
#include "kernels/multiply.hpp"
#include "kernels/odds.hpp"

namespace ecphor::kernels {

template <class Isa>
struct AttentionKernels {
  using M = Multiply<Isa>;
  using L = typename Isa::Lanes;
  using Float = typename L::Float;
  using Int = typename L::Int;
  using Four = typename M::Four;

  /// A plane of quads already is a row of blocks: 4 cells by 4 channels. That suits the keys,
  /// whose rows are cells. The values' rows are channels, so each of their blocks is transposed.
  [[gnu::flatten]] static void prepare_attention(const Context& context) {
    const std::size_t cells = round_up(context.cells, 4);
    const std::size_t planes = head_planes(context);
    for (std::size_t head = 0; head < context.heads; ++head) {
      const Planes<const Quad> keys = context.keys.from(head * planes, 0);
      std::int32_t* const biases = context.key_biases + head * keys.stride;
      for (std::size_t cell = 0; cell < cells; cell += L::count) {
        Int sum = L::splat(0);
        for (std::size_t plane = 0; Isa::offset != 0 && plane < planes; ++plane) {
          sum = M::add_channels(sum, L::load(keys.from(plane, cell).first));
        }
        L::store(sum * L::splat(-Isa::offset), biases + cell);
      }
      for (std::size_t cell = context.cells; cell < cells; ++cell) biases[cell] = never_best;
    }
    for (std::size_t plane = 0; plane < context.width / 4; ++plane) {
      transpose_values(context.values.from(plane, 0).first, cells,
                       context.value_biases + 4 * plane);
    }
  }

  [[gnu::flatten]] static void attend(const Context& context, const float* scales,
                                      Planes<const Quad> queries, Planes<Quad> output,
                                      std::int32_t* scratch, std::size_t positions) {
    std::array<std::int32_t, block_positions> notes;  // the best scores, then the normalizers
    for (std::size_t head = 0; head < context.heads; ++head) {
      score(context, head, queries, scratch, notes.data(), positions);
      apart<L>([&] {
        for (std::size_t position = 0; position < positions; position += L::count) {
          const Float best = L::to_float(L::load(&notes[position]));
          const Int total = softmax(scratch + position, context.cells, best, scales[head]);
          L::store(L::bits(Math<L>::reciprocal(L::to_float(total))), &notes[position]);
        }
      });
      mix(context, head, scratch, positions,
          [&notes, output](std::size_t plane, std::size_t position, const Four& sums) {
            L::store(means(sums, L::from_bits(L::load(&notes[position]))),
                     output.from(plane, position).first);
          });
    }
  }

  // The steps of one head.

  /// Leaves each cell's scores in `scratch` as floats, and the highest in `best`. Neither a score
  /// nor the gap between two reaches 2^24, so floats hold them exactly.
  static void score(const Context& context, std::size_t head, Planes<const Quad> queries,
                    std::int32_t* scratch, std::int32_t* best, std::size_t positions) {
    const std::size_t plane = head * head_planes(context);
    const Planes<Quad> keys = context.keys;
    for (std::size_t position = 0; position < positions; position += L::count) {
      L::store(L::splat(never_best), best + position);
    }
    M::run(Operands{.whole = {.blocks = {bytes(keys, plane), 16, 4 * keys.stride},
                              .input = queries.from(plane, 0),
                              .quads_per_tap = head_planes(context)},
                    .biases = context.key_biases + head * keys.stride,
                    .rows = round_up(context.cells, 4),
                    .positions = positions},
           [scratch, best](std::size_t cell, std::size_t position, const Four& scores) {
             const Int highest = L::max(L::max(scores[0], scores[1]), L::max(scores[2], scores[3]));
             L::store(L::max(highest, L::load(best + position)), best + position);
#pragma GCC unroll 4
             for (std::size_t i = 0; i < 4; ++i) {
               L::store(L::bits(L::to_float(scores[i])),
                        scratch + (cell + i) * block_positions + position);
             }
           });
  }

  static Float score_of(const std::int32_t* column, std::size_t cell) {
    return L::from_bits(L::load(column + cell * block_positions));
  }

  /// The weight of a cell that is not attended to, in the form that `attention_weight` gives.
  static Int no_weight() { return M::round_to_byte(L::splat(0.0F), 1); }

  /// Overwrites one vector's column of scores with quads of weights, and returns their sum.
  static Int softmax(std::int32_t* column, std::size_t cells, Float best, float scale) {
    const auto weight = [&](std::size_t cell) {
      return attention_weight<L>(score_of(column, cell) - best, L::splat(scale));
    };
    Int total = L::splat(-static_cast<std::int32_t>(round_up(cells, 4)));  // each byte is 1 over
    const auto emit = [&](std::size_t cell, const Four& weights) {
      total = M::add_bytes(total, weights);
      L::store(M::join(weights, M::activation_flip), column + cell / 4 * block_positions);
    };
    const std::size_t whole = cells / 4 * 4;
    for (std::size_t cell = 0; cell < whole; cell += 4) {
      emit(cell, {weight(cell), weight(cell + 1), weight(cell + 2), weight(cell + 3)});
    }
    if (whole < cells) {
      const auto rest = [&](std::size_t cell) { return cell < cells ? weight(cell) : no_weight(); };
      emit(whole, {weight(whole), rest(whole + 1), rest(whole + 2), no_weight()});
    }
    return total;
  }

  /// Calls `emit(plane, position, sums)` with the weighted sums of each plane of the head's values.
  template <class Emit>
  static void mix(const Context& context, std::size_t head, const Quad* weights,
                  std::size_t positions, Emit emit) {
    const std::size_t plane = head * head_planes(context);
    const Planes<Quad> values = context.values;
    M::run(Operands{.whole = {.blocks = {bytes(values, plane), 4 * values.stride, 16},
                              .input = {weights, block_positions},
                              .quads_per_tap = (context.cells + 3) / 4},
                    .biases = context.value_biases + 4 * plane,
                    .rows = 4 * head_planes(context),
                    .positions = positions},
           [plane, emit](std::size_t channel, std::size_t position, const Four& sums) {
             emit(plane + channel / 4, position, sums);
           });
  }

  static Int means(const Four& sums, Float normalizer) {
    return M::quantize(M::activation_flip,
                       [&](std::size_t i) { return L::to_float(sums[i]) * normalizer; });
  }

 private:
  /// Below any score. As a bias, it keeps the cells that fill the last block from being the best.
  static constexpr std::int32_t never_best = -(1 << 30);

  static std::size_t head_planes(const Context& context) {
    return context.width / context.heads / 4;
  }

  static const std::int8_t* bytes(Planes<Quad> planes, std::size_t plane) {
    return reinterpret_cast<const std::int8_t*>(planes.from(plane, 0).first);
  }

  static void transpose_values(Quad* plane, std::size_t cells, std::int32_t* biases) {
    std::array<std::int32_t, 16> sums{};  // of channel i % 4
    std::size_t cell = 0;
    if constexpr (requires { &L::transpose_blocks; }) {
      Int sum = L::splat(0);
      for (; cell + L::count <= cells; cell += L::count) {
        const Int blocks = L::transpose_blocks(L::load(plane + cell));
        sum = M::add_channels(sum, blocks);
        L::store(blocks, plane + cell);
      }
      L::store(sum, sums.data());
    }
    for (; cell < cells; cell += 4) {
      auto* const held = reinterpret_cast<std::int8_t*>(plane + cell);
      std::array<std::int8_t, 16> block;
      for (std::size_t i = 0; i < 16; ++i) block[i] = held[i];
      for (std::size_t i = 0; i < 16; ++i) sums[i] += block[i];
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i) held[i] = block[i % 4 * 4 + i / 4];
    }
    for (std::size_t i = 0; i < 4; ++i) {
      biases[i] = (model_format::activation_limit - Isa::offset) *
                  (sums[i] + sums[i + 4] + sums[i + 8] + sums[i + 12]);
    }
  }
};

}  // namespace ecphor::kernels
