// NEON without dot products, on ARMv7 and AArch64. Two products of at most 128 * 127 fit 16 bits,
// so only every second one has to be widened.
#include <arm_neon.h>

#include "highway/lanes.hpp"
#include "kernels/instantiate.hpp"
#include "several_paths.hpp"

namespace ecphor::kernels {
namespace {

struct Neon {
  using Lanes = HighwayLanes<Neon, 4>;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 8;
  static constexpr std::int32_t offset = 0;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Lanes::Int, Rows, Vectors>& sums, const Slice& slice) {
    static_assert(Rows <= 8);
    slice.each([&](const std::int8_t* block, const Quad* quads) {
      // The first two channels of four positions, and then the last two.
      std::array<int16x4x2_t, Vectors> halves;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        halves[v] = vld2_s16(reinterpret_cast<const std::int16_t*>(quads + 4 * v));
      }
#pragma GCC unroll 8
      for (std::size_t row = 0; row < Rows; ++row) {
        const int16x4x2_t weights =
            vld2_dup_s16(reinterpret_cast<const std::int16_t*>(slice.weights(block, row)));
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          const int16x8_t first = vmull_s8(bytes(halves[v].val[0]), bytes(weights.val[0]));
          const int16x8_t both = vmlal_s8(first, bytes(halves[v].val[1]), bytes(weights.val[1]));
          sums[row][v].raw = vpadalq_s16(sums[row][v].raw, both);
        }
      }
    });
  }

  static int8x8_t bytes(int16x4_t pairs) { return vreinterpret_s8_s16(pairs); }
};

}  // namespace

// The dot products are of no use to retrieval, so the later paths share these.
#if defined(__aarch64__)
extern const Abreast neon_abreast;
extern constinit const Retrieval neon_retrieval = retrieval_for<Neon::Lanes, true, &neon_abreast>;
extern constinit const Retrieval neon_reproducible = retrieval_for<Neon::Lanes, false>;
extern constinit const Path neon_path{"neon", &network_for<Neon>, &neon_retrieval,
                                      &neon_reproducible};
#else
extern constinit const Retrieval neon_retrieval = retrieval_for<Neon::Lanes, true>;
// ARMv7's vectors flush denormals to zero, and its scalars do not. The int8 kernels meet none.
extern const Retrieval scalar_retrieval;
extern constinit const Path neon_path{"neon", &network_for<Neon>, &neon_retrieval,
                                      &scalar_retrieval};
#endif

}  // namespace ecphor::kernels
