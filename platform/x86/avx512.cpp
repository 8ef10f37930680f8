// AVX-512 VNNI: one instruction multiplies 64 unsigned activations by signed weights.
#include <immintrin.h>

#include <cstring>

#include "highway/lanes.hpp"
#include "kernels/instantiate.hpp"
#include "several_paths.hpp"

namespace ecphor::kernels {
namespace {

struct Avx512 {
  using Lanes = HighwayLanes<Avx512, 16>;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 16;
  static constexpr std::int32_t offset = 128;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Lanes::Int, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
#pragma GCC unroll 16
      for (std::size_t row = 0; row < Rows; ++row) {
        std::int32_t four = 0;
        std::memcpy(&four, slice.weights(block, row), 4);
        const __m512i weights = _mm512_set1_epi32(four);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          // With the intrinsic, GCC 12 copies every sum twice a step and spills some.
          __m512i sum = sums[row][v].raw;
          asm("vpdpbusd %2, %1, %0"
              : "+v"(sum)
              : "v"(Lanes::load(quads + 16 * v).raw), "v"(weights));
          sums[row][v] = Lanes::Int{sum};
        }
      }
    });
  }
};

}  // namespace

extern constinit const Path avx512_path{"avx512vnni", &network_for<Avx512>,
                                        &retrieval_for<Avx512::Lanes, true>,
                                        &retrieval_for<Avx512::Lanes, false>};

}  // namespace ecphor::kernels
