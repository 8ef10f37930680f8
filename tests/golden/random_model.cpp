#include "golden/random_model.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ecphor/cue_tables.hpp"
#include "ecphor/engine.hpp"
#include "golden/bench.hpp"

namespace ecphor::golden {
namespace {

constexpr std::uint32_t regions_across = 2;

class Writer {
 public:
  Writer(const RandomModel& model, std::span<std::byte> file)
      : shape_(model.shape),
        layout_(*model_format::Layout::of(shape_)),
        file_(file),
        random_(model.seed),
        extreme_(model.extreme) {}

  void draw_matrices(Role role) {
    const auto [count, rows, depth] = matrix_shape(shape_, role);
    const float scale =
        extreme_ ? 64 : (role == Role::head ? 0.1F : 0.01F) / std::sqrt(static_cast<float>(depth));
    for (std::uint32_t each = 0; each < count * rows; ++each) {
      const std::size_t start = layout_.offset(shape_, {role, each / rows});
      const std::size_t row = each % rows;
      auto* const weights = at<std::int8_t>(start + std::size_t{12} * rows);
      std::int32_t sum = 0;
      for (std::size_t input = 0; input < depth; ++input) {
        auto weight = static_cast<std::int8_t>(between(role == Role::codebook ? -127 : -128, 127));
        // Rows of one sign make the largest sums.
        if (extreme_ && each % 3 == 0 && input > 0) {
          weight = weights[model_format::weight_index(row, 0, depth)];
        }
        weights[model_format::weight_index(row, input, depth)] = weight;
        sum += weight;
      }
      const std::int32_t reach = extreme_ && each % 5 == 0 ? model_format::bias_limit : 3000;
      const std::int32_t bias = between(-reach, reach);
      at<float>(start)[row] = scale;
      at<std::int32_t>(start)[rows + row] = bias;
      at<std::int32_t>(start)[std::size_t{2} * rows + row] = bias - 128 * sum;
    }
  }

  void draw_tables() {
    const std::int32_t reach = extreme_ ? model_format::embedding_limit - 1 : 300;
    const auto entry = [&] { return static_cast<std::int16_t>(between(-reach, reach)); };
    std::generate_n(at<std::int16_t>(layout_.tokens), (shape_.codes + 1) * shape_.width, entry);
    std::generate_n(at<std::int16_t>(layout_.positions), shape_.padded_cells() * shape_.width,
                    entry);
    std::fill_n(at<float>(layout_.norm_gains), 2 * shape_.layers + 1, extreme_ ? 1000.0F : 6.0F);
    std::fill_n(at<float>(layout_.score_scales), shape_.layers * shape_.heads,
                extreme_ ? 0x1p-14F : 0x1p-11F);
  }

  void draw_cue_tables() {
    const auto bytes = static_cast<std::uint32_t>(CueTables::bytes(shape_, regions_across));
    auto* const section = at<model_format::Section>(layout_.end);
    std::ranges::copy(CueTables::tag, section->tag.begin());
    section->bytes = bytes;
    ++sections_;

    auto* const settings = at<CueTables::Settings>(layout_.end + sizeof *section);
    *settings = {.keep = 1,
                 .shifts = 1,
                 .threshold = 0.5F,
                 .layers = shape_.layers,
                 .regions_down = 1,
                 .regions_across = regions_across,
                 .key_scales = {},
                 .key_offsets = {}};
    settings->key_scales.fill(0.01F);
    auto* const weights = std::generate_n(
        reinterpret_cast<std::int16_t*>(settings + 1), 8 * (shape_.codes + shape_.cells()),
        [&] { return static_cast<std::int16_t>(between(-44, 44)); });
    std::generate_n(reinterpret_cast<std::int8_t*>(weights),
                    key_width * regions_across * shape_.width,
                    [&] { return static_cast<std::int8_t>(between(-127, 127)); });
  }

  /// The prior is what the rest of the model makes of the hidden grid.
  void finish(std::span<std::byte> arena) {
    const model_format::Header header{{}, shape_, 1, sections_, 0};
    std::memcpy(file_.data(), &header, sizeof header);
    Envelope::seal(file_, model_format::format);

    const std::size_t height = shape_.grid_height;
    const std::size_t width = shape_.grid_width;
    const auto hidden = static_cast<Token>(shape_.codes);
    const View<std::int16_t, 3> prior(at<std::int16_t>(layout_.prior),
                                      {height, width, shape_.codes},
                                      {static_cast<std::ptrdiff_t>(width), 1,
                                       static_cast<std::ptrdiff_t>(shape_.padded_cells())});
    must(Engine::open(file_, arena)->predict({&hidden, {height, width}, {0, 0}}, prior));
    Envelope::seal(file_, model_format::format);
  }

 private:
  template <class T>
  T* at(std::size_t offset) {
    return reinterpret_cast<T*>(&file_[offset]);
  }

  std::int32_t between(std::int32_t lowest, std::int32_t highest) {
    if (extreme_) return random_.below(2) == 0 ? lowest : highest;
    const auto choices = static_cast<std::uint32_t>(highest - lowest + 1);
    return lowest + static_cast<std::int32_t>(random_.below(choices));
  }

  Shape shape_;
  model_format::Layout layout_;
  std::span<std::byte> file_;
  Random random_;
  bool extreme_;
  std::uint32_t sections_ = 0;
};

}  // namespace

std::size_t RandomModel::bytes() const {
  const std::size_t section =
      sizeof(model_format::Section) + round_up(CueTables::bytes(shape, regions_across), 16);
  return model_format::Layout::of(shape)->end + (cue_tables ? section : 0);
}

void RandomModel::write(std::span<std::byte> file, std::span<std::byte> arena) const {
  std::ranges::fill(file, std::byte{});
  Writer writer(*this, file);
  for (std::size_t role = 0; role < role_count; ++role) {
    writer.draw_matrices(static_cast<Role>(role));
  }
  writer.draw_tables();
  if (cue_tables) writer.draw_cue_tables();
  writer.finish(arena);
}

}  // namespace ecphor::golden
