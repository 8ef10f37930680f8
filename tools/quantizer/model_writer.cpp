#include "quantizer/model_writer.hpp"

#include <cstring>
#include <vector>

#include "ecphor/engine.hpp"

namespace ecphor::tools {

ModelWriter::ModelWriter(const Shape& shape)
    : shape_(shape),
      layout_(check(model_format::Layout::of(shape), "the model's sizes")),
      bytes_(layout_.end) {}

void ModelWriter::set_row(Site site, std::size_t row, std::span<const std::int8_t> weights,
                          std::int32_t bias, float scale) {
  const std::size_t start = layout_.offset(shape_, site);
  const std::size_t rows = matrix_shape(shape_, site.role).rows;
  std::int32_t sum = 0;
  for (std::size_t input = 0; input < weights.size(); ++input) {
    at<std::int8_t>(start + 12 * rows)[model_format::weight_index(row, input, weights.size())] =
        weights[input];
    sum += weights[input];
  }
  at<float>(start)[row] = scale;
  at<std::int32_t>(start + 4 * rows)[row] = bias;
  at<std::int32_t>(start + 8 * rows)[row] = bias - 128 * sum;
}

Bytes ModelWriter::finish(std::uint32_t norm_floor) && {
  const model_format::Header header{{}, shape_, norm_floor, 0, 0};
  std::memcpy(bytes_.data(), &header, sizeof header);
  Envelope::seal(bytes_, model_format::format);

  Bytes arena(Engine::arena_bytes(shape_));
  Engine engine = check(Engine::open(bytes_, arena), "the quantized model");
  const std::size_t height = shape_.grid_height;
  const std::size_t width = shape_.grid_width;
  const std::vector hidden(shape_.cells(), static_cast<Token>(shape_.codes));
  const View<std::int16_t, 3> prior(
      at<std::int16_t>(layout_.prior), {height, width, shape_.codes},
      {static_cast<std::ptrdiff_t>(width), 1, static_cast<std::ptrdiff_t>(shape_.padded_cells())});
  check(engine.predict({hidden.data(), {height, width}}, prior), "the quantized model");

  Envelope::seal(bytes_, model_format::format);
  return std::move(bytes_);
}

}  // namespace ecphor::tools
