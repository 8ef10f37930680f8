#include "ecphor/model.hpp"

#include <algorithm>
#include <array>

namespace ecphor {
namespace {

using model_format::Section;

bool scales_are_sound(const float* scales, std::size_t count) {
  return std::all_of(scales, scales + count, [](float scale) {
    return scale >= model_format::smallest_scale && scale <= model_format::largest_scale;
  });
}

bool embeddings_are_sound(std::span<const std::int16_t> table) {
  const auto [lowest, highest] = std::ranges::minmax(table);
  return lowest > -model_format::embedding_limit && highest < model_format::embedding_limit;
}

/// Targets read one bias or the other, so the two must agree for all to give the same bits.
bool biases_are_sound(const Linear& linear) {
  for (std::size_t group = 0; group < linear.rows; group += 4) {
    std::array<std::int32_t, 16> sums{};
    const std::int8_t* blocks = linear.weights + group * linear.depth;
    for (std::size_t block = 0; block < linear.depth / 4; ++block) {
      for (std::size_t i = 0; i < 16; ++i) sums[i] += blocks[16 * block + i];
    }
    for (std::size_t row = 0; row < 4; ++row) {
      const std::int32_t bias = linear.biases[group + row];
      const std::int32_t* quad = &sums[4 * row];
      if (bias < -model_format::bias_limit || bias > model_format::bias_limit ||
          linear.offset_biases[group + row] !=
              bias - 128 * (quad[0] + quad[1] + quad[2] + quad[3])) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

Result<Model> Model::open(std::span<const std::byte> bytes) {
  const auto file = Envelope::open(bytes, model_format::format);
  if (!file) return file.status();
  if (file->size() < sizeof(model_format::Header)) return Status::malformed;

  const auto& header = *reinterpret_cast<const model_format::Header*>(file->data());
  const auto layout = model_format::Layout::of(header.shape);
  if (!layout) return layout.status();
  if (layout->end > file->size() || header.reserved != 0) return Status::malformed;

  const Model model(file->data(), *layout);
  if (!model.sections_fill_the_rest() || !model.constants_are_sound()) return Status::malformed;
  return model;
}

bool Model::sections_fill_the_rest() const {
  std::size_t offset = layout_.end;
  for (std::uint32_t index = 0; index < header().sections; ++index) {
    if (offset + sizeof(Section) > bytes().size()) return false;
    const std::size_t size = at<Section>(offset)->bytes;
    offset += sizeof(Section);
    if (size > bytes().size() - offset) return false;
    offset += round_up(size, 16);
  }
  return offset == bytes().size();
}

bool Model::constants_are_sound() const {
  for (std::size_t each = 0; each < role_count; ++each) {
    const auto role = static_cast<Role>(each);
    for (std::uint32_t index = 0; index < matrix_shape(shape(), role).count; ++index) {
      const Linear matrix = linear({role, index});
      if (!scales_are_sound(matrix.scales, matrix.rows) || !biases_are_sound(matrix)) return false;
    }
  }
  // Codebook rows become the decoder's activations.
  const Linear codebook = linear({Role::codebook});
  const std::span entries(codebook.weights, codebook.rows * codebook.depth);
  return std::ranges::min(entries) >= -model_format::activation_limit &&
         embeddings_are_sound({tokens(), (shape().codes + std::size_t{1}) * shape().width}) &&
         embeddings_are_sound({positions(), shape().padded_cells() * shape().width}) &&
         scales_are_sound(norm_gains(), 2 * shape().layers + 1) &&
         scales_are_sound(score_scales(), std::size_t{shape().layers} * shape().heads) &&
         norm_floor() >= 1 && norm_floor() < (1U << 30U);
}

std::span<const std::byte> Model::section(std::string_view tag) const {
  for (std::size_t offset = layout_.end; offset < bytes().size();) {
    const Section& section = *at<Section>(offset);
    offset += sizeof(Section);
    if (tag == std::string_view(section.tag.begin(), std::ranges::find(section.tag, '\0'))) {
      return bytes().subspan(offset, section.bytes);
    }
    offset += round_up(section.bytes, 16);
  }
  return {};
}

}  // namespace ecphor
