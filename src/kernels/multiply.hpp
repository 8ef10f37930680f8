// The one driver of the int8 tile, and the rounding of its sums to bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/math.hpp"
#include "kernels/tile.hpp"

namespace ecphor::kernels {

struct Operands {
  Slice whole;
  const std::int32_t* biases;  ///< They allow for Isa::offset.
  std::size_t rows;            ///< A multiple of 4.
  std::size_t positions;

  [[nodiscard]] Slice from(std::size_t row, std::size_t position) const {
    Slice slice = whole;
    slice.blocks.first += row / 4 * slice.blocks.group_stride;
    slice.input.first += position;
    return slice;
  }
};

template <class Isa>
struct Multiply {
  using L = typename Isa::Lanes;
  using Float = typename L::Float;
  using Int = typename L::Int;

  /// The sums of four consecutive rows, for one vector of positions.
  using Four = std::array<Int, 4>;

  static constexpr Quad every_sign_bit = static_cast<Quad>(0x80808080U);
  static constexpr Quad activation_flip = Isa::offset == 0 ? 0 : every_sign_bit;

  /// Calls `emit(row, position, four)` for every fourth row and every vector of positions. For
  /// each position the rows come in order.
  template <class Emit>
  static void run(const Operands& operands, Emit emit) {
    if constexpr (requires { Isa::tile_sums; }) {
      in_registers(operands, emit);
    } else {
      in_memory(operands, emit);
    }
  }

  template <class Emit>
  static void run(const Product& product, Emit emit) {
    const Linear& linear = product.linear;
    run(Operands{.whole = {.blocks = {linear.weights, 4 * linear.depth, 16},
                           .input = product.input,
                           .taps = product.taps,
                           .tap_count = product.tap_count,
                           .quads_per_tap = linear.depth / 4 / product.tap_count},
                 .biases = Isa::offset == 0 ? linear.biases : linear.offset_biases,
                 .rows = linear.rows,
                 .positions = product.positions},
        emit);
  }

  /// Rounds a value in [0, 255], ties to even, and leaves it in the lowest byte for `join`.
  static Int round_to_byte(Float value, float plus = 0) {
    return L::bits(value + L::splat(0x1p23F + plus));
  }

  /// Four results of `round_to_byte`, which stand for activations plus 128, as a quad of signed
  /// activations XORed with `flip`.
  static Int join(const Four& bytes, Quad flip) {
    if constexpr (requires { &L::low_bytes; }) {
      return L::low_bytes(bytes) ^ L::splat(every_sign_bit ^ flip);
    }
    // The shifts drop the exponent from all but the first.
    return bytes[0] ^ L::template shift_left<8>(bytes[1]) ^ L::template shift_left<16>(bytes[2]) ^
           L::template shift_left<24>(bytes[3]) ^ L::splat(exponent_bits ^ every_sign_bit ^ flip);
  }

  /// Adds four results of `round_to_byte` to a sum.
  static Int add_bytes(Int sum, const Four& bytes) {
    if constexpr (requires { &L::add_unsigned_bytes; }) {
      return L::add_unsigned_bytes(sum, join(bytes, every_sign_bit));
    }
    const auto byte = [&](std::size_t i) { return bytes[i] - L::splat(exponent_bits); };
    return sum + ((byte(0) + byte(1)) + (byte(2) + byte(3)));
  }

  /// Clamps and rounds `channel(0)` to `channel(3)` into a quad, XORed with `flip`.
  template <class Channel>
  static Int quantize(Quad flip, Channel channel) {
    const auto byte = [&](std::size_t i) {
      return round_to_byte(Math<L>::clamp(channel(i), model_format::activation_limit), 128);
    };
    return join({byte(0), byte(1), byte(2), byte(3)}, flip);
  }

  /// The channels of a quad of signed activations.
  static Four split(Int quad) {
    return {L::template shift_right<24>(L::template shift_left<24>(quad)),
            L::template shift_right<24>(L::template shift_left<16>(quad)),
            L::template shift_right<24>(L::template shift_left<8>(quad)),
            L::template shift_right<24>(quad)};
  }

