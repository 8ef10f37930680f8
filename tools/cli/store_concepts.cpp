// concepts: the hierarchy in a store's keys, with a picture of each prototype.
#include "cli/store_concepts.hpp"

#include <algorithm>

#include "cli/store_commands.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

/// A sweep's time grows with the square of this. Further episodes follow their nearest among these.
constexpr std::size_t most_swept = 2000;
constexpr std::size_t most_betas = 32;
constexpr std::size_t most_pictures = 100;  ///< At one level.

/// Returns the files' names.
Json draw_prototypes(OpenStore& store, const std::vector<Episode>& episodes,
                     const std::vector<std::size_t>& groups, const Path& folder,
                     const Path& input) {
  std::vector<std::vector<EpisodeId>> members(std::ranges::max(groups) + 1);
  for (std::size_t index = 0; index < episodes.size(); ++index) {
    members[groups[index]].push_back(episodes[index].id);
  }
  make_folder(folder);
  Json files = Json::array();
  Picture picture(store.model().shape().image());
  for (const std::vector<EpisodeId>& ids : members) {
    const Path path = folder / fmt::format("{}.png", files.size());
    refuse_to_overwrite(path, {&input, 1});
    store.check(store->prototype(ids, picture.view()));
    write_png(path, picture);
    files.push_back(path.string());
  }
  return files;
}

}  // namespace

Concepts::Concepts(OpenStore& store, HierarchyInput settings)
    : episodes_(store.episodes()), report_(sample(store, std::move(settings))) {}

HierarchyInput Concepts::sample(OpenStore& store, HierarchyInput input) {
  if (episodes_.empty()) throw file_error(input.title, "it holds no episodes");
  const std::size_t count = std::min(episodes_.size(), most_swept);
  stand_ins_.assign(episodes_.size(), count);
  input.traces.width = key_width;
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t index = row * episodes_.size() / count;
    std::ranges::copy(store.check(store->key(episodes_[index].id)),
                      back_inserter(input.traces.values));
    input.names.push_back(std::to_string(episodes_[index].id));
    stand_ins_[index] = row;
  }
  input.cues = input.traces;
  input.options.max_betas = most_betas;

  HeapMemory swept(input.traces, Storage::f32);
  for (std::size_t index = 0; index < episodes_.size(); ++index) {
    if (stand_ins_[index] < count) continue;
    Key key = store.check(store->key(episodes_[index].id));
    stand_ins_[index] = store.check(swept->step(key, key, input.options.retrieval)).nearest;
  }
  return input;
}

Json Concepts::json() {
  Json json = report_.json();
  json.erase("names");
  for (const Episode& episode : episodes_) json["ids"].push_back(episode.id);
  for (const char* const part : {"levels", "sweep"}) {
    for (Json& grouping : json[part]) {
      Json all = Json::array();
      for (const std::size_t row : stand_ins_) all.push_back(grouping["groups"][row]);
      grouping["groups"] = std::move(all);
    }
  }
  return json;
}

void run(const ConceptsCommand& command) {
  HierarchyInput settings;
  settings.title = command.store.string();
  settings.betas = parse_betas(command.betas);
  OpenStore store(command.store, StoreFile::Access::read);
  Concepts concepts(store, std::move(settings));
  const std::vector<Episode>& episodes = concepts.episodes();
  HierarchyReport& report = concepts.report();

  Json json = concepts.json();
  for (std::size_t level = 0; !command.out.empty() && level < json["levels"].size(); ++level) {
    const std::size_t count = report.hierarchy().level(level).group_count;
    if (count > most_pictures) continue;
    Json& each = json["levels"][level];
    each["images"] = draw_prototypes(store, episodes, each["groups"],
                                     command.out / fmt::format("level-{}", level), command.store);
  }
  if (command.json) return print_json(json);

  if (episodes.size() > most_swept)
    fmt::print("Of {} episodes, these {} are evenly spaced.\n", episodes.size(), most_swept);
  report.print();
  if (!command.out.empty())
    fmt::print("\nThe prototypes are in {}\n", (command.out / "level-N" / "GROUP.png").string());
}

}  // namespace ecphor::tools
