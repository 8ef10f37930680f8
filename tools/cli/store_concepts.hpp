// The hierarchy in a store's keys.
#pragma once

#include <vector>

#include "cli/hierarchy_report.hpp"
#include "cli/store_file.hpp"

namespace ecphor::tools {

class Concepts {
 public:
  /// `settings` has the title, the betas and the options; the vectors come from the store.
  Concepts(OpenStore& store, HierarchyInput settings);

  [[nodiscard]] const std::vector<Episode>& episodes() const { return episodes_; }
  /// Of the episodes that were swept, which in a large store are a sample.
  HierarchyReport& report() { return report_; }
  /// As the report's, but with a group for every episode, and their ids.
  Json json();

 private:
  HierarchyInput sample(OpenStore& store, HierarchyInput input);

  std::vector<Episode> episodes_;
  std::vector<std::size_t> stand_ins_;  ///< For each episode, its row in the sweep.
  HierarchyReport report_;
};

}  // namespace ecphor::tools
