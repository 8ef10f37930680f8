#if defined(__linux__)
#include <sys/auxv.h>
#endif

#include "several_paths.hpp"

namespace ecphor::kernels {

extern const Path scalar_path;
extern const Path neon_path;

#if defined(__aarch64__)

extern const Path dotprod_path;
extern const Path i8mm_path;

const Path* runnable_path(std::size_t index) {
#if defined(__linux__)
  const bool dotprod = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  const bool i8mm = dotprod && (getauxval(AT_HWCAP2) & HWCAP2_I8MM) != 0;
#else
  const bool dotprod = false;
  const bool i8mm = false;
#endif
  switch (index) {
    case 0: return &scalar_path;
    case 1: return &neon_path;
    case 2: return dotprod ? &dotprod_path : nullptr;
    case 3: return i8mm ? &i8mm_path : nullptr;
    default: return nullptr;
  }
}

#else

const Path* runnable_path(std::size_t index) {
  constexpr unsigned long needed = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  const bool neon = (getauxval(AT_HWCAP) & needed) == needed;
  switch (index) {
    case 0: return &scalar_path;
    case 1: return neon ? &neon_path : nullptr;
    default: return nullptr;
  }
}

#endif

}  // namespace ecphor::kernels
