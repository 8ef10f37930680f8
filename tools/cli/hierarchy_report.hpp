// A sweep, and the ways in which the command line shows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/labels.hpp"
#include "cli/output.hpp"
#include "cli/space.hpp"
#include "ecphor/hierarchy.hpp"

namespace ecphor::tools {

/// "LO:HI:N" as N betas, spaced geometrically. An empty text gives none.
std::vector<float> parse_betas(const std::string& text);

struct HierarchyInput {
  std::string title;
  Vectors traces;
  Vectors cues;
  std::vector<std::string> names;  ///< Of the cues; may be empty.
  std::vector<Labels> labels;      ///< Likewise.
  std::vector<float> betas;
  HierarchyOptions options;
  Storage storage = Storage::f32;
  std::optional<Space> space;  ///< In which results are to be given, if not as the vectors are.
};

class HierarchyReport {
 public:
  explicit HierarchyReport(HierarchyInput input);
  HierarchyReport(HierarchyReport&&) = delete;

  [[nodiscard]] const HierarchyInput& input() const { return input_; }
  [[nodiscard]] const Hierarchy& hierarchy() const { return hierarchy_; }

  Vectors prototypes(const Level& level);

  /// The index and the NMI of the level that agrees best with these labels; the widest of equals.
  [[nodiscard]] std::pair<std::size_t, double> best_level(const Labels& labels) const;

  Json json();
  void print(std::FILE* out = stdout);
  /// A .csv or .npy file of each cue's group at each level; or else a folder with that, the JSON
  /// and the vectors.
  void write(const std::filesystem::path& path);

 private:
  Hierarchy sweep();
  /// The log of the ratio of beta over which a level lasts.
  [[nodiscard]] double width(std::size_t level) const;
  /// The first level, the last, and the few between them that last longest.
  [[nodiscard]] std::vector<std::size_t> main_levels() const;
  std::vector<std::uint32_t> parents(const Level& fine, const Level& coarse);
  [[nodiscard]] std::vector<double> restore(std::span<const float> vector) const;
  [[nodiscard]] std::string name(std::size_t cue) const;
  void print_tree(std::FILE* out, const std::vector<Level>& levels);

  HierarchyInput input_;
  HeapMemory memory_;
  Bytes buffer_;
  Hierarchy hierarchy_;
};

}  // namespace ecphor::tools
