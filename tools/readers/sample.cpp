#include "readers/sample.hpp"

#include <algorithm>
#include <map>

#include "readers/records.hpp"

namespace ecphor::tools {
namespace {

/// Whether the comma could as well group thousands, as in 12,345.
bool could_be_grouped(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell[0] != '0';
}

char choose_decimal(const Sample& sample) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool sure = sample.delimiter == ';';
  for (const SampleRow& row : sample.rows) {
    for (const std::string& cell : row.cells) {
      if (cell.find('.') != std::string::npos && parse_value(cell, '.')) ++points;
      if (cell.find(',') != std::string::npos && parse_value(cell, ',')) {
        ++commas;
        sure = sure || !could_be_grouped(cell);
      }
    }
  }
  return sure && commas > points ? ',' : '.';
}

/// Rows with numbers count for more, so that they outvote a title. A tie goes to the earlier.
std::size_t commonest_width(const std::vector<SampleRow>& rows) {
  std::map<std::size_t, std::size_t> votes;
  for (const SampleRow& row : rows) {
    votes[row.cells.size()] += std::ranges::any_of(row.kinds, is_number) ? 4U : 1U;
  }
  std::size_t width = 0;
  for (const SampleRow& row : rows) {
    if (votes[row.cells.size()] > votes[width]) width = row.cells.size();
  }
  return width;
}

Sample split_with(Input& input, char delimiter) {
  Sample sample;
  sample.delimiter = delimiter;
  RecordReader reader(input, delimiter);
  while (!input.sampled_enough(sample.rows.size())) {
    const Record* record = reader.next();
    if (record == nullptr) break;
    if (record->cells.empty()) continue;
    std::vector<std::string> cells(record->cells.begin(), record->cells.end());
    if (!record->comment) {
      sample.rows.push_back({std::move(cells), {}, record->line, record->quoted});
    } else if (sample.rows.empty()) {
      sample.comment = std::move(cells);
    }
  }
  sample.decimal = choose_decimal(sample);
  for (SampleRow& row : sample.rows) {
    for (const std::string& cell : row.cells) row.kinds.push_back(kind_of(cell, sample.decimal));
  }
  sample.width = commonest_width(sample.rows);
  return sample;
}

/// How much of the text this way of splitting it turns into numbers.
struct Yield {
  explicit Yield(const Sample& sample) {
    for (const SampleRow& row : sample.rows) {
      std::size_t numbers = 0;
      for (std::size_t i = 0; i < row.cells.size(); ++i) {
        if (!is_number(row.kinds[i])) continue;
        bytes += row.cells[i].size();
        ++numbers;
      }
      if (numbers > 1) ++vectors;
    }
  }

  std::size_t bytes = 0;
  std::size_t vectors = 0;  // rows with several numbers
};

}  // namespace

Sample take_sample(Input& input) {
  const auto sample_with = [&](char delimiter) {
    return input.look_ahead([&] { return split_with(input, delimiter); });
  };
  Sample best;
  std::size_t best_bytes = 0;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    Sample sample = sample_with(delimiter);
    const std::size_t bytes = Yield(sample).bytes;
    if (sample.width > 1 && (best.width == 0 || bytes > best_bytes)) {
      best = std::move(sample);
      best_bytes = bytes;
    }
  }
  // Names such as "item 12" hold blanks too, so blanks must do far better to be the delimiter.
  if (best.delimiter != '\t' || best_bytes == 0) {
    Sample sample = sample_with(blanks);
    const Yield yield(sample);
    if (2 * yield.vectors >= sample.rows.size() && yield.bytes > 2 * best_bytes) return sample;
  }
  if (best.width == 0) best = sample_with(no_delimiter);
  return best;
}

}  // namespace ecphor::tools
