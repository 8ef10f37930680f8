// Episodic models for tests.
#pragma once

#include "ecphor/engine.hpp"
#include "golden/random_model.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

using Pixels = std::vector<std::uint8_t>;
using Tokens = std::vector<Token>;
using Trace = std::vector<std::byte>;

using golden::awkward_shapes;

inline Bytes random_model(const Shape& shape, std::uint64_t seed, bool extreme = false) {
  const golden::RandomModel model{shape, seed, extreme};
  Bytes file(model.bytes());
  Bytes arena(Engine::arena_bytes(shape));
  model.write(file, arena);
  return file;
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
