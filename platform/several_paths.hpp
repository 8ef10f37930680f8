// For machines that choose among several paths at run time.
#pragma once

#include <cstddef>

#include "kernels/path.hpp"

namespace ecphor::kernels {

struct Path {
  const char* name;
  const Network* network;
  const Retrieval* retrieval;
  const Retrieval* reproducible;
};

/// The paths that this machine runs, slowest first, and then null. Its dispatch.cpp defines this.
const Path* runnable_path(std::size_t index);

}  // namespace ecphor::kernels
