// For machines that have no vector path.
#include "kernels/instantiate.hpp"
#include "scalar/tile.hpp"

namespace ecphor::kernels {

std::size_t path_count() { return 1; }
const char* path_name(std::size_t) { return "scalar"; }
const Network& path_network(std::size_t) { return network_for<Scalar>; }
const Retrieval& path_retrieval(std::size_t, bool) { return retrieval_for<ScalarLanes, false>; }

}  // namespace ecphor::kernels
