// The DSP extension of the Cortex-M4, M7 and M33: SMLAD multiplies two pairs of 16-bit integers.
#include <arm_acle.h>

#include <cstring>

#include "cortex_m/staging.hpp"
#include "kernels/instantiate.hpp"
#include "scalar/lanes.hpp"

namespace ecphor::kernels {
namespace {

/// Four inputs of four rows, in the order in which `multiply_steps` loads them.
struct Step {
  const Quad* quads;  ///< Those of the first position.
  struct {
    std::int32_t even;  ///< Weights 0 and 2, as 16 bits each.
    std::int32_t odd;
  } rows[4];
};

/// Adds an even number of steps to each position's sums. It takes all 14 registers and loads five
/// with one instruction, neither of which a compiler will do.
[[gnu::naked]] void multiply_steps(const Step* /*first*/, const Step* /*end*/,
                                   BlockSums::pointer /*sums*/, BlockSums::pointer /*sums_end*/) {
  asm(R"(
    push    {r0, r3-r11, lr}
    movs    r3, #0                      @ the position, in bytes
1:  ldm     r2, {r10, r11, r12, lr}     @ one position's sums
2:  .rept 2
    ldm     r0!, {r4-r8}                @ the quads, and rows 0 and 1
    ldr     r4, [r4, r3]
    sxtb16  r9, r4, ror #8
    sxtb16  r4, r4
    smlad   r10, r4, r5, r10
    smlad   r11, r4, r7, r11
    smlad   r10, r9, r6, r10
    smlad   r11, r9, r8, r11
    ldm     r0!, {r5-r8}                @ rows 2 and 3
    smlad   r12, r4, r5, r12
    smlad   lr, r4, r7, lr
    smlad   r12, r9, r6, r12
    smlad   lr, r9, r8, lr
    .endr
    cmp     r0, r1
    bne     2b
    stm     r2!, {r10, r11, r12, lr}
    ldrd    r0, r4, [sp]                @ first, and sums_end
    adds    r3, #4
    cmp     r2, r4
    bne     1b
    pop     {r0, r3-r11, pc}
  )");
}

struct Dsp {
  using Lanes = ScalarLanes;
  static constexpr std::int32_t offset = 0;

  [[gnu::noinline, gnu::flatten]] static void multiply_add(BlockSums& sums, const Slice& slice,
                                                           std::size_t positions) {
    constexpr std::size_t capacity = 8;
    std::array<Step, capacity> steps;
    const auto put = [&](std::size_t index, const std::int8_t* block, const Quad* quads) {
      steps[index].quads = quads;
#pragma GCC unroll 4
      for (std::size_t row = 0; row < 4; ++row) {
        std::int32_t four = 0;
        std::memcpy(&four, block + 4 * row, sizeof four);
        steps[index].rows[row] = {__sxtb16(four), __sxtb16(four >> 8)};
      }
    };
    stage<capacity, 2>(slice, put, [&](std::size_t count) {
      multiply_steps(steps.data(), steps.data() + count, sums.data(), sums.data() + positions);
    });
  }

  static std::array<std::int32_t, 4> load_sums(const BlockSums& sums, std::size_t position) {
    return sums[position];
  }
};

}  // namespace

std::size_t path_count() { return 1; }
const char* path_name(std::size_t) { return "dsp"; }
const Network& path_network(std::size_t) { return network_for<Dsp>; }
const Retrieval& path_retrieval(std::size_t, bool) { return retrieval_for<ScalarLanes, false>; }

}  // namespace ecphor::kernels
