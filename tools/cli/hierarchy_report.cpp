#include "cli/hierarchy_report.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cli/result_table.hpp"
#include "cli/tables.hpp"
#include "experiments/nmi.hpp"

namespace ecphor::tools {
namespace {

constexpr std::size_t most_inner_levels = 4;
constexpr std::size_t most_branches = 12;
constexpr std::size_t most_names = 12;

/// Each name once, with how often it comes if that is more than once.
std::string list_names(const std::vector<std::string>& names) {
  std::vector<std::string> distinct;
  std::map<std::string, std::size_t> counts;
  for (const std::string& name : names) {
    if (counts[name]++ == 0) distinct.push_back(name);
  }
  const std::size_t more = distinct.size() - std::min(distinct.size(), most_names);
  distinct.resize(distinct.size() - more);
  for (std::string& name : distinct) {
    name = printable(name) + (counts[name] > 1 ? fmt::format(" (x{})", counts[name]) : "");
  }
  return fmt::format("{}{}", fmt::join(distinct, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace

std::vector<float> parse_betas(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<double> parts = parse_numbers(text, ':').value_or(std::vector<double>());
  if (parts.size() != 3 || !(parts[0] >= 1e-37 && parts[1] >= parts[0] && parts[1] <= 1e38) ||
      !(parts[2] >= 1 && parts[2] <= 100'000) || parts[2] != std::floor(parts[2])) {
    throw UsageError("--betas {}: it takes LO:HI:N, with 0 < LO <= HI and N from 1 to 100000",
                     text);
  }
  std::vector<float> betas;
  betas.reserve(static_cast<std::size_t>(parts[2]));
  for (int i = 0; i < parts[2]; ++i) {
    betas.push_back(static_cast<float>(
        parts[0] * std::pow(parts[1] / parts[0], i / std::max(parts[2] - 1, 1.0))));
  }
  betas.erase(std::unique(betas.begin(), betas.end()), betas.end());
  return betas;
}

HierarchyReport::HierarchyReport(HierarchyInput input)
    : input_(std::move(input)), memory_(input_.traces, input_.storage), hierarchy_(sweep()) {}

Hierarchy HierarchyReport::sweep() {
  input_.options.betas = input_.betas;
  buffer_.resize(
      Hierarchy::bytes(input_.cues.size(), input_.cues.width, input_.options, memory_->threads()));
  Progress progress("sweeping beta");
  return check(Hierarchy::sweep(*memory_, input_.cues.view(), buffer_, input_.options,
                                [&](float share) { progress.show(share); }),
               input_.title);
}

Vectors HierarchyReport::prototypes(const Level& level) {
  Vectors points{std::vector<float>(level.group_count * input_.cues.width), input_.cues.width};
  check(hierarchy_.prototypes(level, {points.values.data(), {points.size(), points.width}}),
        input_.title);
  return points;
}

std::vector<std::uint32_t> HierarchyReport::parents(const Level& fine, const Level& coarse) {
  std::vector<std::uint32_t> result(fine.group_count);
  check(hierarchy_.parents(fine, coarse, result), input_.title);
  return result;
}

double HierarchyReport::width(std::size_t level) const {
  const Level here = hierarchy_.level(level);
  // A grid's levels reach to the next beta; a refined sweep has left only the gaps that it doubts.
  const bool to_next = !input_.betas.empty() && level + 1 < hierarchy_.level_count();
  return std::log((to_next ? hierarchy_.level(level + 1).beta_from : here.beta_to) /
                  double{here.beta_from});
}

std::vector<std::size_t> HierarchyReport::main_levels() const {
  const std::size_t last = hierarchy_.level_count() - 1;
  std::vector<std::size_t> levels;
  for (std::size_t level = 1; level < last; ++level) {
    // One in which most cues are alone is only the way to the last.
    if (2 * hierarchy_.level(level).group_count <= input_.cues.size() + 1) levels.push_back(level);
  }
  std::ranges::stable_sort(levels, std::greater(), [&](std::size_t level) { return width(level); });
  levels.resize(std::min(levels.size(), most_inner_levels));
  const double widest = levels.empty() ? 0 : width(levels[0]);
  std::erase_if(levels, [&](std::size_t level) { return width(level) < widest / 6; });
  levels.push_back(0);
  if (last > 0) levels.push_back(last);
  std::ranges::sort(levels);
  return levels;
}

std::pair<std::size_t, double> HierarchyReport::best_level(const Labels& labels) const {
  std::pair<std::size_t, double> best{0, -1};
  for (std::size_t level = 0; level < hierarchy_.level_count(); ++level) {
    const double nmi = normalized_mutual_information(hierarchy_.level(level).groups, labels.of);
    if (nmi > best.second || (nmi == best.second && width(level) > width(best.first)))
      best = {level, nmi};
  }
  return best;
}

std::vector<double> HierarchyReport::restore(std::span<const float> vector) const {
  return input_.space ? input_.space->restore(vector) : tidy_all(vector);
}

std::string HierarchyReport::name(std::size_t cue) const {
  return input_.names.empty() ? std::to_string(cue) : input_.names[cue];
}

Json HierarchyReport::json() {
  const auto add_grouping = [&](Json& json, const Level& level) {
    json["groups"] = std::vector(level.groups.begin(), level.groups.end());
    for (const Labels& labels : input_.labels) {
      json["nmi"][labels.name] = normalized_mutual_information(level.groups, labels.of);
    }
  };
  Json result{{"title", input_.title}, {"levels", Json::array()}, {"sweep", Json::array()}};
  if (!input_.names.empty()) result["names"] = input_.names;

  const std::vector<std::size_t> main = main_levels();
  std::vector<std::size_t> with_prototypes = main;
  for (const Labels& labels : input_.labels) {
    const auto [level, nmi] = best_level(labels);
    with_prototypes.push_back(level);
    result["labels"].push_back({{"name", labels.name},
                                {"classes", labels.classes},
                                {"groups", labels.of},
                                {"best_level", level},
                                {"best_nmi", nmi}});
  }

  for (std::size_t index = 0; index < hierarchy_.level_count(); ++index) {
    const Level level = hierarchy_.level(index);
    Json json{{"beta_from", tidy(level.beta_from)}, {"beta_to", tidy(level.beta_to)}};
    add_grouping(json, level);
    json["main"] = std::ranges::count(main, index) > 0;
    if (index > 0) json["parents"] = parents(level, hierarchy_.level(index - 1));
    if (std::ranges::count(with_prototypes, index) > 0) {
      const Vectors points = prototypes(level);
      for (std::size_t group = 0; group < points.size(); ++group)
        json["prototypes"].push_back(restore(points[group]));
    }
    result["levels"].push_back(std::move(json));
  }
  for (std::size_t index = 0; index < hierarchy_.sample_count(); ++index) {
    Json json{{"beta", tidy(hierarchy_.sample(index).beta_from)}};
    add_grouping(json, hierarchy_.sample(index));
    result["sweep"].push_back(std::move(json));
  }
  return result;
}

void HierarchyReport::print(std::FILE* out) {
  std::vector<Level> levels;
  fmt::print(out, "{:>10}{:>10}{:>8}", "beta from", "to", "groups");
  for (const Labels& labels : input_.labels)
    fmt::print(out, "{:>16}", "NMI " + printable(labels.name));
  for (const std::size_t index : main_levels()) {
    const Level& level = levels.emplace_back(hierarchy_.level(index));
    fmt::print(out, "\n{:>10.4g}{:>10.4g}{:>8}", level.beta_from, level.beta_to, level.group_count);
    for (const Labels& labels : input_.labels) {
      fmt::print(out, "{:>16.2f}", normalized_mutual_information(level.groups, labels.of));
    }
  }
  fmt::print(out, "\n");
  if (levels.size() < hierarchy_.level_count()) {
    fmt::print(out, "These last longest of {} levels; --json has them all.\n",
               hierarchy_.level_count());
  }
  for (const Labels& labels : input_.labels) {
    const auto [index, nmi] = best_level(labels);
    const Level level = hierarchy_.level(index);
    fmt::print(out, "The best NMI with {} is {:.2f}: {} groups, from beta {:.4g}.\n",
               printable(labels.name), nmi, level.group_count, level.beta_from);
  }
  fmt::print(out, "\n");
  // Leaves are listed by name, so the level of single items would add nothing.
  if (levels.size() > 2 || (levels.size() == 2 && levels[1].group_count == input_.cues.size()))
    levels.pop_back();
  print_tree(out, levels);
}

void HierarchyReport::print_tree(std::FILE* out, const std::vector<Level>& levels) {
  struct Node {
    std::vector<std::string> names;
    std::vector<std::size_t> children;
  };
  std::vector<std::vector<Node>> nodes(levels.size() + 1);  // the first is a root above all levels
  nodes[0].resize(1);
  for (std::size_t depth = 1; depth <= levels.size(); ++depth)
    nodes[depth].resize(levels[depth - 1].group_count);
  for (std::size_t cue = 0; cue < input_.cues.size(); ++cue) {
    nodes.back()[levels.back().groups[cue]].names.push_back(name(cue));
  }
  for (std::size_t depth = levels.size(); depth > 0; --depth) {
    const auto above = depth > 1 ? parents(levels[depth - 1], levels[depth - 2])
                                 : std::vector<std::uint32_t>(nodes[1].size());
    for (std::size_t group = 0; group < above.size(); ++group) {
      if (nodes[depth][group].names.empty()) continue;
      Node& parent = nodes[depth - 1][above[group]];
      parent.children.push_back(group);
      std::ranges::copy(nodes[depth][group].names, back_inserter(parent.names));
    }
  }

  const std::function<void(std::size_t, std::size_t, const std::string&)> show =
      [&](std::size_t depth, std::size_t group, const std::string& indent) {
        const Node& node = nodes[depth][group];
        if (node.children.size() == 1) return show(depth + 1, node.children[0], indent);
        if (node.children.empty()) return fmt::print(out, "{}\n", list_names(node.names));
        fmt::print(out, "{} cues, in {} groups at beta {:.4g}\n", node.names.size(),
                   node.children.size(), levels[depth].beta_from);
        for (std::size_t i = 0; i < node.children.size(); ++i) {
          const std::size_t left = node.children.size() - i;
          if (i == most_branches && left > 1)
            return fmt::print(out, "{}`- and {} more groups\n", indent, left);
          fmt::print(out, "{}{}- ", indent, left == 1 ? '`' : '|');
          show(depth + 1, node.children[i], indent + (left == 1 ? "   " : "|  "));
        }
      };
  show(0, 0, "");
}

void HierarchyReport::write(const std::filesystem::path& path) {
  std::vector<std::string> columns;
  columns.reserve(hierarchy_.level_count());
  for (std::size_t level = 0; level < hierarchy_.level_count(); ++level) {
    columns.push_back(fmt::format("beta {}", hierarchy_.level(level).beta_from));
  }
  ResultTable groups({"cue"}, columns);
  for (std::size_t cue = 0; cue < input_.cues.size(); ++cue) {
    std::vector<double> row;
    row.reserve(columns.size());
    for (std::size_t level = 0; level < columns.size(); ++level)
      row.push_back(hierarchy_.level(level).groups[cue]);
    groups.add({name(cue)}, row);
  }
  if (ResultTable::is_table(path)) return groups.write(path);

  make_folder(path);
  groups.write(path / "hierarchy-groups.csv");
  for (const auto& [file, vectors] : {std::pair("hierarchy-traces.npy", &input_.traces),
                                      std::pair("hierarchy-cues.npy", &input_.cues)}) {
    std::vector<double> values;
    for (std::size_t row = 0; row < vectors->size(); ++row)
      std::ranges::copy(restore((*vectors)[row]), back_inserter(values));
    write_npy(path / file, values, {vectors->size(), vectors->width});
  }
  write_file(path / "hierarchy.json", {to_text(json())});
}

}  // namespace ecphor::tools
