// Whether any path of this machine has the kernels of kernels/abreast.hpp. Where none has, the code
// that would call them is not compiled in.
#pragma once

namespace ecphor::kernels {

#if defined(__x86_64__) || defined(__aarch64__)
inline constexpr bool has_abreast_paths = true;
#else
inline constexpr bool has_abreast_paths = false;
#endif

}  // namespace ecphor::kernels
