// Tells a text table's title, header and rows apart, and its numbers from its names.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "readers/sample.hpp"
#include "readers/table.hpp"

namespace ecphor::tools {

enum class Content { nothing, numbers, text };

/// What a column holds. One that is half numbers or more is a column of numbers with mistakes.
class Tally {
 public:
  void add(CellKind kind) {
    if (kind != CellKind::missing) ++(kind == CellKind::text ? texts_ : numbers_);
  }

  [[nodiscard]] Content content() const {
    if (texts_ > numbers_) return Content::text;
    return numbers_ > 0 ? Content::numbers : Content::nothing;
  }

 private:
  std::size_t numbers_ = 0;
  std::size_t texts_ = 0;
};

struct Layout {
  std::size_t first_line = 0;  ///< Where the rows begin.
  std::size_t header_line = 0;
  std::vector<std::string> header;  ///< A name for each column, which may be empty; or none.
  std::vector<Content> contents;    ///< Of each column, as far as the sample shows.
};

/// Throws if the sample has no rows, or if its first could as well be a header as not.
Layout find_layout(const std::filesystem::path& path, const Sample& sample,
                   const ReadOptions& options);

}  // namespace ecphor::tools
