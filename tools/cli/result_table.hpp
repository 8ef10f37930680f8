// Results as a file: a CSV, or the numbers alone as .npy.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace ecphor::tools {

class ResultTable {
 public:
  static bool is_table(const std::filesystem::path& path);

  /// Throws unless the path is empty, or names a .csv or .npy file that is none of the inputs.
  /// Call it before the work.
  static void check_path(const std::filesystem::path& path,
                         std::span<const std::filesystem::path> inputs);

  ResultTable(std::vector<std::string> text_columns, std::vector<std::string> number_columns)
      : text_columns_(std::move(text_columns)), number_columns_(std::move(number_columns)) {}

  /// Numbers that are left out are NaN.
  void add(const std::vector<std::string>& texts, std::vector<double> numbers);

  /// Does nothing if the path is empty.
  void write(const std::filesystem::path& path) const;

 private:
  std::vector<std::string> text_columns_;
  std::vector<std::string> number_columns_;
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

/// For a terminal: text with control characters is quoted and escaped.
std::string printable(const std::string& text);

}  // namespace ecphor::tools
