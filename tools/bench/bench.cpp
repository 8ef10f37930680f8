// bench: the library's own times. compare.py sets them beside the peers'.
#include <algorithm>

#include "bench/stopwatch.hpp"
#include "cli/episodic_commands.hpp"
#include "cli/loaded_model.hpp"
#include "cli/names.hpp"
#include "cli/output.hpp"
#include "ecphor/frame.hpp"
#include "ecphor/memory.hpp"
#include "ecphor/xtensor.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

class Bench {
 public:
  explicit Bench(const BenchCommand& command) : command_(command) {}

  /// Call it for every line, so that an unknown name can be answered with the known ones.
  bool wants(const std::string& name) {
    known_.push_back(name);
    return command_.only.empty() || std::ranges::count(command_.only, name) > 0;
  }

  template <class Work>
  void time(const std::string& name, Work work) {
    const Timing timing = time_calls(command_.seconds, [&] { check(work(), name); });
    results_.push_back(
        {{"name", name}, {"median_us", timing.median_us}, {"p99_us", timing.p99_us}});
    if (!command_.json)
      fmt::print("{:<22}{:>12.1f}{:>12.1f}\n", name, timing.median_us, timing.p99_us);
  }

  template <class Work>
  void offer(const std::string& name, Work work) {
    if (wants(name)) time(name, work);
  }

  void finish() const {
    for (const std::string& name : command_.only) {
      if (std::ranges::count(known_, name) == 0) {
        throw UsageError("--only {}: it is none of {}", name, fmt::join(known_, ", "));
      }
    }
    if (command_.json) print_json({{"isa", chosen_isa().name()}, {"results", results_}});
  }

 private:
  const BenchCommand& command_;
  std::vector<std::string> known_;
  Json results_ = Json::array();
};

/// The int8 path does the same work whatever the pixels are, so they are noise.
void time_episodes(Bench& bench, const std::string& name) {
  LoadedModel model = LoadedModel::named(name);
  Engine& engine = model.engine();
  const Shape& shape = model.shape();
  Random random(0);
  Picture picture(shape.image());
  std::vector<std::uint8_t> camera(std::max(std::size_t{640} * 480 * 2, picture.pixels.size()));
  std::ranges::generate(camera, [&] { return static_cast<std::uint8_t>(random.bits()); });
  const Image image(camera.data(), shape.image());
  std::vector<std::byte> trace(max_trace_bytes(shape));

  xt::xtensor<Token, 2> codes({shape.grid_height, shape.grid_width});
  xt::xtensor<std::int16_t, 3> logits({shape.grid_height, shape.grid_width, shape.codes});
  check(engine.encode(image, codes), name);
  check(engine.memorize(image, trace, {.attention = Attention::random}), name);
  const xt::xtensor<Token, 2> tokens = engine.tokens();

  bench.offer("frame", [&] {
    return fit_frame({camera, 640, 480, PixelFormat::yuyv}, picture.view());
  });
  bench.offer("encoder", [&] { return engine.encode(image, codes); });
  bench.offer("transformer", [&] { return engine.predict(tokens, logits); });
  bench.offer("decoder", [&] { return engine.decode(codes, picture.view()); });
  for (const Attention attention : {Attention::glance, Attention::additive, Attention::surprise}) {
    bench.offer(fmt::format("remember-{}", name_of(attention)),
                [&] { return engine.memorize(image, trace, {.attention = attention}); });
  }
  bench.offer("recall", [&] { return engine.recall(trace, picture.view()); });
}

/// At this beta every trace counts, so none is skipped: the slowest case.
void time_retrieval(Bench& bench, std::size_t count, std::size_t width) {
  for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
    const std::string name = fmt::format("step-{}", name_of(storage));
    if (!bench.wants(name)) continue;
    const MemoryShape shape{count, width, storage};
    check(shape.check(), "--memory");
    Bytes buffer(memory_bytes(shape));
    MemoryRef memory = check(MemoryRef::create(shape, buffer, chosen_isa()), name);

    Random random(0);
    std::vector<float> cue(width);
    std::vector<float> state(width);
    const float reach = std::sqrt(3 / static_cast<float>(width));  // about unit length
    for (std::size_t row = 0; row < count; ++row) {
      std::ranges::generate(cue, [&] { return reach * (2 * random.uniform() - 1); });
      check(memory.store(cue), name);
    }
    bench.time(name, [&] { return memory.step(cue, state, {.beta = 4}); });
  }
}

}  // namespace

void run(const BenchCommand& command) {
  Bench bench(command);
  if (!command.json)
    fmt::print("{:<22}{:>12}{:>12}\n", chosen_isa().name(), "median, us", "p99, us");
  time_episodes(bench, command.model);
  time_retrieval(bench, command.memory[0], command.memory[1]);
  bench.finish();
}

}  // namespace ecphor::tools
