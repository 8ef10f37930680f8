// Tables in the parts that commands give them: traces, cues and lists of numbers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/table.hpp"

namespace ecphor::tools {

/// "FILE: line 7", or "FILE: row 6" where there are no lines.
std::string place_of(const Table& table, std::size_t row);

/// Reads with a progress line. A delimiter that ends every row makes no column.
Table read_rows(const std::filesystem::path& path, ReadOptions options);

/// Throws, naming the cell, if the row has one that is empty or not finite.
void require_finite(const Table& table, std::size_t row);

/// At least one row and one feature, and every value finite.
Table read_traces(const std::filesystem::path& path, const ReadOptions& options);

/// Puts the features in the order of `traces`: by name if the two headers share any, else as they
/// are.
void align_features(Table& cues, const Table& traces);

/// Rows with the features of `traces`, any of which may be missing.
Table read_cues(const std::filesystem::path& path, ReadOptions options, const Table& traces);

/// A text column by its name or, in a table with no header, its position. Null if there is none.
const TextColumn* find_text(const Table& table, const std::string& name);
const TextColumn& text_column(const Table& table, const std::string& name);

/// Takes a numeric column out of the features.
std::vector<double> take_feature(Table& table, const std::string& name);

/// The first text column, or none.
std::vector<std::string> row_names(const Table& table);

/// For each name, its place among `keys`, in any case. Empty unless the keys are distinct and hold
/// every name.
std::vector<std::size_t> match_names(const std::vector<std::string>& names,
                                     const std::vector<std::string>& keys);

/// Nothing unless every part is a number.
std::optional<std::vector<double>> parse_numbers(std::string_view text, char separator);

/// A number from 0 up for each name: a list with commas, or a file, whose own names are used if
/// they are these. An empty argument gives none. `flag` and `each` are for the error.
std::vector<float> read_weights(const std::string& argument, const std::vector<std::string>& names,
                                const char* flag, const char* each = "feature");

}  // namespace ecphor::tools
