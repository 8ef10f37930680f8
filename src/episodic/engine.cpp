#include "ecphor/engine.hpp"

#include <algorithm>

#include "episodic/networks.hpp"

namespace ecphor {
namespace {

bool is_grid(const Shape& shape, const auto& view) {
  return view.shape()[0] == shape.grid_height && view.shape()[1] == shape.grid_width;
}

Status copy_tokens(const Shape& shape, View<const Token, 2> grid, std::size_t bound, Token* to) {
  if (!is_grid(shape, grid)) return Status::wrong_shape;
  for (std::size_t y = 0; y < shape.grid_height; ++y) {
    for (std::size_t x = 0; x < shape.grid_width; ++x) {
      if (static_cast<std::size_t>(grid[y][x]) >= bound) return Status::out_of_range;
    }
  }
  for (std::size_t y = 0; y < shape.grid_height; ++y) {
    for (std::size_t x = 0; x < shape.grid_width; ++x) *to++ = grid[y][x];
  }
  return Status::ok;
}

}  // namespace

std::size_t Engine::arena_bytes(const Shape& shape) {
  Arena counter;
  static_cast<void>(Activations(counter, shape));
  return static_cast<std::size_t>(counter.peak());
}

Engine::Engine(const Model& model, std::span<std::byte> arena, Isa isa)
    : model_(model), arena_(arena), isa_(isa) {
  std::ranges::fill(arena, std::byte{});
  Arena carver(arena);
  cells_ = Activations(carver, model.shape()).cells;
}

Result<Engine> Engine::open(const Model& model, std::span<std::byte> arena, Isa isa) {
  const std::size_t needed = arena_bytes(model.shape());
  if (const Status status = Arena::check(arena, needed); status != Status::ok) return status;
  return Engine(model, arena.first(needed), isa);
}

Result<Engine> Engine::open(std::span<const std::byte> model, std::span<std::byte> arena, Isa isa) {
  const auto opened = Model::open(model);
  if (!opened) return opened.status();
  return open(*opened, arena, isa);
}

Status Engine::encode(Image image, View<Token, 2> codes) {
  const Shape& shape = model_.shape();
  if (image.shape() != shape.image() || !is_grid(shape, codes)) return Status::wrong_shape;
  episode_.reset();
  CpuOperators ops(model_, isa_, Arena(arena_));
  run_encoder(ops, image, cells_.truth);
  const Token* code = cells_.truth;
  for (std::size_t y = 0; y < shape.grid_height; ++y) {
    for (std::size_t x = 0; x < shape.grid_width; ++x) codes[y][x] = *code++;
  }
  return Status::ok;
}

Status Engine::predict(View<const Token, 2> tokens, View<std::int16_t, 3> logits) {
  const Shape& shape = model_.shape();
  if (!is_grid(shape, logits) || logits.shape()[2] != shape.codes) return Status::wrong_shape;
  const Status status = copy_tokens(shape, tokens, shape.codes + 1, cells_.tokens);
  if (status != Status::ok) return status;
  episode_.reset();

  CpuOperators ops(model_, isa_, Arena(arena_));
  run_transformer(ops, cells_.tokens, [&](CellRange cells, Local<std::int16_t> block) {
    for (std::size_t i = 0; i < cells.count && cells.first + i < shape.cells(); ++i) {
      const std::size_t cell = cells.first + i;
      const auto row = logits[cell / shape.grid_width][cell % shape.grid_width];
      for (std::size_t code = 0; code < row.size(); ++code) {
        row[code] = block.first[code * block_positions + i];
      }
    }
  });
  return Status::ok;
}

Status Engine::decode(View<const Token, 2> codes, MutableImage picture) {
  const Shape& shape = model_.shape();
  if (picture.shape() != shape.image()) return Status::wrong_shape;
  const Status status = copy_tokens(shape, codes, shape.codes, cells_.tokens);
  if (status != Status::ok) return status;
  episode_.reset();

  CpuOperators ops(model_, isa_, Arena(arena_));
  run_decoder(ops, cells_.tokens, picture);
  return Status::ok;
}

}  // namespace ecphor
