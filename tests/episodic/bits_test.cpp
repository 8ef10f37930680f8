// The int8 path gives the same bits everywhere. The checksums here are what "the same" means across
// machines and releases: only a new model or a new format version may change one.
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

TEST_CASE("an instruction set is found by its name") {
  CHECK(Isa().name() == Isa::at(Isa::count() - 1).name());
  for (const Isa isa : every_isa()) {
    CHECK(&must(Isa::named(isa.name())).network() == &isa.network());
  }
  CHECK(Isa::named("abacus").status() == Status::isa_unavailable);
}

}  // namespace ecphor::tests
