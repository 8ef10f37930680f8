// The two programs, and the C++ side of their arguments.
#pragma once

#include <cstddef>

#include "opencl/context.hpp"

namespace ecphor::opencl {

#include "opencl/arguments.h"

// Each in the order of its program's kernels.
enum NetworkKernel : std::size_t {
  multiply_kernel,
  embed_kernel,
  normalize_kernel,
  softmax_kernel,
  strongest_rows_kernel,
};
enum RetrievalKernel : std::size_t { compare_kernel, gather_kernel };

extern const Source network_source;
extern const Source retrieval_source;

/// Whatever a kernel is told fits, as Context::buffer_limit does.
constexpr int narrow(std::uint64_t value) { return static_cast<int>(value); }

}  // namespace ecphor::opencl
