// For machines that have no vector path.
#include "kernels/path.hpp"

namespace ecphor::kernels {

extern const Path scalar_path;

const Path* runnable_path(std::size_t index) { return index == 0 ? &scalar_path : nullptr; }

}  // namespace ecphor::kernels
