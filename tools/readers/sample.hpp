// The first rows of a text table, and the delimiter and decimal mark that they show.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "readers/cell.hpp"
#include "readers/input.hpp"

namespace ecphor::tools {

struct SampleRow {
  std::vector<std::string> cells;  ///< Never empty.
  std::vector<CellKind> kinds;
  std::size_t line = 0;
  bool quoted = false;  ///< The line starts with a quote.
};

struct Sample {
  char delimiter = ',';
  char decimal = '.';
  std::size_t width = 0;             ///< The commonest number of cells.
  std::vector<std::string> comment;  ///< The cells of the last comment above the rows.
  std::vector<SampleRow> rows;       ///< Without empty rows and comments.
};

/// Leaves `input` where it was.
Sample take_sample(Input& input);

}  // namespace ecphor::tools
