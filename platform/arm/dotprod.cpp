// AArch64 with SDOT, which multiplies four positions by one row of a block of weights.
#include <arm_neon.h>

#include "highway/lanes.hpp"
#include "kernels/instantiate.hpp"
#include "several_paths.hpp"

namespace ecphor::kernels {
namespace {

struct Dotprod {
  using Lanes = HighwayLanes<Dotprod, 4>;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 16;
  static constexpr std::int32_t offset = 0;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Lanes::Int, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Rows / 4 * Vectors; ++i) {
        const std::size_t row = i / Vectors * 4;
        const std::size_t v = i % Vectors;
        const int8x16_t weights = vld1q_s8(slice.weights(block, row));
        const int8x16_t activations = vreinterpretq_s8_s32(vld1q_s32(quads + 4 * v));
        sums[row][v].raw = vdotq_laneq_s32(sums[row][v].raw, activations, weights, 0);
        sums[row + 1][v].raw = vdotq_laneq_s32(sums[row + 1][v].raw, activations, weights, 1);
        sums[row + 2][v].raw = vdotq_laneq_s32(sums[row + 2][v].raw, activations, weights, 2);
        sums[row + 3][v].raw = vdotq_laneq_s32(sums[row + 3][v].raw, activations, weights, 3);
      }
    });
  }
};

}  // namespace

extern const Retrieval neon_retrieval;
extern const Retrieval neon_reproducible;
extern constinit const Path dotprod_path{"dotprod", &network_for<Dotprod>, &neon_retrieval,
                                         &neon_reproducible};

}  // namespace ecphor::kernels
