#include "highway/lanes.hpp"
#include "kernels/instantiate_abreast.hpp"

namespace ecphor::kernels {
namespace {

struct Neon;

}  // namespace

extern constinit const Abreast neon_abreast = abreast_for<HighwayLanes<Neon, 4>>();

}  // namespace ecphor::kernels
