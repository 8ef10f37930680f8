// The int8 path gives the same bits everywhere. The checksums here are what "the same" means across
// machines and releases: only a new model or a new format version may change one.
#include "ecphor/xtensor.hpp"
#include "support/models.hpp"

namespace ecphor::tests {
namespace {

std::uint32_t fingerprint_everywhere(const Bytes& model, std::uint32_t checksum = 0) {
  Random random(1);
  Running plain(model, Isa::at(0));
  const std::size_t size = plain.blank().size();
  for (const Pixels& image : {random_bytes(size, random), Pixels(size, 255)}) {
    const std::array wanted{plain.fingerprint(image)};
    for (std::size_t index = 1; index < Isa::count(); ++index) {
      CAPTURE(std::string(Isa::at(index).name()));
      CHECK(Running(model, Isa::at(index)).fingerprint(image) == wanted[0]);
    }
    checksum = crc32(std::as_bytes(std::span(wanted)), checksum);
  }
  return checksum;
}

/// Every cell's token, confidence and surprise, after those in `all`.
std::vector<float> noted(Running& engine, std::vector<float> all = {}) {
  for (const Token token : engine->tokens()) all.push_back(token);
  for (const float nats : engine->confidence()) all.push_back(nats);
  for (const float bits : engine->surprise()) all.push_back(bits);
  return all;
}

/// Those after each of the first steps.
std::vector<float> beliefs(Running& engine, const Pixels& image, Attention attention) {
  const std::size_t keep = std::min<std::size_t>(engine.shape().cells(), 12);
  must(engine->begin(engine.view(image), {.attention = attention, .keep = keep}));
  std::vector<float> all;
  for (bool over = false; !over;) {
    over = must(engine->attend());
    all = noted(engine, std::move(all));
  }
  return all;
}

}  // namespace

TEST_CASE("awkward sizes give the same bits everywhere") {
  std::uint32_t checksum = 0;
  for (const Shape& shape : awkward_shapes)
    checksum = fingerprint_everywhere(random_model(shape, 1), checksum);
  CHECK(checksum == 1094555208U);
}

TEST_CASE("extreme weights and activations give the same bits everywhere") {
  std::uint32_t checksum = fingerprint_everywhere(
      random_model({1, 2, 3, 1024, 8, 4, 1, 4, 256, 1, 512, 1, 2048}, 2, true));
  for (const Shape& shape : awkward_shapes)
    checksum = fingerprint_everywhere(random_model(shape, 2, true), checksum);
  CHECK(checksum == 192502239U);
}

TEST_CASE("digits gives the same bits everywhere") {
  CHECK(fingerprint_everywhere(digits_model()) == 473731610U);
}

TEST_CASE("what an engine did before does not show in its results") {
  Random random(2);
  Running used(random_model(awkward_shapes[1], 3));
  const Pixels image = random_bytes(used.blank().size(), random);
  const Trace trace = used.memorize(image);
  used.fingerprint(random_bytes(image.size(), random));
  CHECK(used.recall(trace) == Running(random_model(awkward_shapes[1], 3)).recall(trace));
  CHECK(used.memorize(image) == trace);
}

TEST_CASE("a cache changes no step of attention") {
  std::vector<Bytes> models{digits_model()};
  for (const Shape& shape : awkward_shapes) {
    for (const bool extreme : {false, true}) models.push_back(random_model(shape, 4, extreme));
  }
  Random random(3);
  for (const Bytes& model : models) {
    for (const Isa isa : every_isa()) {
      CAPTURE(std::string(isa.name()));
      Running plain(model, isa);
      Running cached(model, isa);
      const std::size_t size = Engine::cache_bytes(plain.shape(), isa);
      if (size == 0) continue;
      Bytes cache(size);
      CHECK(cached->use_cache({cache.data(), size - 1}) == Status::buffer_too_small);
      must(cached->use_cache(cache));
      for (const Attention attention : {Attention::surprise, Attention::additive}) {
        const Pixels image = random_bytes(plain.blank().size(), random);
        const auto wanted = beliefs(plain, image, attention);
        CHECK(beliefs(cached, image, attention) == wanted);

        // All at once, the last step leaves the same beliefs.
        const MemorizeOptions options{.attention = attention, .keep = plain.shape().cells() / 16};
        cached.memorize(image, options);
        must(plain->begin(plain.view(image), options));
        while (!must(plain->attend())) continue;
        CHECK(noted(cached) == noted(plain));
      }
    }
  }
}

TEST_CASE("an instruction set is found by its name") {
  CHECK(Isa().name() == Isa::at(Isa::count() - 1).name());
  for (const Isa isa : every_isa()) {
    CHECK(&must(Isa::named(isa.name())).network() == &isa.network());
  }
  CHECK(Isa::named("abacus").status() == Status::isa_unavailable);
}

}  // namespace ecphor::tests
