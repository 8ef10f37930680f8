#include "kernels/instantiate.hpp"
#include "scalar/tile.hpp"

namespace ecphor::kernels {

extern constinit const Path scalar_path = path_for<Scalar>("scalar");

}  // namespace ecphor::kernels
