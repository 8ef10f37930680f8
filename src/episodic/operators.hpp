// The int8 operators for a CPU: what forward.hpp calls, in terms of the kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/engine.hpp"
#include "episodic/activations.hpp"
#include "episodic/hidden_first.hpp"
#include "kernels/path.hpp"

namespace ecphor {

struct CellRange {
  std::size_t first;
  std::size_t count;
};

class CpuOperators {
 public:
  CpuOperators(const Model& model, Isa isa, Arena arena)
      : model_(model),
        shape_(model.shape()),
        kernels_(isa.network()),
        canvas_(shape_),
        buffers_(arena, shape_),
        live_cells_(shape_.cells()) {}

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const kernels::Network& network() const { return kernels_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Engine::Cells& cells() const { return buffers_.cells; }
  Activations::Maps& maps() { return buffers_.maps; }
  Activations::Sequence& sequence() { return buffers_.sequence; }
  Activations::Block& block() { return buffers_.block; }

  template <class Work>
  void each_block(Work work) {
    each_range({0, live_cells_}, [&](CellRange cells) { work(cells, buffers_.block); });
  }

  // The VQ-VAE, in convolution.cpp.

  void load_pixels(Image image);
  void store_pixels(MutableImage picture) const;
  void load_latents(View<const std::int8_t, 3> latents);
  void store_latents(View<std::int8_t, 3> latents) const;
  void convolve(Site site, const Map& input, const Map& output) {
    convolve_span(site, input, output, {0, canvas_.positions});
    finish_map(site, output);
  }
  void convolve_onto(Site site, const Map& input, const Map& output) {
    convolve_span_onto(site, input, output, {0, canvas_.positions});
    finish_map(site, output);
  }
  void nearest_codes(const Map& latents, Token* codes) {
    nearest_codes_in_span(latents, codes, {0, canvas_.positions});
  }
  /// Sets the latent of each cell that is not hidden to its code's, and leaves the others.
  void look_up(const Token* tokens);
  /// Sets these cells' latents to the codebook's mean under their logits, which it overwrites.
  void blend(Local<std::int16_t> logits, CellRange cells);
  void copy_latent(std::size_t from_cell, std::size_t to_cell);

  // The transformer.

  void embed(const Token* tokens, Whole<std::int16_t> stream) {
    kernels_.embed(model_, tokens, stream.planes);
  }

  void normalize(std::uint32_t index, Whole<std::int16_t> stream, Local<Quad> output,
                 CellRange cells) {
    const kernels::Norm norm{shape_.width, model_.norm_gains()[index],
                             static_cast<std::int32_t>(model_.norm_floor())};
    kernels_.normalize(norm, stream.from(cells.first), output.from(0), cells.count);
  }

  void project(Site site, Local<Quad> input, Local<Quad> output, CellRange cells) {
    kernels_.requantize(product(site, input, cells), output.from(0), kernels_.activation_flip);
  }

  /// Keys and values stand where weights do, so they are signed on every path. They come in
  /// blocks of four cells.
  void project(Site site, Local<Quad> input, Whole<Quad> output, CellRange cells, Quad flip = 0) {
    kernels_.requantize(product(site, input, cells), output.from(cells.first), flip);
  }

  void project(Site site, Local<Quad> input, Local<std::int16_t> logits, CellRange cells) {
    kernels_.widen(product(site, input, cells), logits.from(0), false);
  }

  void project_onto(Site site, Local<Quad> input, Whole<std::int16_t> stream, CellRange cells) {
    kernels_.widen(product(site, input, cells), stream.from(cells.first), true);
  }

  void prepare_attention(Whole<Quad> keys, Whole<Quad> values) {
    kernels_.prepare_attention(context(keys, values));
  }

  void narrow(Whole<std::int16_t> stream) {
    if (order_ == nullptr) return;
    live_cells_ = order_->count();
    order_->each_trade([planes = stream.planes, width = shape_.width](auto front, auto back) {
      for (std::size_t channel = 0; channel < width; ++channel) {
        *planes.from(channel, front).first = *planes.from(channel, back).first;
      }
    });
  }

  void attend(std::uint32_t layer, Queries queries, Whole<Quad> keys, Whole<Quad> values,
              Local<Quad> output, CellRange cells) {
    kernels_.attend(context(keys, values),
                    model_.score_scales() + std::size_t{layer} * shape_.heads, queries.from(0),
                    output.from(0), queries.scores, cells.count);
  }

  /// Fills in these cells' beliefs. Their surprise is most of the work.
  void judge(Planes<const std::int16_t> logits, CellRange cells, bool with_surprise = false) const {
    const Engine::Cells& all = buffers_.cells;
    const std::size_t at = cells.first;
    kernels_.judge(logits, shape_.codes, all.truth + at,
                   {all.best + at, all.confidence + at, all.fit + at,
                    with_surprise ? all.surprise + at : nullptr},
                   cells.count);
  }

  [[nodiscard]] Quad activation_flip() const { return kernels_.activation_flip; }

 protected:
  [[nodiscard]] const Canvas& canvas() const { return canvas_; }

  /// For the one pass that these operators then run.
  void follow(const HiddenFirst& order) { order_ = &order; }

  /// The blocks of a span. They are rounded up to four positions, which a block of keys holds.
  template <class Work>
  static void each_range(CellRange span, Work work) {
    const std::size_t end = round_up(span.first + span.count, 4);
    for (std::size_t first = span.first; first < end; first += block_positions) {
      work(CellRange{first, std::min(block_positions, end - first)});
    }
  }

  // The VQ-VAE's operators over a span of positions, which starts where a block does. Spans that do
  // not overlap may be worked on at once. A map must be finished when all of its spans are.

  void convolve_span(Site site, const Map& input, const Map& output, CellRange span) const;
  void convolve_span_onto(Site site, const Map& input, const Map& output, CellRange span) const;
  void nearest_codes_in_span(const Map& latents, Token* codes, CellRange span) const;
  void finish_map(Site site, const Map& output) const;

 private:
  [[nodiscard]] kernels::Product product(Site site, Local<Quad> input, CellRange cells) const {
    return {model_.linear(site), input.from(0), &kernels::single_tap, 1, cells.count};
  }

  [[nodiscard]] kernels::Product product(Site site, const Map& input,
                                         std::span<const std::int32_t> taps,
                                         CellRange range) const {
    return {model_.linear(site),
            {input.first + range.first, canvas_.stride},
            taps.data(),
            taps.size(),
            range.count};
  }

  [[nodiscard]] kernels::Context context(Whole<Quad> keys, Whole<Quad> values) const {
    return {keys.planes,    values.planes, buffers_.key_biases, buffers_.value_biases,
            shape_.cells(), shape_.heads,  shape_.width};
  }

  /// Sets all that is not a cell to this activation, which stands for 0.
  void blank_borders(const Map& map, std::int32_t zero) const;

  const Model& model_;
  const Shape& shape_;
  const kernels::Network& kernels_;
  Canvas canvas_;
  Activations buffers_;
  std::size_t live_cells_;
  const HiddenFirst* order_ = nullptr;
};

}  // namespace ecphor
