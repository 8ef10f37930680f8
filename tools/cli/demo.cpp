// demo: both kinds of memory, and the store that joins them, with nothing but what ships.
#include <fmt/format.h>

#include <algorithm>

#include "bench/stopwatch.hpp"
#include "cli/episodic_commands.hpp"
#include "cli/loaded_model.hpp"
#include "cli/names.hpp"
#include "cli/sheet.hpp"
#include "ecphor/hierarchy.hpp"
#include "ecphor/store.hpp"
#include "ecphor/xtensor.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

constexpr std::size_t gap = 3;
constexpr std::size_t margin = 54;

void show_episodes(const Path& out) {
  constexpr std::size_t numerals = 2;
  constexpr std::size_t keep = 20;
  constexpr std::size_t heading = 15;

  LoadedModel model = LoadedModel::named("digits");
  Engine& engine = model.engine();
  const auto [height, width, colours] = model.shape().image();
  const Path strip_file = shipped_file("demo-digits.png");
  const ImageStack strip = read_images({&strip_file, 1}, {numerals * height, width, colours});

  constexpr auto strategies = names<Attention>;
  const std::size_t group_width = 3 * (width + gap) + 3 * gap;
  Sheet sheet(heading + strategies.size() * (height + gap),
              margin + numerals * group_width - 3 * gap);
  std::vector<std::byte> trace(trace_bytes(model.shape(), keep));
  Picture recalled(model.shape().image());

  fmt::print("Episodic memory: a {} x {} image of {} bytes, kept as {} of its {} cells ({})\n\n",
             height, width, recalled.pixels.size(), keep, model.shape().cells(),
             engine.isa().name());
  fmt::print("  attention   bytes   remember     recall\n");
  for (std::size_t row = 0; row < strategies.size(); ++row) {
    const MemorizeOptions options{.attention = static_cast<Attention>(row), .keep = keep};
    const std::size_t top = heading + row * (height + gap);
    sheet.write(top + height / 2 - 3, gap, std::string(strategies[row]));

    for (std::size_t numeral = 0; numeral < numerals; ++numeral) {
      const Image image(strip[0][numeral * height].data(), model.shape().image());
      const auto left = [&](std::size_t column) {
        return margin + numeral * group_width + column * (width + gap);
      };
      const auto remember = [&] { return check(engine.memorize(image, trace, options), "demo"); };
      const auto recall = [&] { check(engine.recall(trace, recalled.view()), "demo"); };

      const Memorized kept = remember();
      sheet.draw(top, left(0), image);
      sheet.draw(top, left(1), image);
      const auto tokens = engine.tokens();
      for (const auto& [y, x] :
           xt::argwhere(xt::equal(tokens, static_cast<Token>(model.shape().codes)))) {
        sheet.fill(top + y * cell_pixels, left(1) + x * cell_pixels, cell_pixels, cell_pixels,
                   unseen);
      }
      recall();
      sheet.draw(top, left(2), recalled.view());

      if (row == 0) {
        std::size_t column = 0;
        for (const char* const title : {"original", "attended", "recalled"}) {
          sheet.write(gap + 1, left(column++) + 7, title);
        }
      }
      if (numeral == 0) {
        fmt::print("  {:<10}{:>7}{:>8.0f} us{:>8.0f} us\n", strategies[row], kept.bytes,
                   time_calls(0.02, remember).median_us, time_calls(0.02, recall).median_us);
      }
    }
  }
  make_folder(out);
  write_png(out / "episodes.png", sheet.picture());
  fmt::print("\n  The picture is in {}\n\n", (out / "episodes.png").string());
}

void show_levels() {
  constexpr std::array things{"beagle", "collie", "spaniel", "persian", "siamese", "tabby",
                              "birch",  "maple",  "oak",     "daisy",   "rose",    "tulip"};
  constexpr std::size_t count = things.size();
  constexpr std::size_t width = 2 + 4 + count;

  // Made-up features: one for animal or plant, one for dog, cat, tree or flower, and one of its
  // own.
  xt::xtensor<float, 2> traces = xt::zeros<float>({count, width});
  Memory<count, width> memory(chosen_isa());
  for (std::size_t i = 0; i < count; ++i) {
    traces(i, i / 6) = 1.0F;
    traces(i, 2 + i / 3) = 0.6F;
    traces(i, 6 + i) = 0.4F;
    check(memory.store(xt::row(traces, static_cast<std::ptrdiff_t>(i))), "demo");
  }
  Bytes buffer(Hierarchy::bytes(count, width, {}));
  const Hierarchy hierarchy = check(Hierarchy::sweep(memory, traces, buffer), "demo");

  fmt::print("Associative memory: {} traces with no labels, cued with \"{}\"\n\n", count,
             things[0]);
  fmt::print("   beta  support  what comes back\n");
  for (std::size_t index = hierarchy.level_count() - 1; index > 0; --index) {
    const Level level = hierarchy.level(index);
    xt::xtensor_fixed<float, xt::xshape<width>> state;
    const float beta = std::sqrt(level.beta_from * level.beta_to);
    const Retrieval hit = check(memory.retrieve(xt::row(traces, 0), state, {.beta = beta}), "demo");
    std::vector<const char*> members;
    for (std::size_t i = 0; i < count; ++i) {
      if (level.groups[i] == level.groups[0]) members.push_back(things[i]);
    }
    fmt::print("  {:>5.1f}  {:>7.1f}  the {} {}\n", hit.beta, hit.support,
               members.size() == 1 ? "item" : "prototype of", fmt::join(members, ", "));
  }
}

