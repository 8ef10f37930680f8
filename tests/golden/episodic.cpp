#include "ecphor/frame.hpp"
#include "golden/works.hpp"

namespace ecphor::golden {
namespace {

void memorize_and_recall(Bench& bench, Engine& engine, Image image, const MemorizeOptions& memorize,
                         const RecallOptions& recall) {
  const Shape& shape = engine.model().shape();
  bench.briefly([&] {
    const auto trace = bench.take<std::byte>(max_trace_bytes(shape));
    const auto pixels = bench.take<std::uint8_t>(shape.cells() * 16 * shape.colours);
    const Memorized kept = *engine.memorize(image, trace, memorize);
    must(engine.recall(trace, {pixels.data(), shape.image()}, recall));
    bench.record(trace.first(kept.bytes));
    bench.record(std::array{kept.surprise});
    bench.record(pixels);
  });
}

void encode_and_predict(Bench& bench, Engine& engine, Image image) {
  const Shape& shape = engine.model().shape();
  const std::array<std::size_t, 2> grid{shape.grid_height, shape.grid_width};
  const auto codes = bench.take<Token>(shape.cells());
  const auto logits = bench.take<std::int16_t>(shape.cells() * shape.codes);
  must(engine.encode(image, {codes.data(), grid}));
  must(engine.predict({codes.data(), grid}, {logits.data(), {grid[0], grid[1], shape.codes}}));
  bench.record(codes);
  bench.record(logits);
}

/// Strategies that look again do so once.
void try_every_strategy(Bench& bench, Engine& engine, Image image) {
  const std::size_t step = (engine.model().shape().cells() + 9) / 10;
  const std::size_t keep = std::min(2 * step, engine.model().shape().cells());
  for (std::uint8_t each = 0; each <= static_cast<std::uint8_t>(Attention::surprise); ++each) {
    memorize_and_recall(bench, engine, image,
                        {.attention = Attention{each}, .keep = keep, .cells_per_step = step},
                        {.completion = static_cast<Completion>(each % 4), .passes = 2});
  }
}

void try_awkward_shapes(Bench& bench, bool extreme) {
  Random random(1);
  for (const Shape& shape : awkward_shapes) {
    Engine engine = bench.engine(bench.draw({shape, random.bits(), extreme}));
    const Image image = bench.image(shape, random);
    encode_and_predict(bench, engine, image);
    try_every_strategy(bench, engine, image);
  }
}

}  // namespace

void round_trip(Bench& bench, const char* model) {
  Random random(1);
  Engine engine = bench.engine(bench.shipped(model));
  const Image image = bench.image(engine.model().shape(), random, true);
  memorize_and_recall(bench, engine, image, {.attention = Attention::glance}, {});
}

void every_strategy(Bench& bench, const char* model) {
  Random random(1);
  Engine engine = bench.engine(bench.shipped(model));
  try_every_strategy(bench, engine, bench.image(engine.model().shape(), random, true));
}

void odd_sizes(Bench& bench) { try_awkward_shapes(bench, false); }

void extreme_operands(Bench& bench) { try_awkward_shapes(bench, true); }

/// The paths that keep a cache must agree with those that do not.
void cell_by_cell(Bench& bench) {
  Random random(1);
  const auto try_model = [&](const Model& model, std::size_t keep) {
    Engine engine = bench.engine(model);
    const auto bytes = static_cast<std::size_t>(Engine::cache_bytes(model.shape()));
    must(engine.use_cache(bench.take<std::byte>(bytes)));
    memorize_and_recall(bench, engine, bench.image(model.shape(), random), {.keep = keep}, {});
  };
  try_model(bench.shipped("digits"), 4);
  try_model(bench.draw({awkward_shapes[1], 1, false}), 12);
  try_model(bench.draw({awkward_shapes[2], 2, false}), 20);
}

/// The encoder's second convolution has the greatest depth that a model may have.
void largest_sums(Bench& bench) {
  const Shape shape{1, 2, 3, 1024, 4, 4, 1, 4, 256, 1, 8, 1, 2048};
  const std::uint8_t white = 255;
  const Image image(&white, shape.image(), {0, 0, 0});
  Engine engine = bench.engine(bench.draw({shape, 2, true}));
  encode_and_predict(bench, engine, image);
  memorize_and_recall(bench, engine, image, {.keep = 1}, {});
}

void frames(Bench& bench) {
  Random random(1);
  const auto bytes = bench.take<std::uint8_t>(std::size_t{46} * 30 * 3);
  std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random.below(256)); });
  for (std::uint8_t each = 0; each <= static_cast<std::uint8_t>(PixelFormat::nv12); ++each) {
    for (const std::size_t colours : {1U, 3U}) {
      const auto pixels = bench.take<std::uint8_t>(colours * 12 * 20);
      must(fit_frame({bytes, 46, 30, PixelFormat{each}}, {pixels.data(), {12, 20, colours}}));
      bench.record(pixels);
    }
  }
}

}  // namespace ecphor::golden
