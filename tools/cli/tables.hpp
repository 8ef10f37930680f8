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

/// Nothing unless every part is a number.
std::optional<std::vector<double>> parse_numbers(std::string_view text, char separator);

/// `count` numbers from 0 up, as a list with commas or the name of a file that holds them.
/// An empty argument gives none. `flag` and `each` ("feature") are for the error.
std::vector<float> read_weights(const std::string& argument, std::size_t count, const char* flag,
                                const char* each = "feature");

}  // namespace ecphor::tools
