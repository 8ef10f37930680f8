// Results for other programs: JSON and .npy.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "readers/files.hpp"
#include "readers/npy.hpp"

namespace ecphor::tools {

using Json = nlohmann::ordered_json;

/// The double that prints as this float does: 0.1, and not 0.10000000149011612.
inline double tidy(float value) { return std::strtod(fmt::to_string(value).c_str(), nullptr); }

template <class Floats>
std::vector<double> tidy_all(const Floats& values) {
  std::vector<double> result;
  result.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result.push_back(tidy(values[i]));
  return result;
}

/// File names need not be UTF-8, so bad bytes become U+FFFD.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline void print_json(const Json& json) { fmt::print("{}", to_text(json)); }

template <class T>
void write_npy(const std::filesystem::path& path, const std::vector<T>& values,
               const std::vector<std::size_t>& shape) {
  const char kind = std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u');
  write_file(path, {npy_header(fmt::format("<{}{}", kind, sizeof(T)), shape), as_text(values)});
}

}  // namespace ecphor::tools