  /// Adds them to a sum.
  static Int add_channels(Int sum, Int quad) {
    if constexpr (requires { &L::add_signed_bytes; }) return L::add_signed_bytes(sum, quad);
    const Four channels = split(quad);
    return sum + ((channels[0] + channels[1]) + (channels[2] + channels[3]));
  }

 private:
  static constexpr Quad exponent_bits = 0x4b000000;  ///< Of 2^23.

  /// Out of line, so that a kernel of two products has only one's sums on the stack.
  template <class Emit>
  [[gnu::noinline, gnu::flatten]] static void in_memory(const Operands& operands, const Emit emit) {
    const std::size_t positions = round_up(operands.positions, L::count);
    BlockSums sums;
    for (std::size_t row = 0; row < operands.rows; row += 4) {
      const std::int32_t* const bias = operands.biases + row;
      std::fill_n(sums.begin(), positions, std::array{bias[0], bias[1], bias[2], bias[3]});
      Isa::multiply_add(sums, operands.from(row, 0), positions);
      for (std::size_t position = 0; position < positions; position += L::count) {
        emit(row, position, Isa::load_sums(sums, position));
      }
    }
  }

  template <class Emit>
  static void in_registers(const Operands& operands, Emit& emit) {
    constexpr std::size_t wide = Isa::tile_vectors * L::count;
    constexpr bool has_tail = requires { Isa::tail_positions; };
    std::size_t end = operands.positions;
    if constexpr (has_tail) {
      if (end % L::count <= Isa::tail_positions) end -= end % L::count;
    }
    std::size_t position = 0;
    for (; position + wide < end + L::count; position += wide) {
      strip<Isa::tile_vectors>(operands, position, emit);
    }
    for (; position < end; position += L::count) strip<1>(operands, position, emit);
    if constexpr (has_tail) {
      if (end < operands.positions) tail(operands, end, emit);
    }
  }

  /// A few last positions, for which one vector holds the sums of four rows.
  template <class Emit>
  static void tail(const Operands& operands, std::size_t position, Emit& emit) {
    constexpr std::size_t groups = Isa::tile_sums / 2;
    std::size_t row = 0;
    for (; row + 4 * groups <= operands.rows; row += 4 * groups) {
      tail_tile<groups>(operands, row, position, emit);
    }
    for (; row < operands.rows; row += 4) tail_tile<1>(operands, row, position, emit);
  }

  template <std::size_t Groups, class Emit>
  static void tail_tile(const Operands& operands, std::size_t row, std::size_t position,
                        Emit& emit) {
    const auto sums =
        Isa::template multiply_tail<Groups>(operands.biases + row, operands.from(row, position));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Groups; ++i) emit(row + 4 * i, position, Isa::rows_of(sums[i]));
  }

  template <std::size_t Vectors, class Emit>
  static void strip(const Operands& operands, std::size_t position, Emit& emit) {
    constexpr std::size_t groups = Isa::tile_sums / (4 * Vectors);
    std::size_t row = 0;
    for (; row + 4 * groups <= operands.rows; row += 4 * groups) {
      tile<groups, Vectors>(operands, row, position, emit);
    }
    if constexpr (groups > 1) {
      for (; row < operands.rows; row += 4) tile<1, Vectors>(operands, row, position, emit);
    }
  }

  template <std::size_t Groups, std::size_t Vectors, class Emit>
  static void tile(const Operands& operands, std::size_t row, std::size_t position, Emit& emit) {
    Sums<Int, 4 * Groups, Vectors> sums;
#pragma GCC unroll 32
    for (std::size_t i = 0; i < 4 * Groups * Vectors; ++i) {
      sums[i / Vectors][i % Vectors] = L::splat(operands.biases[row + i / Vectors]);
    }
    Isa::multiply_add(sums, operands.from(row, position));

#pragma GCC unroll 32
    for (std::size_t i = 0; i < Groups * Vectors; ++i) {
      const std::size_t r = i / Vectors * 4;
      const std::size_t v = i % Vectors;
      emit(row + r, position + v * L::count,
           Four{sums[r][v], sums[r + 1][v], sums[r + 2][v], sums[r + 3][v]});
    }
  }
};

}  // namespace ecphor::kernels
