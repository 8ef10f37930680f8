#include <atomic>

#include "ecphor/hierarchy.hpp"
#include "support/batches.hpp"
#include "threads/pools.hpp"

namespace ecphor::tests {
namespace {

/// Gives a memory threads for as long as it lives.
class Lent {
 public:
  Lent(MemoryRef& memory, Executor executor)
      : memory_(memory), buffer_(MemoryRef::team_bytes(memory.shape(), executor.threads())) {
    must(memory.use_threads(executor, buffer_));
  }
  Lent(Lent&&) = delete;
  ~Lent() { memory_.work_alone(); }

 private:
  MemoryRef& memory_;
  Bytes buffer_;
};

/// Past 1 MiB, so its passes are shared out, and with one whole part forgotten.
Filled large_memory(Random& random) {
  std::vector<std::int32_t> labels(1400);
  for (std::int32_t& label : labels) label = static_cast<std::int32_t>(random.below(3));
  Filled memory(random_traces(labels.size(), 190, random), Storage::f32, {}, labels);
  for (Id id = 300; id < 750; ++id) must(memory->forget(id));
  return memory;
}

std::vector<std::uint32_t> sweep(MemoryRef& memory, const Traces& traces,
                                 const HierarchyOptions& options, std::size_t threads) {
  const Floats values = joined(traces);
  Bytes buffer(Hierarchy::bytes(traces.size(), traces[0].size(), options, threads));
  Floats shares;
  const Hierarchy tree =
      must(Hierarchy::sweep(memory, {values.data(), {traces.size(), traces[0].size()}}, buffer,
                            options, [&](float share) { shares.push_back(share); }));
  CHECK((std::ranges::is_sorted(shares) && (shares.empty() || shares.back() <= 1)));

  std::vector<std::uint32_t> all;
  for (std::size_t index = 0; index < tree.sample_count(); ++index) {
    const Level sample = tree.sample(index);
    all.push_back(std::bit_cast<std::uint32_t>(sample.beta_from));
    all.insert(all.end(), sample.groups.begin(), sample.groups.end());
  }
  return all;
}

}  // namespace

TEST_CASE("a large memory gives the same bytes on any threads, cue by cue or in a batch") {
  Random random(1);
  Filled memory = large_memory(random);
  const Traces cues = mixed_cues(4, 190, random);
  std::vector<Answers> alone;
  std::vector settings(every_setting.begin(), every_setting.end());
  for (RetrieveOptions& options : settings) {
    options.steps = 2;
    alone.push_back(one_by_one(*memory, cues, options));
    CHECK(alone.back().statuses ==
          std::vector{Status::ok, Status::ok, Status::not_finite, Status::ok});
  }
  const Floats chances = memory.chances(cues[0], 3, {.beta = 9});

  with_each_executor([&](Executor executor) {
    const Lent lent(*memory, executor);
    for (std::size_t i = 0; i < settings.size(); ++i) {
      CAPTURE(i);
      CHECK(one_by_one(*memory, cues, settings[i]) == alone[i]);
      CHECK(as_a_batch(*memory, cues, settings[i]) == alone[i]);
    }
    CHECK(memory.chances(cues[0], 3, {.beta = 9}) == chances);
  });
}

TEST_CASE("a pass of several waves gives the same bytes on any threads, and fails as one") {
  Random random(2);
  Filled memory(random_traces(70'000, 4, random));
  must(memory->overwrite(3000, Floats(4)));
  const Traces cues = random_traces(2, 4, random);
  const RetrieveOptions options{.beta = 40, .steps = 2};
  const Answers alone = one_by_one(*memory, cues, options);
  with_each_executor([&](Executor executor) {
    const Lent lent(*memory, executor);
    CHECK(memory.failure(cues[0], {.similarity = Similarity::cosine}) == Status::zero_vector);
    CHECK(one_by_one(*memory, cues, options) == alone);
  });
}

TEST_CASE("a long batch is reported in order, and sees what was stored after the threads came") {
  Random random(3);
  const Traces traces = random_traces(20, 5, random);
  const Traces cues = mixed_cues(600, 5, random);
  const Answers alone = one_by_one(*Filled(traces), cues, {.beta = 20, .steps = 5});
  with_each_executor([&](Executor executor) {
    Memory<20, 5> memory;
    const Lent lent(memory, executor);
    CHECK(as_a_batch(memory, cues, {}).statuses == std::vector(cues.size(), Status::empty));
    for (const Floats& trace : traces) must(memory.store(trace));
    CHECK(as_a_batch(memory, cues, {.beta = 20, .steps = 5}) == alone);
  });
}

TEST_CASE("each thread reads a memory through a view that cannot change it") {
  Random random(4);
  const Traces traces = random_traces(30, 6, random);
  Filled memory(traces);
  const auto test = [&] {
    std::vector<int> right(traces.size());
    memory->each(traces.size(), [&](std::size_t index, MemoryRef& reader, std::size_t) {
      Floats state(6);
      right[index] += static_cast<int>(reader.retrieve(traces[index], state)->nearest == index &&
                                       reader.forget(0) == Status::read_only);
    });
    CHECK(right == std::vector(traces.size(), 1));
  };
  test();
  with_each_executor([&](Executor executor) {
    const Lent lent(*memory, executor);
    test();
  });
}

TEST_CASE("a sweep tries the same betas and finds the same groups on any threads") {
  Random random(5);
  const Traces traces = clustered_traces(3, 4, 3, 0.4F, random);
  Filled memory(traces);
  Floats betas(40);
  std::iota(betas.begin(), betas.end(), 1.0F);
  for (const HierarchyOptions& options : {HierarchyOptions{.max_betas = 30}, {.betas = betas}}) {
    const auto alone = sweep(*memory, traces, options, 1);
    with_each_executor([&](Executor executor) {
      const Lent lent(*memory, executor);
      CHECK(sweep(*memory, traces, options, executor.threads()) == alone);
      CHECK(sweep(*memory, traces, options, 1) == alone);
    });
  }
}

TEST_CASE("a retrieval, a batch and a sweep can be stopped between steps, on any threads") {
  Random random(6);
  const Traces traces = random_traces(20, 5, random);
  const Floats values = joined(traces);
  Filled memory(traces);
  std::atomic<int> steps_left = 0;
  const auto stop = [&] { return --steps_left < 0; };
  with_each_executor([&](Executor executor) {
    const Lent lent(*memory, executor);
    steps_left = 2;
    const Answers single = one_by_one(*memory, {traces[0]}, {.beta = 3, .stop = stop});
    CHECK(single.statuses[0] == Status::stopped);
    CHECK(single.states == Floats(5, -7));

    steps_left = 6;
    const Answers batch = as_a_batch(*memory, traces, {.steps = 1, .stop = stop});
    CHECK(std::ranges::count(batch.statuses, Status::ok) == 6);
    CHECK(std::ranges::count(batch.statuses, Status::stopped) == 14);

    steps_left = 2000;
    const HierarchyOptions options{.retrieval = {.stop = stop}};
    Bytes buffer(Hierarchy::bytes(20, 5, options, executor.threads()));
    CHECK(Hierarchy::sweep(*memory, {values.data(), {20, 5}}, buffer, options).status() ==
          Status::stopped);
    CHECK(steps_left >= -32);  // once for each beta of a round, at most
  });
}

TEST_CASE("a memory's threads take a buffer of an exact size, and a refusal changes nothing") {
  Memory<4, 2> memory;
  const Backwards four;
  const Backwards none{0};
  Bytes buffer(MemoryRef::team_bytes(memory.shape(), 4) + 1);
  const std::span all(buffer);
  CHECK(memory.use_threads(four, all.first(all.size() - 2)) == Status::buffer_too_small);
  CHECK(memory.use_threads(four, all.subspan(1)) == Status::misaligned);
  CHECK(memory.use_threads(none, all) == Status::bad_option);
  CHECK(memory.threads() == 1);
  must(memory.use_threads(four, all.first(all.size() - 1)));
  CHECK(memory.threads() == 4);
}

}  // namespace ecphor::tests
