#include "several_paths.hpp"

namespace ecphor::kernels {

extern const Path scalar_path;
extern const Path sse2_path;
extern const Path avx2_path;
extern const Path avx512_path;

// The compiler's run-time library asks the CPU and the operating system once, and keeps the answer.
// Every CPU with AVX2 and FMA also has F16C, for which older compilers cannot ask.
const Path* runnable_path(std::size_t index) {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vnni") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
  switch (index) {
    case 0: return &scalar_path;
    case 1: return &sse2_path;
    case 2: return avx2 ? &avx2_path : nullptr;
    case 3: return avx512 ? &avx512_path : nullptr;
    default: return nullptr;
  }
}

}  // namespace ecphor::kernels
