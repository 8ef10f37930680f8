// Picks rows by name out of a file as it streams.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "readers/table.hpp"

namespace ecphor::tools {

/// Keeps at most two rows a word: the first that differs only in case, and the first exact one.
/// With no words it keeps every row.
class WordFilter {
 public:
  /// `words` must outlive the filter.
  explicit WordFilter(std::span<const std::string> words);

  /// False if no name that starts with this blank-free piece is wanted.
  [[nodiscard]] bool may_want(std::string_view first_piece) const;

  /// Whether the row called `name` is to be the table's next.
  bool keep(std::string_view name);

  /// Whether the rest of the file can change nothing.
  [[nodiscard]] bool done() const { return !words_.empty() && exact_ == words_.size(); }

  /// Leaves in `table` one row for each word, in their order. Throws if any was not found.
  void arrange(Table& table) const;

 private:
  struct Match {
    std::optional<std::size_t> row;
    bool exact = false;
  };

  std::span<const std::string> words_;
  std::vector<Match> matches_;
  std::unordered_multimap<std::wstring, std::size_t> by_folded_;
  std::size_t kept_ = 0;
  std::size_t exact_ = 0;
  bool any_blank_ = false;
};

}  // namespace ecphor::tools
