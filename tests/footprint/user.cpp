// A small program on the library's templates. It is compiled at -O0, where nothing that allocates
// can be optimised away, and symbols.sh then reads what it needs.
#include "ecphor/ecphor.hpp"

namespace {

ecphor::Memory<16, 4> memory;
xt::xtensor_fixed<float, xt::xshape<4>> state;
xt::xtensor_fixed<float, xt::xshape<2, 4>> batch;
xt::xtensor_fixed<std::uint8_t, xt::xshape<28, 56>> picture;
std::array<std::byte, 26> trace;
std::array<float, 4> raw;

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the compiler must not drop it
float use_ecphor(std::span<const std::byte> model, std::span<std::byte> arena) {
  float total = 0;
  if (!memory.store(ecphor::borrow(raw.data(), 4), 1) || !memory.store(xt::row(batch, 1), 0))
    return 0;
  total += memory.retrieve(state, state, {.beta = 12})->support;
  const auto count = [&](std::size_t, const auto& hit) { total += hit->support; };
  if (memory.retrieve_each(batch, batch, ecphor::minerva2(), count) != ecphor::Status::ok) return 0;

  auto engine = ecphor::Engine::open(model, arena);
  total += engine->memorize(picture, trace, {.keep = 20})->surprise;
  total += engine->confidence()(1, 2) + engine->surprise()(1, 2) +
           static_cast<float>(engine->tokens()(0, 0));
  return engine->recall(trace, picture) == ecphor::Status::ok ? total : 0;
}
