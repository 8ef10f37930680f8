// AVX-512 VNNI: one instruction multiplies 64 unsigned activations by signed weights.
#include <immintrin.h>

#include <cstring>

#include "kernels/instantiate.hpp"
#include "several_paths.hpp"
#include "x86/avx512_lanes.hpp"
#include "x86/avx512_shortcuts.hpp"

namespace ecphor::kernels {
namespace {

struct Avx512 {
  using Lanes = Avx512Shortcuts<Avx512Lanes<Avx512>>;
  using Int = Lanes::Int;
  static constexpr std::size_t tile_vectors = 2;
  static constexpr std::size_t tile_sums = 16;
  static constexpr std::size_t tail_positions = 4;
  static constexpr std::int32_t offset = 128;

  template <std::size_t Rows, std::size_t Vectors>
  static void multiply_add(Sums<Int, Rows, Vectors>& sums, const Slice& slice) {
    slice.each([&](const std::int8_t* block, const Quad* quads) {
#pragma GCC unroll 16
      for (std::size_t row = 0; row < Rows; ++row) {
        std::int32_t four = 0;
        std::memcpy(&four, slice.weights(block, row), 4);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          sums[row][v] =
              Lanes::add_dot(sums[row][v], Lanes::load(quads + 16 * v), Lanes::splat(four));
        }
      }
    });
  }

  /// Lane 4 p + r has position p and row r, so that one instruction takes a whole block.
  template <std::size_t Groups>
  static std::array<Int, Groups> multiply_tail(const std::int32_t* biases, const Slice& slice) {
    std::array<Int, Groups> sums;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Groups; ++i) sums[i] = four_times(biases + 4 * i);
    const __m512i positions = _mm512_setr_epi32(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3);
    slice.each([&](const std::int8_t* block, const Quad* quads) {
      const Int activations = pick(Lanes::load(quads), positions);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Groups; ++i) {
        sums[i] = Lanes::add_dot(sums[i], activations, four_times(slice.weights(block, 4 * i)));
      }
    });
    return sums;
  }

  static std::array<Int, 4> rows_of(Int sums) {
    const auto row = [sums](int r) {
      return pick(sums, _mm512_set4_epi32(r + 12, r + 8, r + 4, r));
    };
    return {row(0), row(1), row(2), row(3)};
  }

 private:
  static Int four_times(const void* sixteen_bytes) {
    const __m128i once = _mm_loadu_si128(static_cast<const __m128i*>(sixteen_bytes));
    return {_mm512_maskz_broadcast_i32x4(every_lane, once)};
  }

  static Int pick(Int from, __m512i lanes) {
    return {_mm512_maskz_permutexvar_epi32(every_lane, lanes, from.raw)};
  }
};

}  // namespace

extern const Abreast avx512_abreast;
extern constinit const Path avx512_path{"avx512vnni", &network_for<Avx512>,
                                        &retrieval_for<Avx512::Lanes, true, &avx512_abreast>,
                                        &retrieval_for<Avx512::Lanes, false>};

}  // namespace ecphor::kernels
