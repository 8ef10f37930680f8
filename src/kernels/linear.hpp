// Convolutions and projections: one product, with four ways to finish it.
#pragma once

#include <array>
#include <limits>

#include "kernels/multiply.hpp"

namespace ecphor::kernels {

template <class Isa>
struct LinearKernels {
  using M = Multiply<Isa>;
  using L = typename Isa::Lanes;
  using Four = typename M::Four;

  [[gnu::flatten]] static void requantize(const Product& product, Planes<Quad> output, Quad flip) {
    M::run(product, [=, scales = product.linear.scales](std::size_t row, std::size_t position,
                                                        const Four& sums) {
      const auto channel = [&](std::size_t i) { return scaled(sums[i], scales[row + i]); };
      L::store(M::quantize(flip, channel), output.first + row / 4 * output.stride + position);
    });
  }

  [[gnu::flatten]] static void requantize_onto(const Product& product, Planes<Quad> output) {
    M::run(product, [=, scales = product.linear.scales](std::size_t row, std::size_t position,
                                                        const Four& sums) {
      Quad* const quads = output.first + row / 4 * output.stride + position;
      const Four skip = M::split(L::load(quads) ^ L::splat(M::activation_flip));
      const auto channel = [&](std::size_t i) {
        return scaled(sums[i], scales[row + i]) + L::to_float(skip[i]);
      };
      L::store(M::quantize(M::activation_flip, channel), quads);
    });
  }

  [[gnu::flatten]] static void widen(const Product& product, Planes<std::int16_t> output,
                                     bool onto) {
    M::run(product, [=, scales = product.linear.scales](std::size_t row, std::size_t position,
                                                        const Four& sums) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        std::int16_t* const plane = output.first + (row + i) * output.stride + position;
        auto value = Math<L>::round(Math<L>::clamp(scaled(sums[i], scales[row + i]), 0x1p16F));
        if (onto) value = value + L::load(plane);
        L::store(value, plane);
      }
    });
  }

  [[gnu::flatten]] static void strongest_rows(const Product& product, Token* rows) {
    constexpr std::int32_t lowest = std::numeric_limits<std::int32_t>::min();
    std::array<std::int32_t, block_positions> largest;
    M::run(product, [&](std::size_t row, std::size_t position, const Four& sums) {
      auto most = row == 0 ? L::splat(lowest) : L::load(&largest[position]);
      auto where = row == 0 ? L::splat(0) : L::load(rows + position);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        where = L::select(most < sums[i], L::splat(static_cast<std::int32_t>(row + i)), where);
        most = L::max(most, sums[i]);
      }
      L::store(most, &largest[position]);
      L::store(where, rows + position);
    });
  }

 private:
  static typename L::Float scaled(typename L::Int sum, float scale) {
    return L::to_float(sum) * L::splat(scale);
  }
};

}  // namespace ecphor::kernels
