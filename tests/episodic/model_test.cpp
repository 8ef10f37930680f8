#include <cstring>

#include "support/models.hpp"

namespace ecphor::tests {
namespace {

/// A model with its header changed and its checksum mended.
template <class Change>
Bytes forged(Bytes model, Change change) {
  model_format::Header header{};
  std::memcpy(&header, model.data(), sizeof header);
  change(header);
  std::memcpy(model.data(), &header, sizeof header);
  Envelope::seal(model, header.envelope.format);
  return model;
}

}  // namespace

TEST_CASE("the checksum is zlib's CRC-32") {
  const auto digits = std::as_bytes(std::span("123456789", 9));
  CHECK(crc32(digits) == 0xcbf43926U);
  CHECK(crc32(digits.subspan(2), crc32(digits.first(2))) == 0xcbf43926U);
}

TEST_CASE("digits is at most 400 KB and runs in 48 KiB, but not in one byte less than it asks") {
  const Model model = must(Model::open(digits_model()));
  CHECK(model.bytes().size() <= 400'000);
  CHECK(model.bytes().data() == digits_model().data());
  const std::size_t needed = Engine::arena_bytes(model.shape());
  CHECK(needed <= 48 * 1024);

  Bytes arena(needed + 1);
  for (const Isa isa : every_isa()) {
    CHECK(Engine::open(model, std::span(arena).first(needed), isa).status() == Status::ok);
    CHECK(Engine::open(model, std::span(arena).first(needed - 1), isa).status() ==
          Status::buffer_too_small);
  }
  CHECK(Engine::open(model, std::span(arena).subspan(1)).status() == Status::misaligned);
}

TEST_CASE("a model that is cut, damaged, misplaced or of another kind is refused by name") {
  const Bytes model = random_model(awkward_shapes[1], 1);
  for (const std::size_t size :
       {std::size_t{0}, std::size_t{3}, std::size_t{15}, std::size_t{80}, model.size() - 1}) {
    CHECK(Model::open(std::span(model).first(size)).status() == Status::truncated);
  }
  Bytes changed = model;
  changed[changed.size() / 2] ^= std::byte{4};
  CHECK(Model::open(changed).status() == Status::bad_checksum);

  Bytes odd = model;
  odd.insert(odd.begin(), std::byte{});
  CHECK(Model::open(std::span(odd).subspan(1)).status() == Status::misaligned);
  CHECK(Model::open(odd).status() == Status::wrong_format);
  CHECK(Model::open(forged(model, [](auto& header) {
          ++header.envelope.format.version;
        })).status() == Status::newer_version);

  Bytes in_flash = model;
  in_flash.resize(model.size() + 100, std::byte{0xff});
  CHECK(must(Model::open(in_flash)).bytes().size() == model.size());
}

TEST_CASE("sizes that overflow, or that disagree with the file, are refused") {
  const Bytes model = random_model(awkward_shapes[0], 1);
  const auto status = [&](auto change) {
    return Model::open(forged(model, [&](auto& header) { change(header.shape); })).status();
  };
  CHECK(status([](Shape& shape) { shape.grid_height = shape.grid_width = 1U << 16U; }) ==
        Status::too_large);
  CHECK(status([](Shape& shape) { shape.fine_channels = 1U << 28U; }) == Status::too_large);
  CHECK(status([](Shape& shape) { shape = {64, 64, 3, 4, 4, 4, 0, 4, 4, 64, 512, 1, 16384}; }) ==
        Status::too_large);
  CHECK(status([](Shape& shape) { shape.heads = 0; }) == Status::malformed);
  CHECK(status([](Shape& shape) { shape.hidden = 6; }) == Status::malformed);
  CHECK(status([](Shape& shape) { shape.layers = 2; }) == Status::malformed);
}

TEST_CASE("optional sections are found by their tag, and others are passed over") {
  Bytes model = random_model(awkward_shapes[0], 1);
  for (const model_format::Section section :
       {model_format::Section{{'o', 'n', 'e'}, 17}, {{'t', 'w', 'o'}, 3}}) {
    std::ranges::copy(std::as_bytes(std::span(&section, 1)), back_inserter(model));
    model.insert(model.end(), round_up(section.bytes, 16), static_cast<std::byte>(section.bytes));
  }
  const Bytes whole = forged(model, [](auto& header) { header.sections = 2; });
  const Model opened = must(Model::open(whole));
  CHECK(std::ranges::equal(opened.section("two"), Trace(3, std::byte{3})));
  CHECK(opened.section("on").empty());
  CHECK(Model::open(forged(model, [](auto& header) { header.sections = 3; })).status() ==
        Status::malformed);
}

TEST_CASE("whatever opens also runs, with the same bits on every instruction set") {
  const Bytes model = random_model({2, 3, 1, 4, 4, 4, 1, 4, 4, 1, 4, 1, 4}, 2);
  Random random(3);
  const Pixels image = random_bytes(96, random);
  int opened = 0;
  for (std::size_t at = sizeof(Envelope); at < model.size(); ++at) {
    Bytes changed = model;
    changed[at] ^= static_cast<std::byte>(1 + random.below(255));
    Envelope::seal(changed, model_format::format);
    const auto forgery = Model::open(changed);
    if (!forgery || forgery->shape().image() != std::array<std::size_t, 3>{8, 12, 1}) continue;
    ++opened;
    const std::uint32_t wanted = Running(changed, Isa::at(0)).fingerprint(image);
    for (const Isa isa : every_isa()) REQUIRE(Running(changed, isa).fingerprint(image) == wanted);
  }
  CHECK(opened > 100);
}

}  // namespace ecphor::tests
