// SSE2, which every x86-64 has. pmaddwd multiplies pairs of 16-bit integers, so the even and the
// odd bytes of a quad are widened where they lie.
#include "kernels/instantiate.hpp"
#include "several_paths.hpp"
#include "x86/sse2_lanes.hpp"

namespace ecphor::kernels {
namespace {

struct Sse2 {
  using Lanes = Sse2Lanes<Sse2>;
  using Int = Lanes::Int;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 8;
  static constexpr std::int32_t offset = 0;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Int, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
#pragma GCC unroll 8
      for (std::size_t row = 0; row < Rows; ++row) {
        const Widened weights(slice.weights(block, row / 4 * 4));
#pragma GCC unroll 2
        for (std::size_t v = 0; v < Vectors; ++v) {
          const Widened activations(quads + 4 * v);
          sums[row][v] += dot(activations.even, weights.even[row % 4]) +
                          dot(activations.odd, weights.odd[row % 4]);
        }
      }
    });
  }

  struct Widened {
    explicit Widened(const void* quads) {
      const __m128i bytes = _mm_loadu_si128(static_cast<const __m128i*>(quads));
      even = Lanes::ints(_mm_srai_epi16(_mm_slli_epi16(bytes, 8), 8));
      odd = Lanes::ints(_mm_srai_epi16(bytes, 8));
    }
    Int even;
    Int odd;
  };

  static Int dot(Int pairs, std::int32_t pair) {
    return Lanes::ints(_mm_madd_epi16(Lanes::raw(pairs), _mm_set1_epi32(pair)));
  }
};

}  // namespace

extern constinit const Path sse2_path{"sse2", &network_for<Sse2>,
                                      &retrieval_for<Sse2::Lanes, false>,
                                      &retrieval_for<Sse2::Lanes, false>};

}  // namespace ecphor::kernels
