#include "kernels/instantiate_abreast.hpp"
#include "x86/avx2_lanes.hpp"

namespace ecphor::kernels {
namespace {

struct Avx2;

}  // namespace

extern constinit const Abreast avx2_abreast = abreast_for<Avx2Lanes<Avx2>>();

}  // namespace ecphor::kernels
