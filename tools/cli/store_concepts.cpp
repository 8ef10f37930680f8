// concepts: the hierarchy in a store's keys, with a picture of each prototype.
#include <algorithm>

#include "cli/hierarchy_report.hpp"
#include "cli/store_commands.hpp"
#include "cli/store_file.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

/// A sweep's time grows with the square of this. Further episodes follow their nearest among these.
constexpr std::size_t most_swept = 2000;
constexpr std::size_t most_betas = 32;
constexpr std::size_t most_pictures = 100;  ///< At one level.

struct Sample {
  HierarchyInput input;
  std::vector<std::size_t> stand_ins;  ///< For each episode, its row in the input.
};

Sample sample_of(OpenStore& store, const std::vector<Episode>& episodes) {
  const std::size_t count = std::min(episodes.size(), most_swept);
  Sample sample{{}, std::vector(episodes.size(), count)};
  HierarchyInput& input = sample.input;
  input.traces.width = key_width;
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t index = row * episodes.size() / count;
    std::ranges::copy(store.check(store->key(episodes[index].id)),
                      back_inserter(input.traces.values));
    input.names.push_back(std::to_string(episodes[index].id));
    sample.stand_ins[index] = row;
  }
  input.cues = input.traces;
  input.options.max_betas = most_betas;

  HeapMemory swept(input.traces, Storage::f32);
  for (std::size_t index = 0; index < episodes.size(); ++index) {
    if (sample.stand_ins[index] < count) continue;
    Key key = store.check(store->key(episodes[index].id));
    sample.stand_ins[index] = store.check(swept->step(key, key)).nearest;
  }
  return sample;
}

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

void run(const ConceptsCommand& command) {
  std::vector<float> betas = parse_betas(command.betas);
  OpenStore store(command.store, StoreFile::Access::read);
  const std::vector<Episode> episodes = store.episodes();
  if (episodes.empty()) throw file_error(command.store, "it holds no episodes");
  Sample sample = sample_of(store, episodes);
  sample.input.title = command.store.string();
  sample.input.betas = std::move(betas);
  HierarchyReport report(std::move(sample.input));

  Json json = report.json();
  json.erase("names");
  for (const Episode& episode : episodes) json["ids"].push_back(episode.id);
  for (const char* const part : {"levels", "sweep"}) {
    for (Json& grouping : json[part]) {
      Json all = Json::array();
      for (const std::size_t row : sample.stand_ins) all.push_back(grouping["groups"][row]);
      grouping["groups"] = std::move(all);
    }
  }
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
