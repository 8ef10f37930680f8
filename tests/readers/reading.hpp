// Reads a table from bytes that a test spells out.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "readers/error.hpp"
#include "readers/table.hpp"
#include "scratch.hpp"

namespace ecphor::tools {

using doctest::Contains;

inline Table table_of(std::string_view bytes, const ReadOptions& options = {}) {
  return read_table(Scratch().write("data", bytes), options);
}

/// A whole table on one line, such as "x y: 1 2 / 3 4; name: a|b".
inline std::string describe(const Table& table) {
  std::string text = fmt::format("{}:", fmt::join(table.features, " "));
  for (std::size_t row = 0; row < table.rows && table.width() > 0; ++row) {
    const auto values = std::span(table.values).subspan(row * table.width(), table.width());
    text += fmt::format("{} {}", row > 0 ? " /" : "", fmt::join(values, " "));
  }
  for (const TextColumn& column : table.text) {
    text += fmt::format("; {}: {}", column.name, fmt::join(column.cells, "|"));
  }
  return text;
}

/// The table's description, or the error's message from the file's name on.
inline doctest::String outcome(std::string_view bytes, const ReadOptions& options = {}) {
  try {
    return describe(table_of(bytes, options)).c_str();
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("/data: ") + 1).c_str();
  }
}

inline std::string repeat(std::string_view text, std::size_t times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

}  // namespace ecphor::tools
