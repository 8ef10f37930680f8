#include <cstring>

#include "ecphor/ecphor.hpp"
#include "support/memories.hpp"

namespace ecphor::tests {
namespace {

Bytes image_of(const MemoryRef& memory) {
  Bytes image(memory.image_bytes());
  CHECK(must(memory.save(image)) == image.size());
  return image;
}

}  // namespace

TEST_CASE("a memory takes xtensor arrays, adaptors and views with any strides") {
  Memory<4, 3> memory;
  const xt::xtensor_fixed<float, xt::xshape<3, 3>> grid{{1, 2, 3}, {40, 50, 60}, {7, 8, 9}};
  const std::array<float, 3> raw{-5, -6, -7};
  CHECK(must(memory.store(xt::row(grid, 1))) == 0);
  CHECK(must(memory.store(xt::col(grid, 2))) == 1);
  CHECK(must(memory.store(borrow(raw.data(), 3))) == 2);
  CHECK(memory.store(grid).status() == Status::wrong_shape);

  xt::xtensor_fixed<float, xt::xshape<3, 2>> states = xt::zeros<float>({3, 2});
  CHECK(must(memory.retrieve(std::array{4.0F, 55.0F, 9.0F}, xt::col(states, 1))).nearest == 1);
  CHECK(states == xt::xtensor<float, 2>{{0, 3}, {0, 60}, {0, 9}});
}

TEST_CASE("a memory's buffer has an exact size and must be aligned") {
  for (const MemoryShape shape :
       {MemoryShape{1, 1}, {17, 61, Storage::f16, 3}, {300, 5, Storage::i8}}) {
    Bytes buffer(memory_bytes(shape) + 4);
    const std::span all(buffer);
    CHECK(MemoryRef::create(shape, all.first(all.size() - 4)).status() == Status::ok);
    CHECK(MemoryRef::create(shape, all.first(all.size() - 5)).status() == Status::buffer_too_small);
    CHECK(MemoryRef::create(shape, all.subspan(4)).status() == Status::misaligned);
  }
  CHECK(MemoryRef::create({0, 3}, {}).status() == Status::bad_option);
  CHECK(MemoryRef::create({SIZE_MAX / 2, 3}, {}).status() == Status::too_large);
}

TEST_CASE("a full memory refuses, and a bad trace changes nothing") {
  Memory<2, 2> memory;
  must(memory.store(Floats{1, 2}, 7));
  const Bytes before = image_of(memory);
  CHECK(memory.store(Floats{1, NAN}).status() == Status::not_finite);
  CHECK(memory.overwrite(0, Floats{3, INFINITY}) == Status::not_finite);
  CHECK(memory.store(Floats{1, 1e13F}).status() == Status::out_of_range);
  CHECK(memory.store(Floats{1, 2, 3}).status() == Status::wrong_shape);
  CHECK(memory.store(Floats{1, 2}, 0, {.strength = 0}).status() == Status::bad_option);
  CHECK(memory.overwrite(1, Floats{3, 4}) == Status::no_such_id);
  CHECK(image_of(memory) == before);

  must(memory.store(Floats{3, 4}));
  CHECK(memory.store(Floats{5, 6}).status() == Status::full);
  CHECK(must(memory.label(0)) == 7);
}

TEST_CASE("a forgotten trace plays no part, leaves no bytes, and frees its id") {
  Filled memory({{1, 0}, {123.456F, 0}, {3, 0}});
  must(memory->forget(1));
  CHECK(memory->forget(1) == Status::no_such_id);
  CHECK(memory->size() == 2);
  CHECK(memory.ask({123, 0}).hit.nearest == 2);
  CHECK(memory.ask({123, 0}, {.beta = 0}).state == Floats{2, 0});

  const std::array secret{123.456F};
  CHECK(tools::as_text(image_of(*memory)).find(tools::as_text(secret)) == std::string::npos);
  CHECK(must(memory->store(Floats{9, 9})) == 1);
  must(memory->overwrite(0, Floats{-9, -9}));
  CHECK(memory.ask({-1, -8}).state == Floats{-9, -9});

  for (const Id id : {0U, 2U, 1U}) must(memory->forget(id));
  CHECK(memory.failure({0, 0}) == Status::empty);
  CHECK(must(memory->store(Floats{1, 1})) == 0);
}

TEST_CASE("each storage type keeps its stated tolerance, in any units") {
  Random random(1);
  for (const float units : {1e-12F, 1.0F, 1e11F}) {
    const Traces traces{noise(37, random, units), noise(37, random, units)};
    for (const auto& [storage, tolerance] :
         {std::pair(Storage::f32, 0.0), {Storage::f16, 0x1p-11}, {Storage::i8, 1 / 253.9}}) {
      Filled memory(traces, storage);
      Floats held(37);
      must(memory->read(1, held));
      CHECK(largest_gap(held, traces[1]) <= tolerance * units);
      CHECK(largest_gap(memory.ask(traces[1]).state, held) <= 1e-7 * units);
    }
  }
  CHECK(Filled({{3, -127, 0, 1}}, Storage::i8).ask({0, 0, 0, 0}).state == Floats{3, -127, 0, 1});
}

TEST_CASE("an image answers as its memory did, in place or loaded") {
  Random random(2);
  for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
    const Traces traces = random_traces(21, 7, random);
    Filled memory(traces, storage);
    must(memory->forget(4));
    const Floats wanted = memory.ask(traces[4], {.beta = 3}).state;
    const Bytes image = image_of(*memory);
    Floats state(7);

    Bytes workspace(workspace_bytes(must(MemoryRef::image_shape(image))));
    CHECK(MemoryRef::open(image, std::span(workspace).subspan(1)).status() ==
          Status::buffer_too_small);
    MemoryRef in_place = must(MemoryRef::open(image, workspace));
    must(in_place.retrieve(traces[4], state, {.beta = 3}));
    CHECK(state == wanted);
    CHECK(in_place.size() == 20);
    CHECK(in_place.store(traces[4]).status() == Status::read_only);
    CHECK(in_place.forget(0) == Status::read_only);

    Filled larger(random_traces(50, 7, random), storage);
    must(larger->load(image));
    CHECK(larger.ask(traces[4], {.beta = 3}).state == wanted);
    CHECK(must(larger->store(traces[4])) == 4);
    CHECK(Filled(random_traces(20, 7, random), storage)->load(image) == Status::full);
    CHECK(Filled(random_traces(21, 8, random), storage)->load(image) == Status::wrong_shape);
  }
}

