#include "cli/labels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "cli/tables.hpp"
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

/// For each name, its row among `keys`. Empty unless the names are distinct and all there.
std::vector<std::size_t> rows_by_name(const std::vector<std::string>& names,
                                      const std::vector<std::string>& keys) {
  std::map<std::string, std::size_t> exact;
  std::map<std::wstring, std::size_t> folded;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (!exact.emplace(keys[row], row).second) return {};
    folded.emplace(fold_case(keys[row]), row);
  }
  std::vector<std::size_t> rows;
  for (const std::string& name : names) {
    if (!folded.contains(fold_case(name))) return {};
    rows.push_back(exact.contains(name) ? exact[name] : folded[fold_case(name)]);
  }
  return rows;
}

}  // namespace

Labels::Labels(std::string column, const std::vector<std::string>& cells)
    : name(std::move(column)) {
  std::set<std::string> distinct(cells.begin(), cells.end());
  distinct.erase("");
  classes.assign(distinct.begin(), distinct.end());
  for (const std::string& cell : cells) of.push_back(find(cell));
}

std::int32_t Labels::find(const std::string& cell) const {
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
    return keyed ? rows_by_name(row_names(table), labels.text[0].cells)
                 : std::vector<std::size_t>();
  };
  // In a table of text a header looks like any row, but the count of rows tells.
  if (match(file).empty() && !file.text.empty() &&
      file.rows + (file.has_header ? 1 : 0) == table.rows + (file.has_header ? 0 : 1)) {
    file = read_table(path, {.header = !file.has_header});
  }

  std::vector<TextColumn> columns = all_as_text(file);
  std::vector<std::size_t> rows = match(file);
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
      if (column.cells[row].empty()) throw Error("{}: a label is empty", place_of(file, row));
      cells.push_back(column.cells[row]);
    }
    result.emplace_back(file.has_header ? column.name : "labels " + column.name, cells);
  }
  return result;
}

}  // namespace ecphor::tools
