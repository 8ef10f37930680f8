// demo: both kinds of memory, with nothing but what ships.
#include <fmt/format.h>
#include <stb_easy_font.h>

#include <algorithm>

#include "bench/stopwatch.hpp"
#include "cli/episodic_commands.hpp"
#include "cli/loaded_model.hpp"
#include "cli/names.hpp"
#include "ecphor/hierarchy.hpp"
#include "ecphor/xtensor.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour paper{255, 255, 255};
constexpr Colour ink{30, 30, 30};
constexpr Colour unseen{62, 84, 128};

/// A picture whose every dot is 2 x 2 pixels.
class Sheet {
 public:
  Sheet(std::size_t height, std::size_t width) : picture_({2 * height, 2 * width, 3}) {
    fill(0, 0, height, width, paper);
  }

  void fill(std::size_t top, std::size_t left, std::size_t height, std::size_t width,
            Colour colour) {
    for (std::size_t y = 2 * top; y < 2 * (top + height); ++y) {
      for (std::size_t x = 2 * left; x < 2 * (left + width); ++x) {
        std::ranges::copy(colour, picture_.view()[y][x].data());
      }
    }
  }

  void draw(std::size_t top, std::size_t left, Image grey) {
    for (std::size_t y = 0; y < grey.shape()[0]; ++y) {
      for (std::size_t x = 0; x < grey.shape()[1]; ++x) {
        fill(top + y, left + x, 1, 1, {grey[y][x][0], grey[y][x][0], grey[y][x][0]});
      }
    }
  }

  void write(std::size_t top, std::size_t left, std::string text) {
    std::vector<std::array<float, 16>> strokes(20 * text.size());  // 4 corners of x, y, z, colour
    strokes.resize(static_cast<std::size_t>(stb_easy_font_print(
        0, 0, text.data(), nullptr, strokes.data(), static_cast<int>(64 * strokes.size()))));
    for (const auto& corners : strokes) {
      const auto at = [&](std::size_t index) { return static_cast<std::size_t>(corners[index]); };
      fill(top + at(1), left + at(0), at(9) - at(1), at(8) - at(0), ink);
    }
  }

  [[nodiscard]] const Picture& picture() const { return picture_; }

 private:
  Picture picture_;
};

void show_episodes(const Path& out) {
  constexpr std::size_t numerals = 2;
  constexpr std::size_t keep = 20;
  constexpr std::size_t gap = 3;
  constexpr std::size_t margin = 54;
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

void show_concepts() {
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

}  // namespace

void run(const DemoCommand& command) {
  show_episodes(command.out);
  show_concepts();
}

}  // namespace ecphor::tools
