// Loops that do nothing but multiply or read, to find what this machine can do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ecphor::tools {

// Each returns the multiply-adds or bytes that it got through, or 0 where there is no loop for the
// CPU. `wide` picks AVX-512 VNNI over AVX2.

std::uint64_t multiply_bytes(bool wide);
std::uint64_t multiply_floats(bool wide);
/// Reads 1 or 4 equal parts abreast, as prefetchers differ in which they serve best.
std::uint64_t read_through(bool wide, std::span<const std::byte> bytes, bool in_parts);

}  // namespace ecphor::tools
