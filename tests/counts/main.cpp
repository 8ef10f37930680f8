// The work whose instructions plugin.cpp counts. Each piece is announced with the units that its
// count is divided by.
#include <array>

#include "counts/episodes.hpp"
#include "golden/print.hpp"

extern "C" {
[[gnu::noipa]] void start_counting() {}
[[gnu::noipa]] void stop_counting() {}
}

namespace ecphor::golden {
namespace {

alignas(Arena::step) std::array<std::byte, Rig::room_bytes> room;

void count(const char* name, std::uint64_t units, FunctionRef<void()> work) {
  print("work ", name, " ", units, "\n");
  start_counting();
  work();
  stop_counting();
}

/// Those that the networks call for. Padding, and the zeros of a transposed convolution, are left
/// out.
std::uint64_t multiply_adds_in_recall(const Shape& shape) {
  std::uint64_t each_cell = 2 * shape.cells() * shape.width * shape.layers;  // attention
  for (auto role = static_cast<std::uint8_t>(Role::query); Role{role} < Role::decoder_pixels;
       ++role) {
    const auto [count, rows, depth] = matrix_shape(shape, Role{role});
    each_cell += std::uint64_t{count} * rows * depth;
  }
  each_cell += std::uint64_t{64} * shape.colours * shape.fine_channels;  // 16 pixels of 4 taps
  return each_cell * shape.cells();
}

void recall(Bench& bench) {
  Random random(1);
  Engine engine = bench.engine(bench.shipped("digits"));
  const Shape& shape = engine.model().shape();
  const auto trace = bench.take<std::byte>(max_trace_bytes(shape));
  const auto pixels = bench.take<std::uint8_t>(shape.cells() * 16 * shape.colours);
  must(engine.memorize(bench.image(shape, random, true), trace, {.attention = Attention::glance})
           .status());
  count("recall", multiply_adds_in_recall(shape), [&] {
    must(engine.recall(trace, {pixels.data(), shape.image()}));
  });
}

/// A robot's loop, on the store that the host has left, if it has.
void remember(Bench& bench) {
  Episodes episodes(bench);
  if (!episodes.load(ECPHOR_BUILD "/from-host.flash")) return;
  Store store = episodes.open();
  if (store.size() != Episodes::from_host) std::abort();
  Cue cue = episodes.cue();
  const Image frame = episodes.frame(Episodes::from_host);
  RememberOptions options = Episodes::by_glance;
  options.tag = Episodes::board_tag;
  count("remember", 1'000'000, [&] {
    must(cue.see(frame));
    must(store.search(cue).status());
    must(store.remember(cue, options).status());
  });
  if (!episodes.save(ECPHOR_BUILD "/from-board.flash")) std::abort();
}

}  // namespace
}  // namespace ecphor::golden

int main() {
  using namespace ecphor::golden;
  Bench bench({room});
  bench.briefly([&] { recall(bench); });
  remember(bench);
}
