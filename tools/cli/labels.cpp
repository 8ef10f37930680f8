#include "cli/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "cli/tables.hpp"
#include "readers/cell.hpp"
#include "readers/error.hpp"
#include "readers/text.hpp"

namespace ecphor::tools {
namespace {

/// Numbers are labels too.
std::vector<TextColumn> all_as_text(const Table& table) {
  std::vector<TextColumn> columns = table.text;
  for (std::size_t column = 0; column < table.width(); ++column) {
    TextColumn& text = columns.emplace_back(TextColumn{table.features[column], {}});
    for (std::size_t row = 0; row < table.rows; ++row) {
      const double value = table.values[row * table.width() + column];
      text.cells.push_back(std::isnan(value) ? "" : fmt::format("{}", value));
    }
  }
  return columns;
}

/// Where names match in part, matching by order would be a guess.
void refuse_partial_match(const Table& file, const std::vector<std::string>& names) {
  if (file.text.empty() || file.text.size() + file.width() < 2) return;
  std::set<std::wstring> keys;
  for (const std::string& key : file.text[0].cells) keys.insert(fold_case(key));
  const auto known = [&](const std::string& name) { return keys.contains(fold_case(name)); };
  const auto absent = std::ranges::find_if_not(names, known);
  if (absent != names.end() &&
      2 * static_cast<std::size_t>(std::ranges::count_if(names, known)) >= names.size()) {
    throw file_error(file.path, "its first column has most of the names, but not {}",
                     excerpt(*absent));
  }
}

}  // namespace

Labels::Labels(std::string column, const std::vector<std::string>& cells)
    : name(std::move(column)) {
  std::set<std::string> distinct;
  for (const std::string& cell : cells) distinct.insert(spelling(cell));
  distinct.erase("");
  classes.assign(distinct.begin(), distinct.end());
  for (const std::string& cell : cells) of.push_back(find(cell));
}

std::string Labels::spelling(const std::string& cell) {
  // pandas writes a column of whole numbers as 1.0 once it has a gap. "None" may well be a class.
  const std::size_t point = cell.find('.');
  if (point != std::string::npos && cell.find_first_not_of('0', point + 1) == std::string::npos &&
      parse_value(cell)) {
    return cell.substr(0, point);
  }
  return cell == "NA" || cell == "NaN" || cell == "nan" || cell == "#N/A" ? "" : cell;
}

std::int32_t Labels::find(const std::string& text) const {
  const std::string cell = spelling(text);
  const auto found = std::ranges::lower_bound(classes, cell);
  return found != classes.end() && *found == cell
             ? static_cast<std::int32_t>(found - classes.begin())
             : -1;
}

Labels labels_in(const Table& table, const std::string& column) {
  Labels labels(column, text_column(table, column).cells);
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (labels.of[row] < 0) throw Error("{}: a label is empty", place_of(table, row));
  }
  return labels;
}

std::vector<Labels> read_labels(const std::filesystem::path& path, const Table& table) {
  Table file = read_table(path);
  if (file.rows == 1 && file.text.empty() && file.width() == table.rows) {  // a vector in .npy
    file.rows = table.rows;
    file.features = {"0"};
    file.lines.clear();
  }
  const auto match = [&](const Table& labels) {
    const bool keyed = !labels.text.empty() && labels.text.size() + labels.width() > 1;
    return keyed ? match_names(row_names(table), labels.text[0].cells) : std::vector<std::size_t>();
  };
  // In a table of text a header looks like any row, but the count of rows tells.
  if (match(file).empty() && !file.text.empty() &&
      file.rows + (file.has_header ? 1 : 0) == table.rows + (file.has_header ? 0 : 1)) {
    file = read_table(path, {.header = !file.has_header});
  }

  std::vector<TextColumn> columns = all_as_text(file);
  std::vector<std::size_t> rows = match(file);
  refuse_partial_match(file, row_names(table));
  if (!rows.empty()) {
    columns.erase(columns.begin());
  } else if (file.rows == table.rows) {
    rows.resize(table.rows);
    std::iota(rows.begin(), rows.end(), 0);
  } else {
    throw file_error(path,
                     "it has {} rows for the {} of {}, and its first column does not name them all",
                     file.rows, table.rows, table.path.string());
  }

  std::vector<Labels> result;
  for (const TextColumn& column : columns) {
    std::vector<std::string> cells;
    for (const std::size_t row : rows) {
      if (Labels::spelling(column.cells[row]).empty())
        throw Error("{}: a label is empty", place_of(file, row));
      cells.push_back(column.cells[row]);
    }
    result.emplace_back(file.has_header ? column.name : "labels " + column.name, cells);
  }
  return result;
}

}  // namespace ecphor::tools
