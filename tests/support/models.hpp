// Episodic models for tests.
#pragma once

#include "ecphor/engine.hpp"
#include "quantizer/model_writer.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

using Pixels = std::vector<std::uint8_t>;
using Tokens = std::vector<Token>;
using Trace = std::vector<std::byte>;

/// Sizes that fill no vector and no tile: one cell, odd grids, three heads, no blocks and two.
inline constexpr std::array<Shape, 4> awkward_shapes{{
    {1, 1, 1, 4, 4, 4, 0, 4, 4, 1, 4, 1, 4},
    {3, 5, 3, 12, 20, 8, 2, 12, 8, 2, 36, 3, 44},
    {2, 17, 1, 8, 16, 12, 1, 20, 24, 1, 16, 2, 28},
    {9, 8, 3, 4, 8, 4, 1, 260, 4, 1, 8, 1, 8},
}};

/// A model of random integers, which is the same on every machine. With `extreme`, every weight is
/// -128 or 127 and the scales are so large that every activation is at one end of its range.
inline Bytes random_model(const Shape& shape, std::uint64_t seed, bool extreme = false) {
  Random random(seed);
  const auto between = [&](int lowest, int highest) {
    if (extreme) return random.below(2) == 0 ? lowest : highest;
    return lowest +
           static_cast<int>(random.below(static_cast<std::uint32_t>(highest - lowest + 1)));
  };
  tools::ModelWriter writer(shape);
  for (std::size_t each = 0; each < role_count; ++each) {
    const auto role = static_cast<Role>(each);
    const auto [count, rows, depth] = matrix_shape(shape, role);
    const float scale =
        extreme ? 64 : (role == Role::head ? 0.1F : 0.01F) / std::sqrt(static_cast<float>(depth));
    for (std::uint32_t row = 0; row < count * rows; ++row) {
      std::vector<std::int8_t> weights(depth);
      for (std::int8_t& weight : weights)
        weight = static_cast<std::int8_t>(between(role == Role::codebook ? -127 : -128, 127));
      // Rows of one sign make the largest sums.
      if (extreme && row % 3 == 0) std::ranges::fill(weights, weights[0]);
      const int bias = extreme && row % 5 == 0 ? model_format::bias_limit : 3000;
      writer.set_row({role, row / rows}, row % rows, weights, between(-bias, bias), scale);
    }
  }
  const int reach = extreme ? model_format::embedding_limit - 1 : 300;
  const auto entry = [&] { return static_cast<std::int16_t>(between(-reach, reach)); };
  std::generate_n(writer.tokens(), (shape.codes + 1) * shape.width, entry);
  std::generate_n(writer.positions(), shape.padded_cells() * shape.width, entry);
  std::fill_n(writer.norm_gains(), 2 * shape.layers + 1, extreme ? 1000.0F : 6.0F);
  std::fill_n(writer.score_scales(), shape.layers * shape.heads, extreme ? 0x1p-14F : 0x1p-11F);
  return std::move(writer).finish(1);
}

inline const Bytes& digits_model() {
  static const Bytes bytes = tools::read_file(source_folder() / "models/digits.ecm");
  return bytes;
}

/// An engine in an arena of exactly its size.
class Running {
 public:
  explicit Running(Bytes model, Isa isa = {})
      : bytes_(std::move(model)),
        shape_(must(Model::open(bytes_)).shape()),
        arena_(Engine::arena_bytes(shape_)),
        engine_(must(Engine::open(bytes_, arena_, isa))) {}

  Engine* operator->() { return &engine_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Token hidden() const { return static_cast<Token>(shape_.codes); }
  [[nodiscard]] std::array<std::size_t, 2> grid() const {
    return {shape_.grid_height, shape_.grid_width};
  }
  [[nodiscard]] Image view(const Pixels& pixels) const { return {pixels.data(), shape_.image()}; }
  [[nodiscard]] Pixels blank() const { return Pixels(shape_.cells() * 16 * shape_.colours); }

  Tokens encode(const Pixels& pixels) {
    Tokens codes(shape_.cells());
    must(engine_.encode(view(pixels), {codes.data(), grid()}));
    return codes;
  }

  /// [cells][codes]
  std::vector<std::int16_t> predict(const Tokens& tokens) {
    std::vector<std::int16_t> logits(shape_.cells() * shape_.codes);
    must(engine_.predict({tokens.data(), grid()},
                         {logits.data(), {grid()[0], grid()[1], shape_.codes}}));
    return logits;
  }

  Pixels decode(const Tokens& codes) {
    Pixels pixels = blank();
    must(engine_.decode({codes.data(), grid()}, {pixels.data(), shape_.image()}));
    return pixels;
  }

  Trace memorize(const Pixels& pixels, const MemorizeOptions& options = {}) {
    Trace trace(max_trace_bytes(shape_));
    trace.resize(must(engine_.memorize(view(pixels), trace, options)).bytes);
    return trace;
  }

  Pixels recall(const Trace& trace, const RecallOptions& options = {}) {
    Pixels pixels = blank();
    must(engine_.recall(trace, {pixels.data(), shape_.image()}, options));
    return pixels;
  }

  [[nodiscard]] Tokens unpack(const Trace& trace) const {
    Tokens tokens(shape_.cells());
    CHECK(must(unpack_trace(shape_, trace, tokens)) == trace.size());
    return tokens;
  }

  [[nodiscard]] std::size_t kept(const Trace& trace) const {
    return shape_.cells() - static_cast<std::size_t>(std::ranges::count(unpack(trace), hidden()));
  }

  /// A checksum of the codes, logits, traces and pixels that every strategy and completion gives.
  std::uint32_t fingerprint(const Pixels& pixels) {
    std::uint32_t checksum = 0;
    const auto take = [&](const auto& values) {
      checksum = crc32(std::as_bytes(std::span(values)), checksum);
    };
    take(predict(encode(pixels)));
    for (std::uint8_t each = 0; each < 5; ++each) {
      const Trace trace = memorize(pixels, {.attention = Attention{each}, .cells_per_step = 4});
      take(trace);
      take(recall(trace, {.completion = static_cast<Completion>(each % 4), .passes = 2}));
    }
    return checksum;
  }

 private:
  Bytes bytes_;
  Shape shape_;
  Bytes arena_;
  Engine engine_;
};

}  // namespace ecphor::tests
