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
//
// The rest is optional, and changes no bit. Where a few last positions would waste a vector:
//
//   Isa::tail_positions  how many positions `multiply_tail` takes
//   Isa::multiply_tail   biases plus products, as one vector for each four rows
//   Isa::rows_of         those four rows, each with the positions in its first lanes
//
// And short cuts in the lanes:
//
//   clamp, round, fraction                as in math.hpp
//   low_bytes                             a quad from the lowest byte of each of four vectors
//   add_unsigned_bytes, add_signed_bytes  a sum plus the four bytes of a quad
//   transpose_blocks                      each four quads, as a 4 x 4 matrix of bytes, transposed
#pragma once

#include <cstddef>

#include "kernels/network.hpp"
#include "kernels/retrieval.hpp"

namespace ecphor::kernels {

// Each platform defines these. Paths count from the slowest that the machine runs. With a function
// for each part, a firmware that has one path links only the parts that it uses.

std::size_t path_count();
const char* path_name(std::size_t path);
const Network& path_network(std::size_t path);
/// The reproducible kernels never fuse a multiply with an add, nor flush a denormal to zero.
const Retrieval& path_retrieval(std::size_t path, bool reproducible);

}  // namespace ecphor::kernels
