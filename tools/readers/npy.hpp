// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ecphor::tools {

struct ByteArray {
  std::vector<std::size_t> shape;
  std::vector<std::uint8_t> data;  ///< In C order, whatever the file's order.
};

/// Reads a uint8 array of any rank, gzipped or not.
ByteArray read_npy_bytes(const std::filesystem::path& path);

/// The bytes that precede C-order data of type `descr`, such as "<f4", in a file that NumPy loads.
std::string npy_header(std::string_view descr, std::span<const std::size_t> shape);

}  // namespace ecphor::tools
