// Cues that share their reading of the traces, and the steps that are worked in integers.
#include "support/batches.hpp"

namespace ecphor::tests {
namespace {

/// Checks that a batch, on one thread, has the bits of its single cues.
void check_batch(MemoryRef& memory, const Traces& cues, const RetrieveOptions& options) {
  const Answers alone = one_by_one(memory, cues, options);
  Bytes buffer(MemoryRef::team_bytes(memory.shape(), 1), std::byte{0xff});  // not a number
  must(memory.use_threads({}, buffer));
  CHECK(as_a_batch(memory, cues, options) == alone);
  memory.work_alone();
}

/// The paths that fuse, and so have kernels for several cues, are the fastest.
std::vector<Isa> fastest_isas() {
  std::vector<Isa> isas = every_isa();
  isas.erase(isas.begin(), isas.end() - std::min<std::ptrdiff_t>(2, std::ssize(isas)));
  return isas;
}

Traces as_held(MemoryRef& memory) {
  Traces held(memory.slots(), Floats(memory.shape().width));
  for (Id id = 0; id < held.size(); ++id) must(memory.read(id, held[id]));
  return held;
}

}  // namespace

TEST_CASE("a batch has the bits of its single cues, in every setting, storage and awkward size") {
  Random random(1);
  for (const auto& [count, width] : {std::pair(531U, 37U), {403U, 112U}, {301U, 333U}}) {
    const Traces traces = clustered_traces(1, count, width, 3, random);
    const Traces cues = mixed_cues(11, width, random);
    for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
      for (const Isa isa : fastest_isas()) {
        Filled memory(traces, storage, isa);
        for (Id id = 20; id < 60; ++id) must(memory->forget(id));
        for (RetrieveOptions options : every_setting) {
          options.steps = 2;
          CAPTURE(width);
          CAPTURE(storage);
          CAPTURE(options.similarity);
          if (options.r != 1.5F) check_batch(*memory, cues, options);
        }
      }
    }
  }
}

TEST_CASE("in a batch too, features near 1e6 that differ by 1 keep their order") {
  Traces traces;
  for (int offset = 0; offset < 900; ++offset) {
    traces.emplace_back(40, 1e6F + static_cast<float>(offset));
  }
  Filled memory(traces);
  Bytes buffer(MemoryRef::team_bytes(memory->shape(), 1));
  must(memory->use_threads({}, buffer));
  const Traces cues(traces.begin() + 500, traces.begin() + 509);
  const Answers answers = as_a_batch(*memory, cues, {});
  CHECK(answers.states == joined(cues));
  CHECK(answers.nearest == std::vector<Id>{500, 501, 502, 503, 504, 505, 506, 507, 508});
}

TEST_CASE("a step in integers is within 2^-11 of one in float64, alone and in a batch") {
  Random random(2);
  for (const auto& [count, width] : {std::pair(33'001U, 33U), {7'003U, 160U}, {301U, 4'090U}}) {
    const Traces traces = clustered_traces(1, count, width, 3, random);
    const Traces cues = mixed_cues(13, width, random);
    const Floats all = joined(traces);
    const double peak = std::max(std::ranges::max(all), -std::ranges::min(all));
    for (const Isa isa : fastest_isas()) {
      Filled memory(traces, Storage::i8, isa);
      const Traces held = as_held(*memory);
      for (const bool dot : {false, true}) {
        const Doubles scores =
            plain::scores(plain::widened(cues[0]), held, dot ? plain::dot : plain::euclidean);
        for (const float beta : {0.0F, 3.0F, 12.0F}) {
          const RetrieveOptions options{
              .beta = beta,
              .steps = 1,
              .similarity = dot ? Similarity::dot : Similarity::euclidean};
          CHECK(largest_gap(memory.ask(cues[0], options).state,
                            plain::blend(plain::softmax(scores, beta), held)) < peak * 0x1p-11);
          check_batch(*memory, cues, options);
        }
      }
      check_batch(*memory, cues, {.beta = 9, .steps = 3, .similarity = Similarity::cosine});
    }
  }
}

TEST_CASE("integers leave no mark on a stored item, on close neighbours or on a settled state") {
  Random random(3);
  Traces traces = clustered_traces(4, 1'100, 250, 0.5F, random);
  for (const int offset : {2, 0, 1}) {  // whole numbers, at the extreme
    traces.emplace_back(250, -127.0F).back() += static_cast<float>(offset);
  }
  for (const Isa isa : fastest_isas()) {
    Filled memory(traces, Storage::i8, isa);
    const Floats item = as_held(*memory)[77];
    CHECK(memory.ask(item).state == item);
    CHECK(memory.ask(item).hit.familiarity > -1e-12F);

    const Retrieval close = memory.ask(traces[4'401], {.beta = 1, .steps = 1}).hit;
    CHECK(std::vector{close.strongest[0].id, close.strongest[1].id, close.strongest[2].id} ==
          std::vector<Id>{4'401, 4'402, 4'400});

    const auto [state, hit] = memory.ask(item, {.beta = 12});
    CHECK(hit.ending == Ending::converged);
    CHECK(largest_gap(state, memory.ask(item, {.beta = 12, .reproducible = true}).state) < 1e-6);
  }
}

}  // namespace ecphor::tests
