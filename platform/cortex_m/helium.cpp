// Helium, on the Cortex-M55 and M85: VMLADAV adds 16 products to one scalar. So a vector holds four
// steps of one row, or of one position, whose quads are gathered.
#include "cortex_m/helium_lanes.hpp"
#include "cortex_m/staging.hpp"
#include "kernels/instantiate.hpp"
#include "scalar/lanes.hpp"

namespace ecphor::kernels {
namespace {

struct FourSteps {
  std::array<const Quad*, 4> quads;  ///< Those of the first position.
  std::array<std::array<std::int32_t, 4>, 4> rows;
};

/// Adds the steps to each position's sums. Loads and products alternate so that the core can
/// overlap them, which GCC 12 does not arrange.
[[gnu::naked]] void multiply_steps(const FourSteps* /*first*/, std::size_t /*count*/,
                                   BlockSums::pointer /*sums*/, BlockSums::pointer /*sums_end*/) {
  asm(R"(
    push    {r4-r8, r10, lr}
    movs    r5, #0                      @ the position, in bytes
1:  ldm     r2, {r4, r6, r8, r10}       @ one position's sums
    mov     r7, r0
    dls     lr, r1
2:  vldrw.u32    q0, [r7], #80
    vldrw.u32    q1, [r5, q0]
    vldrw.u32    q2, [r7, #-64]
    vmladava.s8  r4, q1, q2
    vldrw.u32    q3, [r7, #-48]
    vmladava.s8  r6, q1, q3
    vldrw.u32    q2, [r7, #-32]
    vmladava.s8  r8, q1, q2
    vldrw.u32    q3, [r7, #-16]
    vmladava.s8  r10, q1, q3
    le      lr, 2b
    stm     r2!, {r4, r6, r8, r10}
    adds    r5, #4
    cmp     r2, r3
    bne     1b
    pop     {r4-r8, r10, pc}
  )");
}

struct Helium {
  using Lanes = HeliumLanes;
  static constexpr std::int32_t offset = 0;

  [[gnu::noinline, gnu::flatten]] static void multiply_add(BlockSums& sums, const Slice& slice,
                                                           std::size_t positions) {
    constexpr std::size_t capacity = 16;
    std::array<FourSteps, capacity / 4> staged;
    const uint32x4_t row_offsets{0, 16, 32, 48};
    const auto put = [&](std::size_t index, const std::int8_t* block, const Quad* quads) {
      FourSteps& four = staged[index / 4];
      four.quads[index % 4] = quads;
      vstrwq_scatter_offset_s32(&four.rows[0][index % 4], row_offsets,
                                vreinterpretq_s32_s8(vldrbq_s8(block)));
    };
    stage<capacity, 4>(slice, put, [&](std::size_t count) {
      multiply_steps(staged.data(), count / 4, sums.data(), sums.data() + positions);
    });
  }

  /// The sums of four positions, by row.
  static std::array<Lanes::Int, 4> load_sums(const BlockSums& sums, std::size_t position) {
    const int32x4x4_t rows = vld4q_s32(sums[position].data());
    return {rows.val[0], rows.val[1], rows.val[2], rows.val[3]};
  }
};

// Helium flushes denormals to zero and the scalar unit does not, so reproducible retrieval is
// scalar. The int8 kernels meet no denormals.
constexpr const Retrieval& scalar = retrieval_for<ScalarLanes, false>;

/// To save flash, only the kernels that most retrievals spend their time in are compiled again.
/// (For halves, GNU as 2.40 also encodes the conversion wrongly.)
constexpr Retrieval fast = [] {
  using Kernels = RowKernels<HeliumLanes, float, true>;
  constexpr auto f32 = static_cast<std::size_t>(Storage::f32);
  Retrieval retrieval = scalar;
  retrieval.compare[f32][static_cast<std::size_t>(Term::square)] = Kernels::compare<Term::square>;
  retrieval.compare[f32][static_cast<std::size_t>(Term::product)] = Kernels::compare<Term::product>;
  retrieval.gather[f32] = Kernels::gather;
  return retrieval;
}();

}  // namespace

std::size_t path_count() { return 1; }
const char* path_name(std::size_t) { return "helium"; }
const Network& path_network(std::size_t) { return network_for<Helium>; }
const Retrieval& path_retrieval(std::size_t, bool reproducible) {
  return reproducible ? scalar : fast;
}

}  // namespace ecphor::kernels
