#include "opencl/operators.hpp"

#include "episodic/stencil.hpp"

namespace ecphor::opencl {
namespace {

/// Blocks are smaller than the grid only where the arena would pass this, or the device's limits.
constexpr std::uint64_t ample_bytes = std::uint64_t{128} << 20U;

template <class T>
Remote<T> take(Arena& arena, std::uint64_t planes, std::size_t stride, bool whole) {
  const std::uint64_t place = arena.mark();
  arena.take<T>(planes * stride);
  return {place, stride, whole};
}

RemoteActivations fit(const Context& context, const Shape& shape) {
  const std::uint64_t limit = std::min({context.buffer_limit(), context.room(), ample_bytes});
  RemoteActivations buffers(shape, round_up(Canvas(shape).positions, block_positions));
  while (buffers.bytes > limit && buffers.block_cells > block_positions) {
    buffers = RemoteActivations(shape, round_up(buffers.block_cells / 2, block_positions));
  }
  return buffers;
}

}  // namespace

RemoteActivations::RemoteActivations(const Shape& shape, std::size_t cells_per_block)
    : block_cells(cells_per_block) {
  Arena counter;
  const Activations::Maps host = Activations(counter, shape).maps;
  const Canvas canvas(shape);
  Arena arena;
  const auto map = [&](const Map& like) {
    arena.take<Quad>(canvas.margin);
    return RemoteMap{take<Quad>(arena, like.planes_per_phase * like.phases, canvas.stride, true),
                     like.planes_per_phase, like.phases};
  };
  maps = {map(host.pixels), map(host.fine), map(host.coarse), map(host.squeezed),
          map(host.latents)};
  maps_end = arena.mark();
  tokens = take<Token>(arena, 1, canvas.stride, true);

  const std::size_t padded = shape.padded_cells();
  const auto all_cells = [&] { return take<Quad>(arena, shape.width / 4, padded, true); };
  sequence = {take<std::int16_t>(arena, shape.width, padded, true), all_cells(), all_cells()};
  block = {all_cells(), all_cells(), all_cells(),
           take<Quad>(arena, shape.hidden / 4, block_cells, false),
           take<std::int16_t>(arena, shape.codes, padded, true)};

  const std::size_t scores = shape.heads * round_up(shape.cells(), 4);
  sums = take<std::int32_t>(arena, std::max<std::size_t>(scores, shape.codes), block_cells, false);
  weights = take<Quad>(arena, scores / 4, block_cells, false);
  normalizers = take<float>(arena, shape.heads, block_cells, false);
  bytes = arena.peak();
}

DeviceOperators::DeviceOperators(Context& context, const Model& model)
    : context_(context),
      program_(context.program(network_source)),
      model_(model),
      shape_(model.shape()),
      canvas_(shape_),
      model_bytes_(context.allocate(model.bytes().size(), "the weights")),
      buffers_(fit(context, shape_)),
      arena_(context.allocate(buffers_.bytes, "the activations")) {
  context.write(model_bytes_, 0, model.bytes());
  context.fill(arena_, 0, static_cast<std::size_t>(buffers_.maps_end), rectified_zero);
}

int DeviceOperators::place_of(const void* constant) const {
  return static_cast<int>(static_cast<const std::byte*>(constant) - model_.bytes().data());
}

Product DeviceOperators::product(Site site, Remote<Quad> input, CellRange range, Region output,
                                 Finish finish) const {
  const Linear linear = model_.linear(site);
  Product result{};
  result.blocks = place_of(linear.weights);
  result.biases = place_of(linear.biases);
  result.scales = place_of(linear.scales);
  result.group_stride = result.quads_per_tap = narrow(linear.depth / 4);
  result.quad_stride = result.tap_count = 1;
  result.rows = narrow(linear.rows);
  result.input = input.from(range.first);
  result.positions = narrow(range.count);
  result.output = output;
  result.finish = finish;
  return result;
}

void DeviceOperators::multiply(const Product& product, const Buffer& matrix, std::size_t heads) {
  const auto positions = static_cast<std::size_t>(product.positions);
  const Grid grid{(positions + positions_per_item - 1) / positions_per_item,
                  static_cast<std::size_t>(product.rows) / 4, heads};
  context_.launch(program_, multiply_kernel, grid, product, matrix, arena_);
}

void DeviceOperators::convolve(Site site, const RemoteMap& input, const RemoteMap& output,
                               Finish finish) {
  each_phase(
      site, canvas_, input.planes_per_phase, [&](Site its, std::size_t phase, const Taps& taps) {
        const Region first = output.planes.from(phase * output.planes_per_phase * canvas_.stride);
        Product convolution = product(its, input.planes, {0, canvas_.positions}, first, finish);
        convolution.tap_count = narrow(taps.count);
        convolution.quads_per_tap /= convolution.tap_count;
        std::ranges::copy(taps.offsets, std::begin(convolution.taps));
        convolution.pitch = narrow(canvas_.pitch);
        multiply(convolution);
      });
}

void DeviceOperators::convolve(Site site, const RemoteMap& input, const RemoteMap& output) {
  convolve(site, input, output, to_bytes);
}

void DeviceOperators::convolve_onto(Site site, const RemoteMap& input, const RemoteMap& output) {
  convolve(site, input, output, onto_bytes);
}

void DeviceOperators::nearest_codes(const RemoteMap& latents, Remote<Token> codes) {
  each_range(canvas_.positions, [&](CellRange range) {
    const Region sums = buffers_.sums.from(0);
    multiply(product({Role::codebook}, latents.planes, range, sums, to_sums));
    const Columns columns{sums, codes.from(range.first), narrow(range.count), narrow(shape_.codes)};
    context_.launch(program_, strongest_rows_kernel, {range.count, 1, 1}, columns, arena_);
  });
}

void DeviceOperators::embed(Remote<Token> tokens, Remote<std::int16_t> stream) {
  const Columns columns{tokens.from(0), stream.from(0), narrow(shape_.cells()),
                        narrow(shape_.width)};
  context_.launch(program_, embed_kernel, {shape_.cells(), shape_.width, 1}, columns,
                  place_of(model_.tokens()), place_of(model_.positions()), model_bytes_, arena_);
}

void DeviceOperators::normalize(std::uint32_t index, Remote<std::int16_t> stream,
                                Remote<Quad> output, CellRange cells) {
  const Columns columns{stream.from(cells.first), output.from(cells.first), narrow(cells.count),
                        narrow(shape_.width)};
  context_.launch(program_, normalize_kernel, {cells.count, 1, 1}, columns,
                  model_.norm_gains()[index], narrow(model_.norm_floor()), arena_);
}

/// As on a CPU, keys and values stand where weights do: a plane of quads is a row of blocks.
void DeviceOperators::attend(std::uint32_t layer, Remote<Quad> queries, Remote<Quad> keys,
                             Remote<Quad> values, Remote<Quad> output, CellRange cells) {
  const int cell_quads = narrow((shape_.cells() + 3) / 4);
  const int head_planes = narrow(shape_.width / shape_.heads / 4);
  const int plane_blocks = narrow(keys.stride / 4);
  Product shared{};
  shared.tap_count = 1;
  shared.positions = narrow(cells.count);
  shared.head_blocks = head_planes * plane_blocks;

  Product scores = shared;
  scores.blocks = keys.from(0).place;
  scores.group_stride = 1;
  scores.quad_stride = plane_blocks;
  scores.rows = 4 * cell_quads;
  scores.input = queries.from(cells.first);
  scores.quads_per_tap = head_planes;
  scores.head_input = head_planes * scores.input.stride;
  scores.output = buffers_.sums.from(0);
  scores.head_output = scores.rows * scores.output.stride;
  scores.finish = to_sums;
  multiply(scores, arena_, shape_.heads);

  const Columns columns{scores.output, buffers_.weights.from(0), shared.positions,
                        narrow(shape_.cells())};
  const int normalizers = buffers_.normalizers.from(0).place;
  context_.launch(program_, softmax_kernel, {cells.count, 1, shape_.heads}, columns,
                  place_of(model_.score_scales() + std::size_t{layer} * shape_.heads), normalizers,
                  model_bytes_, arena_);

  Product means = shared;
  means.blocks = values.from(0).place;
  means.scales = normalizers;
  means.group_stride = plane_blocks;
  means.quad_stride = means.transposed = means.unsigned_input = 1;
  means.rows = 4 * head_planes;
  means.input = columns.output;
  means.quads_per_tap = cell_quads;
  means.head_input = cell_quads * means.input.stride;
  means.output = output.from(cells.first);
  means.head_output = head_planes * means.output.stride;
  means.finish = to_means;
  multiply(means, arena_, shape_.heads);
}

}  // namespace ecphor::opencl
