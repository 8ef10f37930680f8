// Self-attention. Queries lie in the lanes, and keys and values play the part of weights, so the
// softmax runs down each lane.
#pragma once

#include <array>
#include <limits>

#include "kernels/compact.hpp"
#include "kernels/multiply.hpp"
#include "kernels/odds.hpp"

namespace ecphor::kernels {

template <class Isa>
struct AttentionKernels {
  using M = Multiply<Isa>;
  using L = typename Isa::Lanes;
  using Int = typename L::Int;
  using Four = typename M::Four;

  /// A plane of quads already is a row of blocks: 4 cells by 4 channels. That suits the keys,
  /// whose rows are cells. The values' rows are channels, so each of their blocks is transposed.
  [[gnu::flatten]] static void prepare_attention(const Context& context) {
    const std::size_t cells = (context.cells + 3) / 4 * 4;
    const std::size_t head_planes = context.width / context.heads / 4;
    for (std::size_t head = 0; head < context.heads; ++head) {
      const Quad* const keys = context.keys.first + head * head_planes * context.keys.stride;
      for (std::size_t cell = 0; cell < cells; cell += L::count) {
        Int sum = L::splat(0);
        for (std::size_t plane = 0; Isa::offset != 0 && plane < head_planes; ++plane) {
          const Four key = M::split(L::load(keys + plane * context.keys.stride + cell));
          sum = sum + key[0] + key[1] + key[2] + key[3];
        }
        L::store(sum * L::splat(-Isa::offset),
                 context.key_biases + head * context.keys.stride + cell);
      }
    }
    for (std::size_t plane = 0; plane < context.width / 4; ++plane) {
      transpose_values(context.values.first + plane * context.values.stride, cells,
                       context.value_biases + 4 * plane);
    }
  }

  [[gnu::flatten]] static void attend(const Context& context, const float* scales,
                                      Planes<const Quad> queries, Planes<Quad> output,
                                      std::int32_t* scratch, std::size_t positions) {
    const std::size_t cell_quads = (context.cells + 3) / 4;
    const std::size_t head_planes = context.width / context.heads / 4;
    std::array<float, block_positions> normalizers;

    for (std::size_t head = 0; head < context.heads; ++head) {
      const std::size_t plane = head * head_planes;
      const Planes<Quad> keys = context.keys;
      M::run(Operands{.whole = {.blocks = {bytes(keys, plane), 16, 4 * keys.stride},
                                .input = {queries.first + plane * queries.stride, queries.stride},
                                .quads_per_tap = head_planes},
                      .biases = context.key_biases + head * keys.stride,
                      .rows = 4 * cell_quads,
                      .positions = positions},
             [scratch](std::size_t cell, std::size_t position, const Four& scores) {
#pragma GCC unroll 4
               for (std::size_t i = 0; i < 4; ++i) {
                 L::store(scores[i], scratch + (cell + i) * block_positions + position);
               }
             });

      apart<L>([&] {
        for (std::size_t position = 0; position < positions; position += L::count) {
          const Int total = softmax(scratch + position, context.cells, scales[head]);
          L::store(Math<L>::reciprocal(L::to_float(total)), &normalizers[position]);
        }
      });

      const Planes<Quad> values = context.values;
      M::run(Operands{.whole = {.blocks = {bytes(values, plane), 4 * values.stride, 16},
                                .input = {scratch, block_positions},
                                .quads_per_tap = cell_quads},
                      .biases = context.value_biases + 4 * plane,
                      .rows = 4 * head_planes,
                      .positions = positions},
             [&, output](std::size_t channel, std::size_t position, const Four& sums) {
               const auto normalizer = L::load(&normalizers[position]);
               const auto mean = [&](std::size_t i) { return L::to_float(sums[i]) * normalizer; };
               L::store(M::quantize(M::activation_flip, mean),
                        output.first + (plane + channel / 4) * output.stride + position);
             });
    }
  }

 private:
  static const std::int8_t* bytes(Planes<Quad> planes, std::size_t plane) {
    return reinterpret_cast<const std::int8_t*>(planes.first + plane * planes.stride);
  }

  static void transpose_values(Quad* plane, std::size_t cells, std::int32_t* biases) {
    auto* const blocks = reinterpret_cast<std::int8_t*>(plane);
    std::array<std::int32_t, 16> sums{};
    for (std::size_t first = 0; first < 4 * cells; first += 16) {
      std::array<std::int8_t, 16> block;
      for (std::size_t i = 0; i < 16; ++i) block[i] = blocks[first + i];
      for (std::size_t i = 0; i < 16; ++i) sums[i] += block[i];
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i) blocks[first + i] = block[i % 4 * 4 + i / 4];
    }
    for (std::size_t i = 0; i < 4; ++i) {
      biases[i] = (model_format::activation_limit - Isa::offset) *
                  (sums[i] + sums[i + 4] + sums[i + 8] + sums[i + 12]);
    }
  }

  /// Overwrites one vector's column of scores with quads of weights, and returns their sum.
  static Int softmax(std::int32_t* column, std::size_t cells, float scale) {
    const auto score = [column](std::size_t cell) {
      return L::load(column + cell * block_positions);
    };
    const std::size_t whole = cells / 4 * 4;
    Int best = score(0);
    for (std::size_t cell = 0; cell < whole; cell += 4) {
      best = L::max(best, L::max(L::max(score(cell), score(cell + 1)),
                                 L::max(score(cell + 2), score(cell + 3))));
    }
    for (std::size_t cell = whole; cell < cells; ++cell) best = L::max(best, score(cell));

    const Int none = M::round_to_byte(L::splat(0.0F), 1);
    const auto weight = [&](std::size_t cell) {
      return M::round_to_byte(attention_weight<L>(score(cell) - best, L::splat(scale)), 1);
    };
    Int total = L::splat(0);
    const auto emit = [&](std::size_t cell, const Four& weights) {
      total = total +
              ((weights[0] - none + weights[1] - none) + (weights[2] - none + weights[3] - none));
      L::store(M::join(weights, M::activation_flip), column + cell / 4 * block_positions);
    };
    for (std::size_t cell = 0; cell < whole; cell += 4) {
      emit(cell, {weight(cell), weight(cell + 1), weight(cell + 2), weight(cell + 3)});
    }
    if (whole < cells) {
      const auto rest = [&](std::size_t cell) { return cell < cells ? weight(cell) : none; };
      emit(whole, {weight(whole), rest(whole + 1), rest(whole + 2), none});
    }
    return total;
  }
};

}  // namespace ecphor::kernels
