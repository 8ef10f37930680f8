// Stands in for a camera: two digits of seven segments each.
#pragma once

#include <array>
#include <cstdint>

#include "ecphor/xtensor.hpp"

using Picture = xt::xtensor_fixed<std::uint8_t, xt::xshape<28, 56>>;

inline void draw(int numeral, Picture& picture) {
  struct Box {
    std::uint8_t top, bottom, left, right;
  };
  static constexpr std::array<Box, 7> segments{{{4, 7, 8, 20},
                                                {4, 15, 17, 20},
                                                {13, 24, 17, 20},
                                                {21, 24, 8, 20},
                                                {13, 24, 8, 11},
                                                {4, 15, 8, 11},
                                                {13, 16, 8, 20}}};
  static constexpr std::array<std::uint8_t, 10> lit{0x3f, 0x06, 0x5b, 0x4f, 0x66,
                                                    0x6d, 0x7d, 0x07, 0x7f, 0x6f};

  picture.fill(0);
  for (const int place : {0, 1}) {
    const auto digit = static_cast<std::size_t>(place == 0 ? numeral / 10 : numeral % 10);
    for (std::size_t each = 0; each < segments.size(); ++each) {
      if ((lit[digit] >> each & 1U) == 0) continue;
      const auto [top, bottom, left, right] = segments[each];
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) picture(y, 28 * place + x) = 255;
      }
    }
  }
}
