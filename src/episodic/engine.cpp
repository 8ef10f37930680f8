#include "ecphor/engine.hpp"

#include <algorithm>

#include "episodic/grids.hpp"
#include "episodic/networks.hpp"

namespace ecphor {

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

Status Engine::see(Image image) {
  if (image.shape() != model_.shape().image()) return Status::wrong_shape;
  episode_.reset();
  Networks ops(model_, isa_, Arena(arena_), helper_);
  return ops.run_encoder(image, cells_.truth);
}

Status Engine::encode(Image image, View<Token, 2> codes) {
  const Status status = is_grid(model_.shape(), codes) ? see(image) : Status::wrong_shape;
  if (status == Status::ok) write_grid(cells_.truth, codes);
  return status;
}

Status Engine::predict(View<const Token, 2> tokens, View<std::int16_t, 3> logits) {
  const Shape& shape = model_.shape();
  if (!is_grid(shape, logits) || logits.shape()[2] != shape.codes) return Status::wrong_shape;
  const Status status = read_grid(shape, tokens, shape.codes + 1, cells_.tokens);
  if (status != Status::ok) return status;
  episode_.reset();

  Networks ops(model_, isa_, Arena(arena_), helper_);
  return ops.run_transformer(cells_.tokens, [&](CellRange cells, Local<std::int16_t> block) {
    for (std::size_t i = 0; i < cells.count && cells.first + i < shape.cells(); ++i) {
      const std::size_t cell = cells.first + i;
      const auto row = logits[cell / shape.grid_width][cell % shape.grid_width];
      for (std::size_t code = 0; code < row.size(); ++code) {
        row[code] = block.first[code * block_positions + i];
      }
    }
  });
}

Status Engine::decode(View<const Token, 2> codes, MutableImage picture) {
  const Shape& shape = model_.shape();
  if (picture.shape() != shape.image()) return Status::wrong_shape;
  const Status status = read_grid(shape, codes, shape.codes, cells_.tokens);
  if (status != Status::ok) return status;
  episode_.reset();

  Networks ops(model_, isa_, Arena(arena_), helper_);
  return ops.run_decoder(cells_.tokens, picture);
}

Status Engine::render(View<const std::int8_t, 3> latents, MutableImage picture) {
  const Shape& shape = model_.shape();
  if (picture.shape() != shape.image() || latents.shape() != shape.latents()) {
    return Status::wrong_shape;
  }
  episode_.reset();
  std::fill_n(cells_.tokens, shape.cells(), static_cast<Token>(shape.codes));
  Networks ops(model_, isa_, Arena(arena_), helper_);
  ops.load_latents(latents);
  return ops.run_decoder(cells_.tokens, picture);
}

Status Engine::summarize(View<const Token, 2> tokens, std::uint32_t layers,
                         View<std::int32_t, 3> sums) {
  const Shape& shape = model_.shape();
  const std::size_t down = sums.shape()[0];
  const std::size_t across = sums.shape()[1];
  if (down == 0 || across == 0 || sums.shape()[2] != shape.width) return Status::wrong_shape;
  if (layers > shape.layers) return Status::bad_option;
  const Status status = read_grid(shape, tokens, shape.codes + 1, cells_.tokens);
  if (status != Status::ok) return status;
  episode_.reset();

  Networks ops(model_, isa_, Arena(arena_), helper_);
  return ops.run_layers(cells_.tokens, layers, [&](CellRange cells, Local<Quad> states) {
    for (std::size_t region = 0; cells.first == 0 && region < down * across; ++region) {
      for (std::size_t i = 0; i < shape.width; ++i) sums[region / across][region % across][i] = 0;
    }
    for (std::size_t i = 0; i < cells.count && cells.first + i < shape.cells(); ++i) {
      // A cell belongs to the region that its centre is in.
      const std::size_t y = 2 * ((cells.first + i) / shape.grid_width) + 1;
      const std::size_t x = 2 * ((cells.first + i) % shape.grid_width) + 1;
      const auto region = sums[y * down / 2 / shape.grid_height][x * across / 2 / shape.grid_width];
      for (std::size_t channel = 0; channel < shape.width; ++channel) {
        region[channel] += channel_of(
            states.first[channel / 4 * block_positions + i] ^ ops.activation_flip(), channel);
      }
    }
  });
}

}  // namespace ecphor
