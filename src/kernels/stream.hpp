// The kernels on 16-bit planes: into the residual stream, out of it, and over the logits.
#pragma once

#include <array>

#include "kernels/multiply.hpp"
#include "kernels/odds.hpp"

namespace ecphor::kernels {

template <class Isa>
struct StreamKernels {
  using M = Multiply<Isa>;
  using L = typename Isa::Lanes;
  using Float = typename L::Float;
  using Int = typename L::Int;

  /// Most cells are hidden, so all start that way, a vector at a time, and the rest are mended.
  [[gnu::flatten]] static void embed(const Model& model, const Token* tokens,
                                     Planes<std::int16_t> stream) {
    const Shape shape = model.shape();
    const std::size_t padded = shape.padded_cells();
    const std::int16_t* const positions = model.positions();
    const std::int16_t* const hidden = model.tokens() + std::size_t{shape.codes} * shape.width;
    for (std::size_t channel = 0; channel < shape.width; ++channel) {
      const Int token = L::splat(std::int32_t{hidden[channel]});
      for (std::size_t cell = 0; cell < padded; cell += L::count) {
        L::store(token + L::load(positions + channel * padded + cell),
                 stream.first + channel * stream.stride + cell);
      }
    }
    for (std::size_t cell = 0; cell < shape.cells(); ++cell) {
      const auto code = static_cast<std::size_t>(tokens[cell]);
      if (code == shape.codes) continue;
      const std::int16_t* const token = model.tokens() + code * shape.width;
      for (std::size_t channel = 0; channel < shape.width; ++channel) {
        // Model::open has checked that no such sum leaves 16 bits.
        stream.first[channel * stream.stride + cell] =
            static_cast<std::int16_t>(token[channel] + positions[channel * padded + cell]);
      }
    }
  }

  /// RMS norm. Each square loses 10 bits, so that 512 of them and the floor fit in 31.
  [[gnu::flatten]] static void normalize(const Norm& norm, Planes<const std::int16_t> stream,
                                         Planes<Quad> output, std::size_t positions) {
    const std::size_t width = norm.width;
    std::array<float, block_positions> gains;  // all first, so that their long roots overlap
    for (std::size_t position = 0; position < positions; position += L::count) {
      const auto square = [&](std::size_t channel) {
        const Int x = L::load(stream.from(channel, position).first);
        return L::template shift_right<model_format::norm_shift>(x * x);
      };
      Int squares = L::splat(norm.floor);
      for (std::size_t c = 0; c < width; c += 4) {
        squares = squares + ((square(c) + square(c + 1)) + (square(c + 2) + square(c + 3)));
      }
      L::store(Math<L>::reciprocal_root(L::to_float(squares)) * L::splat(norm.gain),
               &gains[position]);
    }
    for (std::size_t position = 0; position < positions; position += L::count) {
      const Float gain = L::load(&gains[position]);
      for (std::size_t c = 0; c < width; c += 4) {
        const auto normed = [&](std::size_t i) {
          return L::to_float(L::load(stream.from(c + i, position).first)) * gain;
        };
        L::store(M::quantize(M::activation_flip, normed),
                 output.first + c / 4 * output.stride + position);
      }
    }
  }

  [[gnu::flatten]] static void judge(Planes<const std::int16_t> logits, std::size_t codes,
                                     const Token* truth, const Beliefs& beliefs,
                                     std::size_t positions) {
    for (std::size_t position = 0; position < positions; position += L::count) {
      const auto logit = [&](std::size_t code) {
        return L::load(logits.first + code * logits.stride + position);
      };
      const Int true_code = L::load(truth + position);
      Int best = L::splat(0);
      Int confidence = logit(0);
      Int fit = confidence;
      Int index = best;
      for (std::size_t code = 1; code < codes; ++code) {
        index = index + L::splat(1);
        best = L::select(confidence < logit(code), index, best);
        fit = L::select(index == true_code, logit(code), fit);
        confidence = L::max(confidence, logit(code));
      }
      L::store(best, beliefs.best + position);
      L::store(confidence, beliefs.confidence + position);
      L::store(fit, beliefs.fit + position);
      if (beliefs.surprise == nullptr) continue;

      Int total = L::splat(0);
      for (std::size_t code = 0; code < codes; ++code) {
        total = total + odds<L>(logit(code), confidence);
      }
      const Float spread = Math<L>::log2(L::to_float(total)) - L::splat(odds_bits);
      L::store(confidence - fit + Math<L>::round(spread * L::splat(1 / bits_per_logit_unit)),
               beliefs.surprise + position);
    }
  }

  [[gnu::flatten]] static void blend(Planes<std::int16_t> logits, const std::int16_t* confidence,
                                     const Linear& codebook, Planes<Quad> output,
                                     std::size_t positions) {
    for (std::size_t position = 0; position < positions; position += L::count) {
      const auto plane = [&](std::size_t code) {
        return logits.first + code * logits.stride + position;
      };
      Int total = L::splat(0);
      for (std::size_t code = 0; code < codebook.rows; ++code) {
        const Int weight = odds<L>(L::load(plane(code)), L::load(confidence + position));
        L::store(weight, plane(code));
        total = total + weight;
      }
      const Float normalizer = Math<L>::reciprocal(L::to_float(total));

      for (std::size_t channel = 0; channel < codebook.depth; channel += 4) {
        typename M::Four sums{L::splat(0), L::splat(0), L::splat(0), L::splat(0)};
        for (std::size_t code = 0; code < codebook.rows; ++code) {
          const std::int8_t* const entry =
              codebook.weights + model_format::weight_index(code, channel, codebook.depth);
#pragma GCC unroll 4
          for (std::size_t i = 0; i < 4; ++i) {
            sums[i] = sums[i] + L::load(plane(code)) * L::splat(std::int32_t{entry[i]});
          }
        }
        const auto mean = [&](std::size_t i) { return L::to_float(sums[i]) * normalizer; };
        L::store(M::quantize(M::activation_flip, mean),
                 output.first + channel / 4 * output.stride + position);
      }
    }
  }
};

}  // namespace ecphor::kernels
