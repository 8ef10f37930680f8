// Stands in for a camera that is driven along a painted wall. It writes RGB frames of 160 x 120,
// one for each place.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ecphor/random.hpp>
#include <vector>

namespace {

constexpr int width = 160;
constexpr int height = 120;
constexpr int places = 200;
constexpr int pace = 6;  // pixels
constexpr int length = places * pace + 2 * width;

using Colour = std::array<int, 3>;

int below(ecphor::Random& random, int bound) {
  return static_cast<int>(random.below(static_cast<unsigned>(bound)));
}

std::vector<Colour> paint_wall() {
  std::vector wall(std::size_t{height} * length, Colour{128, 128, 128});
  ecphor::Random random(1);
  for (int patch = 0; patch < length / 2; ++patch) {
    const Colour colour{below(random, 256), below(random, 256), below(random, 256)};
    const int size = 12 + below(random, 40);
    const int left = below(random, length - size);
    const int top = below(random, height + size) - size;
    for (int y = std::max(top, 0); y < std::min(top + size, height); ++y) {
      std::fill_n(wall.begin() + y * length + left, size, colour);
    }
  }
  return wall;
}

}  // namespace

int main(int argc, char** argv) {
  const int from = argc == 4 ? std::atoi(argv[1]) : -1;
  const int to = argc == 4 ? std::atoi(argv[2]) : -1;
  if (from < 0 || to > places) {
    std::fprintf(stderr, "usage: camera FROM TO LIGHT  (places up to %d; percent)\n", places);
    return 2;
  }
  const int light = std::clamp(std::atoi(argv[3]), 0, 1000);
  const auto wall = paint_wall();
  ecphor::Random noise(static_cast<unsigned>(light));
  for (int place = from; place < to; ++place) {
    const int left = place * pace + below(noise, pace);
    for (int pixel = 0; pixel < width * height; ++pixel) {
      for (const int value : wall.begin()[pixel / width * length + left + pixel % width]) {
        std::putchar(std::clamp(value * light / 100 + below(noise, 21) - 10, 0, 255));
      }
    }
  }
}
