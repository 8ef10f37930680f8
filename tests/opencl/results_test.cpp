#include <deque>

#include "devices.hpp"
#include "golden/golden.hpp"

namespace ecphor::tests {

TEST_CASE("the golden cases give the same bytes on a device") {
  Device device = open_device();
  Bytes room(golden::Rig::room_bytes);
  for (const golden::Case& each : golden::cases()) {
    CAPTURE(std::string(each.name));
    std::deque<opencl::Resident> residents;
    const auto hand_over = [&](auto& subject) { residents.push_back(attach(device, subject)); };
    CHECK(each.run({.room = room, .prepare_engine = hand_over, .prepare_memory = hand_over}) ==
          each.checksum);
  }
}

TEST_CASE("a model of several tiles gives the same bytes, whole or in the blocks that fit") {
  RandomEngine engine({9, 13, 3, 8, 72, 8, 1, 132, 68, 2, 72, 6, 68});
  const std::uint32_t wanted = engine.fingerprint();
  // Attention's scores for all cells would take 450,000 bytes.
  for (const std::uint64_t limit : {UINT64_MAX, std::uint64_t{400'000}}) {
    Device device = open_device({.max_buffer_bytes = limit});
    const auto resident = attach(device, *engine);
    CHECK(engine.fingerprint() == wanted);
  }
}

TEST_CASE("a batch agrees with the CPU in every setting and storage, and a bad cue fails alone") {
  Device device = open_device();
  Random random(1);
  for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
    Filled memory(random_traces(1100, 67, random), storage);
    must(memory->forget(64));
    const auto resident = attach(device, *memory);
    for (std::size_t i = 0; i < every_setting.size(); ++i) {
      CAPTURE(i);
      RetrieveOptions options = every_setting[i];
      options.steps = 2;
      check_batch(*memory, mixed_cues(5, 67, random), options);
    }
    check_rem(device, storage, random);
  }
}

TEST_CASE("a long batch settles, with weights and attention too") {
  Device device = open_device();
  Random random(2);
  Filled memory(clustered_traces(4, 30, 9, 0.2F, random));
  const auto resident = attach(device, *memory);
  const Traces cues = mixed_cues(70, 9, random);
  const Floats weights{1, 2, 0, 1, 0.5F, 1, 1, 3, 1};
  check_batch(*memory, cues, {.beta = 20});
  check_batch(*memory, cues, {.beta = 20, .weights = weights, .attention = weights});

  Floats states = joined(random_traces(20, 9, random));
  const MutableMatrix in_place(states.data(), {20, 9});
  must(memory->retrieve_each(in_place, in_place, {.beta = 20}, [](std::size_t, const auto& hit) {
    CHECK(hit->ending == Ending::converged);
  }));
}

TEST_CASE("a device keeps close neighbours apart, and returns a trace exactly") {
  Device device = open_device();
  const Traces traces{{1e6F, 1e6F}, {1e6F + 1, 1e6F}, {1e6F + 3, 1e6F}};
  Filled memory(traces);
  const auto resident = attach(device, *memory);
  CHECK(as_a_batch(*memory, traces, {}).states == joined(traces));
  CHECK(as_a_batch(*memory, traces, {.beta = 1e8F}).states == joined(traces));
}

TEST_CASE("traces take several buffers if need be, and follow the memory's changes") {
  Device device = open_device({.max_buffer_bytes = 4000});
  Random random(3);
  Memory<300, 21, Storage::i8> memory;
  const auto resident = attach(device, memory);
  const Traces cues = mixed_cues(7, 21, random);
  check_batch(memory, cues, {});
  for (const Floats& trace : random_traces(300, 21, random)) {
    if (must(memory.store(trace)) % 130 == 0) check_batch(memory, cues, {.beta = 5, .steps = 2});
  }
  Bytes image(memory.image_bytes());
  must(memory.save(image));
  must(memory.overwrite(200, cues[0]));
  CHECK(as_a_batch(memory, cues, {}).nearest[0] == 200);
  must(memory.load(image));
  must(memory.forget(299));
  check_batch(memory, cues, {.beta = 5, .steps = 2});
}

TEST_CASE("a reproducible batch stays on the CPU") {
  Device device = open_device();
  Random random(4);
  Filled memory(random_traces(50, 40, random));
  const auto resident = attach(device, *memory);
  const Traces cues = mixed_cues(4, 40, random);
  const RetrieveOptions options{.beta = 3, .reproducible = true};
  CHECK(as_a_batch(*memory, cues, options) == one_by_one(*memory, cues, options));
}

// Small enough for Oclgrind, which checks every access.

TEST_CASE("tiny: a model") {
  Device device = open_device();
  MESSAGE("on ", device.name());
  RandomEngine engine({2, 3, 1, 4, 8, 4, 1, 8, 4, 1, 8, 2, 12});
  const std::uint32_t wanted = engine.fingerprint();
  const auto resident = attach(device, *engine);
  CHECK(engine.fingerprint() == wanted);
}

TEST_CASE("tiny: a batch") {
  Device device = open_device();
  Random random(5);
  const auto test = [&](Storage storage, const RetrieveOptions& options) {
    Filled memory(random_traces(19, 5, random), storage);
    const auto resident = attach(device, *memory);
    check_batch(*memory, mixed_cues(4, 5, random), options);
  };
  test(Storage::f32, {.beta = 2, .steps = 2});
  test(Storage::f16, {.beta = 2, .steps = 1, .similarity = Similarity::cosine});
  test(Storage::i8, gcm({3, 1.5F, 1}));
  check_rem(device, Storage::i8, random);
}

}  // namespace ecphor::tests
