// The least program that recalls an episode: first-recall MODEL TRACE PIXELS.
#include <cstdio>
#include <cstdlib>

#include "ecphor/engine.hpp"

namespace {

/// It lasts as long as the program.
std::span<std::byte> take(std::size_t bytes) {
  void* const block = std::aligned_alloc(64, ecphor::round_up(bytes + 1, 64));
  if (block == nullptr) std::abort();
  return {static_cast<std::byte*>(block), bytes};
}

/// Empty if the file cannot be read.
std::span<std::byte> read_all(const char* path) {
  std::FILE* const file = std::fopen(path, "rb");
  if (file == nullptr) return {};
  const long size = std::fseek(file, 0, SEEK_END) == 0 ? std::ftell(file) : 0;
  const auto bytes = take(size < 0 ? 0 : static_cast<std::size_t>(size));
  const std::size_t count =
      std::fseek(file, 0, SEEK_SET) == 0 ? std::fread(bytes.data(), 1, bytes.size(), file) : 0;
  std::fclose(file);
  return bytes.first(count);
}

}  // namespace

int main(int count, char** arguments) {
  using namespace ecphor;
  if (count != 4) return 2;
  const auto model = Model::open(read_all(arguments[1]));
  if (!model) return 1;
  auto engine = Engine::open(*model, take(Engine::arena_bytes(model->shape())));
  const auto [height, width, colours] = model->shape().image();
  const auto pixels = take(height * width * colours);
  const MutableImage picture(reinterpret_cast<std::uint8_t*>(pixels.data()),
                             {height, width, colours});
  if (!engine || engine->recall(read_all(arguments[2]), picture) != Status::ok) return 1;

  std::FILE* const out = std::fopen(arguments[3], "wb");
  if (out == nullptr) return 1;
  const bool whole = std::fwrite(pixels.data(), 1, pixels.size(), out) == pixels.size();
  return std::fclose(out) == 0 && whole ? 0 : 1;
}
