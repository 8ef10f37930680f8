// From a trace to an image: the transformer fills in what attention left out.
#include <algorithm>

#include "ecphor/engine.hpp"
#include "episodic/choose.hpp"
#include "episodic/grids.hpp"
#include "episodic/networks.hpp"
#include "kernels/odds.hpp"
#include "scalar/lanes.hpp"

namespace ecphor {
namespace {

/// Draws a code by its probability. A cell's logits lie `block_positions` apart.
Token draw(const std::int16_t* logits, std::size_t codes, std::int32_t largest, Random& random) {
  const auto odds = [&](std::size_t code) {
    return static_cast<std::uint32_t>(
        kernels::odds<kernels::ScalarLanes>(logits[code * block_positions], largest));
  };
  std::uint32_t total = 0;
  for (std::size_t code = 0; code < codes; ++code) total += odds(code);
  std::size_t code = 0;
  for (std::uint32_t left = random.below(total); left >= odds(code); ++code) left -= odds(code);
  return static_cast<Token>(code);
}

/// Gives every hidden cell a code, an equal share of them in each pass.
Status guess_codes(Networks& ops, const Engine::Cells& cells, std::size_t hidden_cells,
                   const RecallOptions& options) {
  const Shape& shape = ops.shape();
  const std::span tokens(cells.tokens, shape.cells());
  const auto hidden = static_cast<Token>(shape.codes);
  const bool sampled = options.completion == Completion::sampled;
  Random random(options.seed);

  std::size_t passes =
      options.completion == Completion::greedy ? 1 : std::min(options.passes, hidden_cells);
  for (; passes > 0; --passes) {
    const Status status = ops.run_transformer(cells.tokens, [&](CellRange range, auto logits) {
      ops.judge(logits.from(0), range);
      const std::size_t end = std::min(range.first + range.count, tokens.size());
      for (std::size_t cell = range.first; sampled && cell < end; ++cell) {
        if (tokens[cell] != hidden) continue;
        cells.best[cell] =
            draw(logits.first + (cell - range.first), shape.codes, cells.confidence[cell], random);
      }
    });
    if (status != Status::ok) return status;
    if (passes == 1) break;
    for (std::size_t share = hidden_cells / passes; share > 0; --share, --hidden_cells) {
      const std::size_t cell = sampled ? random_hidden(tokens, hidden, hidden_cells, random)
                                       : lowest_hidden(tokens, hidden, [&](std::size_t each) {
                                           return -cells.confidence[each];
                                         });
      tokens[cell] = cells.best[cell];
    }
  }
  for (std::size_t cell = 0; cell < tokens.size(); ++cell) {
    if (tokens[cell] == hidden) tokens[cell] = cells.best[cell];
  }
  return Status::ok;
}

}  // namespace

Status Engine::fill_in(std::span<const std::byte> trace, const RecallOptions& options) {
  const Shape& shape = model_.shape();
  if (options.completion > Completion::sampled || options.passes == 0) return Status::bad_option;
  const std::span tokens(cells_.tokens, shape.cells());
  if (const auto read = unpack_trace(shape, trace, tokens); !read) return read.status();
  episode_.reset();

  Networks ops(model_, isa_, Arena(arena_), helper_);
  HiddenFirst order(tokens, static_cast<Token>(shape.codes));
  if (order.count() == 0) return Status::ok;
  if (options.completion != Completion::blend)
    return guess_codes(ops, cells_, order.count(), options);

  ops.prefer(order);
  const Status status = ops.run_transformer(cells_.tokens, [&](CellRange range, auto logits) {
    ops.judge(logits.from(0), range);
    ops.blend(logits, range);
  });
  order.each_trade([&](std::size_t front, std::size_t back) { ops.copy_latent(front, back); });
  return status;
}

Status Engine::recall(std::span<const std::byte> trace, MutableImage picture,
                      const RecallOptions& options) {
  if (picture.shape() != model_.shape().image()) return Status::wrong_shape;
  if (const Status status = fill_in(trace, options); status != Status::ok) return status;
  Networks ops(model_, isa_, Arena(arena_), helper_);
  return ops.run_decoder(cells_.tokens, picture);
}

Status Engine::complete(std::span<const std::byte> trace, View<std::int8_t, 3> latents,
                        const RecallOptions& options) {
  if (latents.shape() != model_.shape().latents()) return Status::wrong_shape;
  if (const Status status = fill_in(trace, options); status != Status::ok) return status;
  Networks ops(model_, isa_, Arena(arena_), helper_);
  ops.look_up(cells_.tokens);
  ops.store_latents(latents);
  return Status::ok;
}

Status Engine::complete_codes(std::span<const std::byte> trace, View<Token, 2> codes) {
  if (!is_grid(model_.shape(), codes)) return Status::wrong_shape;
  const Status status = fill_in(trace, {.completion = Completion::greedy});
  if (status == Status::ok) write_grid(cells_.tokens, codes);
  return status;
}

}  // namespace ecphor
