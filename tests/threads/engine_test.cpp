#include <deque>

#include "golden/golden.hpp"
#include "support/engines.hpp"
#include "threads/pools.hpp"

namespace ecphor::tests {
namespace {

Bytes lend(Executor executor, Engine& engine) {
  Bytes buffer(Engine::team_bytes(engine.model().shape(), executor.threads()));
  must(engine.use_threads(executor, buffer));
  return buffer;
}

/// Counts the jobs that were shared out.
struct Counting : Backwards {
  std::size_t jobs = 0;

  void run(std::size_t tasks, Executor::Task task) {
    ++jobs;
    Backwards::run(tasks, task);
  }
};

}  // namespace

TEST_CASE("the golden cases give the same bytes on any threads") {
  Bytes room(golden::Rig::room_bytes);
  with_each_executor([&](Executor executor) {
    std::deque<Bytes> buffers;
    const auto to_engine = [&](Engine& engine) { buffers.push_back(lend(executor, engine)); };
    const auto to_memory = [&](MemoryRef& memory) {
      buffers.emplace_back(MemoryRef::team_bytes(memory.shape(), executor.threads()));
      must(memory.use_threads(executor, buffers.back()));
    };
    for (const golden::Case& each : golden::cases()) {
      CAPTURE(std::string(each.name));
      CHECK(each.run({.room = room, .prepare_engine = to_engine, .prepare_memory = to_memory}) ==
            each.checksum);
    }
  });
}

TEST_CASE("a model that is wide enough shares out each network, with the same bytes") {
  const Shape shape{9, 13, 3, 48, 160, 48, 1, 260, 144, 1, 96, 3, 384};
  RandomEngine engine(shape);
  const std::uint32_t alone = engine.fingerprint();
  with_each_executor([&](Executor executor) {
    const Bytes buffer = lend(executor, *engine);
    CHECK(engine.fingerprint() == alone);
  });

  Counting counting;
  const Bytes buffer = lend(counting, *engine);
  std::vector<Token> codes(shape.cells());
  std::vector<std::int16_t> logits(shape.cells() * shape.codes);
  std::vector<std::uint8_t> pixels(shape.cells() * 16 * 3);
  must(engine->encode(engine.image(), {codes.data(), {9, 13}}));
  CHECK(std::exchange(counting.jobs, 0) > 0);
  must(engine->predict({codes.data(), {9, 13}}, {logits.data(), {9, 13, shape.codes}}));
  CHECK(std::exchange(counting.jobs, 0) > 0);
  must(engine->decode({codes.data(), {9, 13}}, {pixels.data(), shape.image()}));
  CHECK(std::exchange(counting.jobs, 0) > 0);
}

TEST_CASE("a batch of images gives the same traces on any threads") {
  const Shape& shape = golden::awkward_shapes[1];
  RandomEngine engine(shape);
  Random random(3);
  const auto [height, width, colours] = shape.image();
  const std::vector pixels = random_bytes(9 * height * width * colours, random);
  const View<const std::uint8_t, 4> images(pixels.data(), {9, height, width, colours});
  const auto remember_all = [&] {
    std::vector traces(images.size(), std::vector<std::byte>(max_trace_bytes(shape)));
    engine->each(images.size(), [&](std::size_t index, Engine& own, std::size_t) {
      traces[index].resize(own.memorize(images[index], traces[index], {.keep = 12})->bytes);
    });
    return traces;
  };
  const auto alone = remember_all();
  CHECK(alone[0] != alone[1]);
  with_each_executor([&](Executor executor) {
    const Bytes buffer = lend(executor, *engine);
    CHECK(remember_all() == alone);
  });
}

TEST_CASE("an engine's threads take a buffer of an exact size, and a refusal changes nothing") {
  RandomEngine engine(golden::awkward_shapes[0]);
  const Backwards four;
  const Backwards too_many{Executor::max_threads + 1};
  Bytes buffer(Engine::team_bytes(golden::awkward_shapes[0], 4));
  const std::span all(buffer);
  CHECK(engine->use_threads(four, all.first(all.size() - 1)) == Status::buffer_too_small);
  CHECK(engine->use_threads(too_many, all) == Status::bad_option);
  CHECK(engine->threads() == 1);
  must(engine->use_threads(four, all));
  CHECK(engine->threads() == 4);
}

}  // namespace ecphor::tests
