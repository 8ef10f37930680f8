#include "kernels/instantiate_abreast.hpp"
#include "x86/avx512_lanes.hpp"

namespace ecphor::kernels {
namespace {

struct Avx512;

}  // namespace

extern constinit const Abreast avx512_abreast = abreast_for<Avx512Lanes<Avx512>>();

}  // namespace ecphor::kernels
