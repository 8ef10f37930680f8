// Where each column of a file goes in a Table, and how large a Table may grow.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "readers/table.hpp"

namespace ecphor::tools {

inline constexpr std::size_t max_columns = std::size_t{1} << 20U;
inline constexpr std::size_t max_rows = std::size_t{1} << 26U;
inline constexpr std::size_t max_values = std::size_t{1} << 31U;

/// Throws if a table of this size is past the limits.
void check_size(const std::filesystem::path& path, std::size_t rows, std::size_t columns);

enum class Role { feature, text, dropped };

struct Column {
  std::string name;
  Role role = Role::feature;
  bool asked_for = false;  ///< Named in the options, so its role is not open to guessing.
};

/// `count` features, each named by its position.
std::vector<Column> numbered_columns(std::size_t count);

/// Applies `as_text` and `ignore` to `columns`, and returns a table of them with no rows yet.
Table start_table(const std::filesystem::path& path, std::span<Column> columns,
                  const ReadOptions& options);

/// Adds a row from a format that holds only numbers, after `word` if the first column is one.
void append_row(Table& table, std::span<const Column> columns, std::span<const double> numbers,
                std::string_view word = {});

}  // namespace ecphor::tools
