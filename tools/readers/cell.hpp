// What one cell of a text file holds.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ecphor::tools {

/// The number that is the whole of `cell`, with `decimal` as its decimal mark; NaN for a mark of
/// a missing value, such as an empty cell or NA; nothing for anything else.
std::optional<double> parse_value(std::string_view cell, char decimal = '.');

/// The number that `cell` spells in digits alone.
std::optional<std::size_t> parse_count(std::string_view cell);

enum class CellKind {
  missing,
  whole,    ///< 12, -3
  decimal,  ///< 1.5, 2.0, 1e3
  dressed,  ///< Meant as a number, but not safe to read as one: 1,234.5, 12%, $3.
  text,
};

CellKind kind_of(std::string_view cell, char decimal = '.');

inline bool is_number(CellKind kind) {
  return kind == CellKind::whole || kind == CellKind::decimal;
}

}  // namespace ecphor::tools
