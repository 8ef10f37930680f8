// A path is the kernels, compiled for one instruction set.
//
// The kernels are templates over an `Isa` type, which platform/ supplies:
//
//   Isa::Lanes          portable vectors; platform/scalar/lanes.hpp is the whole interface
//   Isa::multiply_add   the int8 tile; platform/scalar/tile.hpp says what it does
//   Isa::offset         128 if the tile wants its activations unsigned, else 0
//
// A tile that holds its sums in registers also has
//
//   Isa::tile_vectors   how many vectors of positions it should span...
//   Isa::tile_sums      ...and how many vectors of sums it can hold
//
// Any other takes BlockSums and a count of positions, and Isa::load_sums reads them back by row.
#pragma once

#include <cstddef>

#include "kernels/network.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::kernels {

struct Path {
  const char* name;
  const Network* network;
  const Retrieval* retrieval;
  const Retrieval* reproducible;  ///< Never fuses a multiply with an add.
};

/// The paths that this machine runs, slowest first, and then null. Each platform defines this.
const Path* runnable_path(std::size_t index);

}  // namespace ecphor::kernels
