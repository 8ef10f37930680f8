// AVX2. vpmaddubsw saturates, so the weights' signs move to the activations: two products of at
// most 128 * 127 then always fit its 16 bits.
#include <immintrin.h>

#include <cstring>

#include "kernels/instantiate.hpp"
#include "several_paths.hpp"
#include "x86/avx2_lanes.hpp"

namespace ecphor::kernels {
namespace {

struct Avx2 {
  using Lanes = Avx2Lanes<Avx2>;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 8;
  static constexpr std::int32_t offset = 0;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Lanes::Int, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
#pragma GCC unroll 16
      for (std::size_t row = 0; row < Rows; ++row) {
        std::int32_t four = 0;
        std::memcpy(&four, slice.weights(block, row), 4);
        const __m256i weights = _mm256_set1_epi32(four);
        const __m256i sizes = _mm256_abs_epi8(weights);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          const __m256i activations = _mm256_sign_epi8(Lanes::load(quads + 8 * v).raw, weights);
          const __m256i pairs = _mm256_maddubs_epi16(sizes, activations);
          sums[row][v] = sums[row][v] + Lanes::Int{_mm256_madd_epi16(pairs, _mm256_set1_epi16(1))};
        }
      }
    });
  }
};

}  // namespace

extern const Abreast avx2_abreast;
extern constinit const Path avx2_path{"avx2", &network_for<Avx2>,
                                      &retrieval_for<Avx2::Lanes, true, &avx2_abreast>,
                                      &retrieval_for<Avx2::Lanes, false>};

}  // namespace ecphor::kernels