/// Ten handwritings each of four numerals, in turn. The last of each is never stored.
class StoreDemo {
 public:
  static constexpr std::size_t kinds = 4;
  static constexpr std::size_t stored = 9 * kinds;

  StoreDemo() {
    for (std::size_t index = 0; index < stored; ++index)
      check(store_.remember(numeral(index)), "demo");
    fmt::print("\nThe episode store: {} numerals in {} bytes\n\n", stored, flash_.size());
  }

  void show_cues() {
    constexpr Region top{0, 0, 56, 12};
    Bytes buffer(Cue::bytes(model_.shape()));
    Cue cue = check(Cue::create(model_.engine(), buffer), "demo");
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t index = 5 * column;
      check(cue.see(numeral(index), top), "demo");
      const Recognition found = check(store_.recall(cue, picture_.view()), "demo");
      const EpisodeId id = found.best[0].episode.id;
      draw(0, column, "cue", numeral(index));
      sheet_.fill(gap + top.height, left(column), height - top.height, width, unseen);
      draw(1, column, "episode", picture_.view());
      check(store_.recall(id, picture_.view(), {.support = 8}), "demo");
      draw(2, column, "its gist", picture_.view());
      fmt::print("  The top 12 rows of numeral {:>2} recall episode {:>2}, familiarity {:.2f}\n",
                 index, id, found.familiarity);
    }
    const Recognition other = check(store_.search(numeral(stored)), "demo");
    fmt::print("  A handwriting that it never saw is {}, familiarity {:.2f}\n",
               other.familiar ? "familiar" : "new", other.familiarity);
  }

  void show_concepts() {
    xt::xtensor_fixed<float, xt::xshape<stored, key_width>> keys;
    Memory<stored, key_width> memory(chosen_isa());
    for (EpisodeId id = 0; id < stored; ++id) {
      const Key key = check(store_.key(id), "demo");
      std::ranges::copy(key, &keys(id, 0));
      check(memory.store(key), "demo");
    }
    Bytes buffer(Hierarchy::bytes(stored, key_width, {}));
    const Hierarchy hierarchy = check(Hierarchy::sweep(memory, keys, buffer), "demo");
    Level level = hierarchy.level(1);
    for (std::size_t index = 2; index + 1 < hierarchy.level_count(); ++index) {
      const Level other = hierarchy.level(index);
      if (other.beta_to / other.beta_from > level.beta_to / level.beta_from) level = other;
    }
    fmt::print("  With no labels, the level that lasts longest has {} concepts:\n",
               level.group_count);
    for (std::size_t group = 0; group < std::min(level.group_count, columns); ++group) {
      std::vector<EpisodeId> members;
      for (EpisodeId id = 0; id < stored; ++id) {
        if (level.groups[id] == group) members.push_back(id);
      }
      check(store_.prototype(members, picture_.view()), "demo");
      fmt::print("    episodes {:>2}\n", fmt::join(members, " "));
      draw(3, group, "concepts", picture_.view());
    }
  }

  void save(const Path& file) const {
    write_png(file, sheet_.picture());
    fmt::print("\n  The picture is in {}\n", file.string());
  }

 private:
  static constexpr std::size_t columns = 5;
  static constexpr std::size_t height = 28;
  static constexpr std::size_t width = 56;
  static constexpr StoreShape shape{stored, 20};
  static constexpr std::uint32_t sector = 1024;

  static std::size_t left(std::size_t column) { return margin + column * (width + gap); }

  [[nodiscard]] Image numeral(std::size_t index) const {
    return {strip_[0][index * height].data(), {height, width, 1}};
  }

  void draw(std::size_t row, std::size_t column, const char* title, Image image) {
    const std::size_t top = gap + row * (height + gap);
    sheet_.write(top + height / 2 - 3, gap, title);
    sheet_.draw(top, left(column), image);
  }

  Store open() {
    check(Store::format(medium_, model_.model(), shape), "demo");
    return check(Store::open(medium_, model_.engine(), buffer_), "demo");
  }

  LoadedModel model_ = LoadedModel::named("digits");
  ImageStack strip_ =
      read_images({{shipped_file("demo-numerals.png")}}, {(stored + kinds) * height, width, 1});
  Bytes flash_ = Bytes(Store::medium_bytes(model_.shape(), shape, 1, sector));
  RamMedium medium_{flash_, sector};
  Bytes buffer_ = Bytes(Store::buffer_bytes(model_.shape(), shape, medium_.geometry()));
  Store store_ = open();
  Picture picture_{{height, width, 1}};
  Sheet sheet_{gap + 4 * (height + gap), left(columns)};
};

}  // namespace

void run(const DemoCommand& command) {
  show_episodes(command.out);
  show_levels();
  StoreDemo store;
  store.show_cues();
  store.show_concepts();
  store.save(command.out / "store.png");
}

}  // namespace ecphor::tools
