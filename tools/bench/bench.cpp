// bench: the library's own times. compare.py sets them beside the peers'.
#include <algorithm>

#include "bench/stopwatch.hpp"
#include "cli/episodic_commands.hpp"
#include "cli/hierarchy_report.hpp"
#include "cli/loaded_model.hpp"
#include "cli/names.hpp"
#include "cli/output.hpp"
#include "cli/space.hpp"
#include "ecphor/frame.hpp"
#include "ecphor/hierarchy.hpp"
#include "ecphor/memory.hpp"
#include "ecphor/xtensor.hpp"
#include "quantizer/model_writer.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

constexpr std::size_t batch_size = 64;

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

  void finish(const std::string& hardware) const {
    for (const std::string& name : command_.only) {
      if (std::ranges::count(known_, name) == 0) {
        throw UsageError("--only {}: it is none of {}", name, fmt::join(known_, ", "));
      }
    }
    if (command_.json)
      print_json({{"isa", chosen_isa().name()}, {"on", hardware}, {"results", results_}});
  }

 private:
  const BenchCommand& command_;
  std::vector<std::string> known_;
  Json results_ = Json::array();
};

/// The shape of Fayyaz, Cheng & Wiskott's model of ImageNet. It is for timing, so its weights are
/// 0.
LoadedModel large_model() {
  constexpr Shape shape{20, 20, 3, 72, 144, 72, 2, 456, 144, 6, 144, 4, 3072};
  ModelWriter writer(shape);
  for (std::size_t each = 0; each < role_count; ++each) {
    const auto role = static_cast<Role>(each);
    const auto [count, rows, depth] = matrix_shape(shape, role);
    const std::vector<std::int8_t> zeros(depth);
    for (std::uint32_t row = 0; row < count * rows; ++row) {
      writer.set_row({role, row / rows}, row % rows, zeros, 0, 1);
    }
  }
  std::fill_n(writer.norm_gains(), 2 * shape.layers + 1, 1.0F);
  std::fill_n(writer.score_scales(), shape.layers * shape.heads, 1.0F);
  return {std::move(writer).finish(1), "the large model"};
}

/// The int8 path does the same work whatever the pixels are, so they are noise.
void time_episodes(Bench& bench, LoadedModel& model, const std::string& name) {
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

  std::vector pictures(batch_size, picture);
  bench.offer("batch-recall", [&] {
    std::array<Status, batch_size> statuses{};
    engine.each(batch_size, [&](std::size_t index, Engine& own, std::size_t) {
      statuses[index] = own.recall(trace, pictures[index].view());
    });
    return std::ranges::max(statuses);
  });
}

/// Of about unit length.
Vectors random_vectors(std::size_t count, std::size_t width, Random& random) {
  Vectors vectors{std::vector<float>(count * width), width};
  const float reach = std::sqrt(3 / static_cast<float>(width));
  std::ranges::generate(vectors.values, [&] { return reach * (2 * random.uniform() - 1); });
  return vectors;
}

/// At this beta every trace counts, so none is skipped: the slowest case.
void time_retrieval(Bench& bench, const MemoryShape& shape) {
  const std::string step = fmt::format("step-{}", name_of(shape.storage));
  const std::string batch = fmt::format("batch-{}", name_of(shape.storage));
  const bool wants_step = bench.wants(step);
  const bool wants_batch = bench.wants(batch);
  if (!wants_step && !wants_batch) return;
  check(shape.check(), "--memory");
  HeapMemory memory(shape);
  Random random(0);
  while (memory->size() < shape.capacity) {
    check(memory->store(random_vectors(1, shape.width, random).values), step);
  }

  const Vectors cues = random_vectors(batch_size, shape.width, random);
  Vectors states = cues;
  const RetrieveOptions options{.beta = 4, .steps = 1};
  if (wants_step) bench.time(step, [&] { return memory->step(cues[0], states[0], options); });
  if (!wants_batch) return;
  bench.time(batch, [&] {
    Status worst = Status::ok;
    const Status status = memory->retrieve_each(
        cues.view(), {states.values.data(), cues.view().shape()}, options,
        [&](std::size_t, const auto& hit) { worst = std::max(worst, hit.status()); });
    return std::max(status, worst);
  });
}

/// The size of Ralston & Sloutsky's sweep: 60 cues on 600 traces, at 50 betas from 1 to 100.
void time_sweep(Bench& bench) {
  if (!bench.wants("sweep")) return;
  Random random(0);
  const Vectors cues = random_vectors(60, 60, random);
  Vectors traces = random_vectors(600, 60, random);
  for (std::size_t i = 0; i < traces.values.size(); ++i) {
    traces.values[i] = cues.values[i % cues.values.size()] + traces.values[i] / 2;
  }
  HeapMemory memory(traces, Storage::f32);
  const std::vector<float> betas = parse_betas("1:100:50");
  const HierarchyOptions options{.betas = betas};
  Bytes buffer(Hierarchy::bytes(cues.size(), cues.width, options, memory->threads()));
  bench.time("sweep", [&] { return Hierarchy::sweep(*memory, cues.view(), buffer, options); });
}

}  // namespace

void run(const BenchCommand& command) {
  Bench bench(command);
  LoadedModel model = command.model == "large" ? large_model() : LoadedModel::named(command.model);
  const std::string hardware = model.helpers().name();
  if (!command.json) {
    fmt::print("On {}\n{:<22}{:>12}{:>12}\n", hardware, chosen_isa().name(), "median, us",
               "p99, us");
  }
  time_episodes(bench, model, command.model);
  for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
    time_retrieval(bench, {command.memory[0], command.memory[1], storage});
  }
  time_sweep(bench);
  bench.finish(hardware);
}

}  // namespace ecphor::tools