TEST_CASE("an empty memory's image is an empty memory") {
  Memory<3, 2> memory;
  const Bytes image = image_of(memory);
  must(memory.store(Floats{1, 2}));
  must(memory.load(image));
  CHECK(memory.size() == 0);
  CHECK(must(memory.store(Floats{1, 2})) == 0);
}

TEST_CASE("a damaged image is refused, and a forged one that opens gives finite answers") {
  Random random(3);
  for (const Storage storage : {Storage::f32, Storage::f16, Storage::i8}) {
    const Bytes image = image_of(*Filled(random_traces(5, 3, random), storage));
    CHECK(MemoryRef::image_shape(std::span(image).first(image.size() - 1)).status() ==
          Status::truncated);
    for (std::size_t at = 0; at < image.size(); ++at) {
      Bytes changed = image;
      changed[at] ^= static_cast<std::byte>(1 + random.below(255));
      REQUIRE(MemoryRef::image_shape(changed).status() != Status::ok);

      Envelope::seal(changed, {{'E', 'C', 'P', 'A'}, 1});
      const auto shape = MemoryRef::image_shape(changed);
      if (!shape) continue;
      Bytes workspace(workspace_bytes(*shape));
      Floats state(shape->width, 0.5F);
      const auto hit =
          must(MemoryRef::open(changed, workspace)).retrieve(state, state, {.beta = 1});
      REQUIRE(std::ranges::all_of(state, [](float value) { return std::isfinite(value); }));
      REQUIRE((!hit || std::isfinite(hit->familiarity)));
    }
  }
}

}  // namespace ecphor::tests
