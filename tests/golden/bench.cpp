#include "golden/bench.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <string_view>

namespace ecphor::golden {

Model Bench::shipped(const char* name) {
  if (rig_.find_model) return *Model::open(rig_.find_model(name));
  std::array<char, sizeof ECPHOR_MODELS + 16> path{};
  auto* end = path.data();
  for (const std::string_view part : std::array<const char*, 4>{ECPHOR_MODELS, "/", name, ".ecm"}) {
    end = std::ranges::copy(part, end).out;
  }
  const int file = ::open(path.data(), O_RDONLY);
  Envelope envelope{};
  if (::read(file, &envelope, sizeof envelope) != sizeof envelope) std::abort();
  const auto bytes = take<std::byte>(envelope.bytes);
  auto* const rest = std::ranges::copy(std::as_bytes(std::span(&envelope, 1)), bytes.data()).out;
  if (::read(file, rest, bytes.size() - sizeof envelope) <= 0) std::abort();
  ::close(file);
  return *Model::open(bytes);
}

Model Bench::draw(const RandomModel& model) {
  const auto file = take<std::byte>(model.bytes());
  briefly([&] { model.write(file, take<std::byte>(Engine::arena_bytes(model.shape))); });
  return *Model::open(file);
}

Engine Bench::engine(const Model& model) {
  auto opened = *Engine::open(model, take<std::byte>(Engine::arena_bytes(model.shape())), rig_.isa);
  if (rig_.prepare_engine) rig_.prepare_engine(opened);
  return opened;
}

MemoryRef Bench::memory(const MemoryShape& shape) {
  const auto buffer = take<std::byte>(static_cast<std::size_t>(memory_bytes(shape)));
  auto created = *MemoryRef::create(shape, buffer, rig_.isa);
  if (rig_.prepare_memory) rig_.prepare_memory(created);
  return created;
}

Image Bench::image(const Shape& shape, Random& random, bool smooth) {
  const auto [height, width, colours] = shape.image();
  const auto pixels = take<std::uint8_t>(height * width * colours);
  const std::size_t across = smooth ? random.below(16) : 0;
  const std::size_t down = smooth ? random.below(16) : 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::size_t place = i / colours;
    const std::size_t slope = place % width * across + place / width * down + i % colours * 70;
    pixels[i] = static_cast<std::uint8_t>(smooth ? slope + random.below(8) : random.below(256));
  }
  return {pixels.data(), shape.image()};
}

}  // namespace ecphor::golden
