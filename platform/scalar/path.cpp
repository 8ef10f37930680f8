#include "kernels/instantiate.hpp"
#include "scalar/tile.hpp"
#include "several_paths.hpp"

namespace ecphor::kernels {

extern constinit const Retrieval scalar_retrieval = retrieval_for<ScalarLanes, false>;
extern constinit const Path scalar_path{"scalar", &network_for<Scalar>, &scalar_retrieval,
                                        &scalar_retrieval};

}  // namespace ecphor::kernels
