// An engine on a random model, for the tests of threads and of devices.
#pragma once

#include "ecphor/engine.hpp"
#include "golden/random_model.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

class RandomEngine {
 public:
  explicit RandomEngine(const Shape& shape)
      : shape_(shape),
        file_(golden::RandomModel{shape, 1}.bytes()),
        arena_(Engine::arena_bytes(shape)),
        engine_(open()) {
    Random random(2);
    pixels_ = random_bytes(shape.cells() * 16 * shape.colours, random);
  }

  Engine& operator*() { return engine_; }
  Engine* operator->() { return &engine_; }
  [[nodiscard]] Image image() const { return {pixels_.data(), shape_.image()}; }

  /// A checksum of what each of the networks gives, by each way of using it.
  std::uint32_t fingerprint() {
    const std::array<std::size_t, 2> grid{shape_.grid_height, shape_.grid_width};
    std::vector<Token> codes(shape_.cells());
    std::vector<std::int16_t> logits(shape_.cells() * shape_.codes);
    std::vector<std::int32_t> sums(std::size_t{4} * shape_.width);
    std::vector<std::byte> trace(max_trace_bytes(shape_));
    std::vector<std::uint8_t> blended(pixels_.size());
    std::vector<std::uint8_t> sampled(pixels_.size());

    must(engine_.encode(image(), {codes.data(), grid}));
    must(engine_.predict({codes.data(), grid}, {logits.data(), {grid[0], grid[1], shape_.codes}}));
    must(engine_.summarize({codes.data(), grid}, 1, {sums.data(), {2, 2, shape_.width}}));
    must(engine_.memorize_codes({codes.data(), grid}, trace, {.attention = Attention::glance}));
    must(engine_.recall(trace, {blended.data(), shape_.image()}));
    must(engine_.recall(trace, {sampled.data(), shape_.image()}, {Completion::sampled, 1}));
    return checksum_of(codes, logits, sums, trace, blended, sampled);
  }

 private:
  Engine open() {
    golden::RandomModel{shape_, 1}.write(file_, arena_);
    return must(Engine::open(file_, arena_));
  }

  static std::uint32_t checksum_of(const auto&... arrays) {
    std::uint32_t checksum = 0;
    ((checksum = crc32(std::as_bytes(std::span(arrays)), checksum)), ...);
    return checksum;
  }

  Shape shape_;
  Bytes file_;
  Bytes arena_;
  Engine engine_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace ecphor::tests
