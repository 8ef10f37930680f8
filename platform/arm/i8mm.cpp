// AArch64 with SMMLA, which multiplies two rows by two positions over eight inputs. Zipping two
// steps together gives it those, and its 2 x 2 sums are unzipped once, at the end.
#include <arm_neon.h>

#include "highway/lanes.hpp"
#include "kernels/instantiate.hpp"
#include "several_paths.hpp"

namespace ecphor::kernels {
namespace {

struct I8mm {
  using Lanes = HighwayLanes<I8mm, 4>;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 16;
  static constexpr std::int32_t offset = 0;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Lanes::Int, Rows, Vectors>& sums, const Slice& slice) {
    Sums<int32x4_t, Rows / 2, 2 * Vectors> squares;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      squares[i / (2 * Vectors)][i % (2 * Vectors)] = vdupq_n_s32(0);
    }

    const auto step = [&](const std::int8_t* block, const Quad* quads, bool both) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Rows / 4 * Vectors; ++i) {
        const std::size_t row = i / Vectors * 4;
        const std::size_t v = i % Vectors;
        const auto weights = zip(slice.weights(block, row), slice.blocks.quad_stride, both);
        const auto activations = zip(quads + 4 * v, slice.input.stride, both);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
          int32x4_t& square = squares[row / 2 + k / 2][2 * v + k % 2];
          square = vmmlaq_s32(square, weights[k / 2], activations[k % 2]);
        }
      }
    };
    slice.each_tap([&](const std::int8_t* block, const Quad* quads) {
      for (std::size_t left = slice.quads_per_tap / 2; left != 0; --left) {
        step(block, quads, true);
        block += 2 * slice.blocks.quad_stride;
        quads += 2 * slice.input.stride;
      }
      if (slice.quads_per_tap % 2 != 0) step(block, quads, false);
    });

#pragma GCC unroll 16
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      const std::size_t row = i / Vectors;
      const std::size_t v = i % Vectors;
      const int64x2_t left = vreinterpretq_s64_s32(squares[row / 2][2 * v]);
      const int64x2_t right = vreinterpretq_s64_s32(squares[row / 2][2 * v + 1]);
      const int64x2_t whole = row % 2 == 0 ? vzip1q_s64(left, right) : vzip2q_s64(left, right);
      sums[row][v].raw = vaddq_s32(sums[row][v].raw, vreinterpretq_s32_s64(whole));
    }
  }

  /// Four quads, each followed by that of the next step, or else by zeros.
  template <class T>
  static std::array<int8x16_t, 2> zip(const T* first, std::size_t stride, bool both) {
    const auto load = [](const T* from) {
      return vreinterpretq_s32_s8(vld1q_s8(reinterpret_cast<const std::int8_t*>(from)));
    };
    const int32x4_t now = load(first);
    const int32x4_t next = both ? load(first + stride) : vdupq_n_s32(0);
    return {vreinterpretq_s8_s32(vzip1q_s32(now, next)),
            vreinterpretq_s8_s32(vzip2q_s32(now, next))};
  }
};

}  // namespace

extern const Retrieval neon_retrieval;
extern const Retrieval neon_reproducible;
extern constinit const Path i8mm_path{"i8mm", &network_for<I8mm>, &neon_retrieval,
                                      &neon_reproducible};

}  // namespace ecphor::kernels
