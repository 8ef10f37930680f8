#include "readers/table.hpp"

#include <new>

#include "readers/delimited.hpp"
#include "readers/input.hpp"
#include "readers/npy.hpp"
#include "readers/word_vectors.hpp"

namespace ecphor::tools {

// Formats are told apart by their contents, as a pipe has no name to go by.
Table read_table(const std::filesystem::path& path, const ReadOptions& options) try {
  Input input(path, options.progress);
  if (input.peek(npy_magic.size()) == npy_magic) return read_npy_table(input, options);
  if (input.peek(4) == "PK\3\4") {
    throw file_error(path,
                     "is a zip archive, such as .xlsx or .npz; save the table as CSV or .npy");
  }
  if (const auto format = options.header == true ? std::nullopt : find_word_format(input))
    return read_word_vectors(input, *format, options);
  if (input.peek(4096).find('\0') != std::string_view::npos) {
    throw file_error(path,
                     "is not UTF-8 text, .npy or word2vec; if it is UTF-16, save it as UTF-8");
  }
  return read_delimited(input, options);
} catch (const std::bad_alloc&) {
  throw file_error(path, "is too large for this machine's memory");
}

}  // namespace ecphor::tools
