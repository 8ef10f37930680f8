// Word vectors: the text of GloVe and fastText, and the binary of word2vec.
#pragma once

#include <cstddef>
#include <optional>

#include "readers/input.hpp"
#include "readers/table.hpp"

namespace ecphor::tools {

struct WordFormat {
  std::size_t width = 0;
  std::optional<std::size_t> count;  ///< From the count line, if there is one.
  bool binary = false;
};

/// Nothing if `input` is not word vectors. Leaves it where it was.
std::optional<WordFormat> find_word_format(Input& input);

Table read_word_vectors(Input& input, const WordFormat& format, const ReadOptions& options);

}  // namespace ecphor::tools
