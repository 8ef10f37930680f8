// What code outside the kernels may know of the machine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#if defined(__ARM_FEATURE_SIMD32) && defined(ECPHOR_BARE_METAL)
#include <arm_acle.h>

#include <cstring>
#endif

namespace ecphor::machine {

/// Whether a second copy of a loop costs more, in flash, than it saves in time.
#if defined(ECPHOR_BARE_METAL)
inline constexpr bool scarce_flash = true;
#else
inline constexpr bool scarce_flash = false;
#endif

using Shorts = std::array<std::int16_t, 8>;

/// sum + a . b, for an inner loop. Compilers find the instructions for it, except on a Cortex-M.
[[gnu::always_inline]] inline std::int32_t add_dot(std::int32_t sum, const Shorts& a,
                                                   const Shorts& b) {
#if defined(__ARM_FEATURE_SIMD32) && defined(ECPHOR_BARE_METAL)
#pragma GCC unroll 4
  for (std::size_t i = 0; i < a.size(); i += 2) {
    std::int32_t left = 0;
    std::int32_t right = 0;
    std::memcpy(&left, a.data() + i, sizeof left);
    std::memcpy(&right, b.data() + i, sizeof right);
    sum = __smlad(left, right, sum);
  }
  return sum;
#else
  std::int32_t dot = 0;
  // GCC vectorises this only as a loop, and small machines, with no vectors, want it unrolled.
#pragma GCC unroll(sizeof(void*) == 8 ? 1 : 8)
  for (std::size_t i = 0; i < a.size(); ++i) dot += a[i] * b[i];
  return sum + dot;
#endif
}

}  // namespace ecphor::machine
