#include "readers/word_filter.hpp"

#include <fmt/format.h>

#include "readers/error.hpp"
#include "readers/text.hpp"

namespace ecphor::tools {

WordFilter::WordFilter(std::span<const std::string> words) : words_(words), matches_(words.size()) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    by_folded_.emplace(fold_case(words[i]), i);
    any_blank_ = any_blank_ || words[i].find_first_of(" \t") != std::string::npos;
  }
}

bool WordFilter::may_want(std::string_view first_piece) const {
  return words_.empty() || any_blank_ || by_folded_.contains(fold_case(first_piece));
}

bool WordFilter::keep(std::string_view name) {
  if (words_.empty()) return true;
  bool wanted = false;
  for (auto [word, end] = by_folded_.equal_range(fold_case(name)); word != end; ++word) {
    Match& match = matches_[word->second];
    const bool exact = words_[word->second] == name;
    if (match.exact || (match.row && !exact)) continue;
    match = {kept_, exact};
    if (exact) ++exact_;
    wanted = true;
  }
  if (wanted) ++kept_;
  return wanted;
}

void WordFilter::arrange(Table& table) const {
  if (words_.empty()) return;
  std::vector<std::string> absent;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (!matches_[i].row) absent.push_back(excerpt(words_[i]));
  }
  if (!absent.empty()) {
    throw file_error(table.path, "lacks {} of the {} words: {}", absent.size(), words_.size(),
                     fmt::join(absent, ", "));
  }

  const auto gather = [&]<class T>(std::vector<T>& items, std::size_t width) {
    if (items.empty()) return;
    std::vector<T> ordered;
    for (const Match& match : matches_) {
      const T* row = items.data() + *match.row * width;
      ordered.insert(ordered.end(), row, row + width);
    }
    items = std::move(ordered);
  };
  gather(table.values, table.width());
  gather(table.lines, 1);
  for (TextColumn& column : table.text) gather(column.cells, 1);
  table.rows = words_.size();
}

}  // namespace ecphor::tools
