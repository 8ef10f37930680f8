// The int8 kernels' interface.
//
// Each vector lane is one position (a cell), and channels follow one another in memory. So no
// kernel moves data between lanes, and a lane's arithmetic cannot depend on the vector's width.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ecphor/model.hpp"
#include "ecphor/trace.hpp"

namespace ecphor::kernels {

/// Four consecutive int8 channels of one position, the first in the lowest byte.
using Quad = std::int32_t;

/// The most positions that a kernel takes at once. Buffers are padded to multiples of 16.
inline constexpr std::size_t block_positions = 32;

/// One plane of positions for each channel (int16) or for each four channels (Quad).
template <class T>
struct Planes {
  T* first;
  std::size_t stride;

  constexpr operator Planes<const T>() const { return {first, stride}; }

  [[nodiscard]] Planes from(std::size_t plane, std::size_t position) const {
    return {first + plane * stride + position, stride};
  }
};

/// A matrix times activations. A convolution is the same with several taps.
struct Product {
  Linear linear;
  Planes<const Quad> input;
  const std::int32_t* taps;  ///< Offsets into `input`; each supplies an equal part of the depth.
  std::size_t tap_count;
  std::size_t positions;
};

inline constexpr std::int32_t single_tap = 0;

struct Norm {
  std::size_t width;
  float gain;
  std::int32_t floor;
};

/// The keys and values of all cells, made ready to stand where weights do in a product.
struct Context {
  Planes<Quad> keys;
  Planes<Quad> values;
  std::int32_t* key_biases;    ///< [heads][keys.stride]
  std::int32_t* value_biases;  ///< [width]
  std::size_t cells;
  std::size_t heads;
  std::size_t width;
};

/// Attention as it last stood for a block of queries, and the one cell that has changed since.
struct Revision {
  Context context;              ///< All cells, as they are now.
  Context change;               ///< Two cells: the old one with its value negated, and the new one.
  Planes<float> best;           ///< Each head's highest score.
  Planes<std::int32_t> totals;  ///< Each head's sum of weights.
  Planes<std::int32_t> sums;    ///< Each channel's weighted sum.
};

/// What the transformer thinks of each cell. All but `best` are in logit units.
struct Beliefs {
  Token* best;               ///< The likeliest code; the first of equals.
  std::int16_t* confidence;  ///< Its logit.
  std::int16_t* fit;         ///< The true code's logit.
  std::int16_t* surprise;    ///< -log of the true code's probability. Null to leave it out.
};

struct Network {
  /// XORed into a quad of signed activations, gives the form in which this path holds them.
  Quad activation_flip;

  /// Rounds a product to int8, XORed with `flip`.
  void (*requantize)(const Product&, Planes<Quad> output, Quad flip);
  /// Adds a product to int8 activations.
  void (*requantize_onto)(const Product&, Planes<Quad> output);
  /// Rounds a product to int16, and adds what is there if `onto`.
  void (*widen)(const Product&, Planes<std::int16_t> output, bool onto);
  /// For each position, the first row with the largest sum.
  void (*strongest_rows)(const Product&, Token* rows);

  void (*embed)(const Model&, const Token* tokens, Planes<std::int16_t> stream);
  void (*normalize)(const Norm&, Planes<const std::int16_t> stream, Planes<Quad> output,
                    std::size_t positions);
  /// Rearranges the values in place, and fills in the biases.
  void (*prepare_attention)(const Context&);
  /// `scratch` holds block_positions sums for each cell, rounded up to 4 cells.
  void (*attend)(const Context&, const float* scales, Planes<const Quad> queries,
                 Planes<Quad> output, std::int32_t* scratch, std::size_t positions);
  /// Gives what `attend` does, and brings the revision up to date. Null where code must be small.
  void (*revise)(const Revision&, const float* scales, Planes<const Quad> queries,
                 Planes<Quad> output, std::int32_t* scratch, std::size_t positions);
  void (*judge)(Planes<const std::int16_t> logits, std::size_t codes, const Token* truth,
                const Beliefs&, std::size_t positions);
  /// The mean of the codebook's rows by their probabilities. It overwrites the logits.
  void (*blend)(Planes<std::int16_t> logits, const std::int16_t* confidence, const Linear& codebook,
                Planes<Quad> output, std::size_t positions);
};

}  // namespace ecphor::kernels
