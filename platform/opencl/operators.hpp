// The int8 operators for a device: what forward.hpp calls, as launches of network.cl's kernels.
// Planes and maps are laid out as on a CPU, with signed activations.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "episodic/operators.hpp"
#include "opencl/sources.hpp"

namespace ecphor::opencl {

/// Planes in the device's arena: for all cells, or else for the block that is being worked on.
template <class T>
struct Remote {
  std::uint64_t place;
  std::size_t stride;
  bool whole;

  [[nodiscard]] Region from(std::size_t position) const {
    return {narrow(place + (whole ? position * sizeof(T) : 0)), narrow(stride)};
  }
};

struct RemoteMap {
  Remote<Quad> planes;
  std::size_t planes_per_phase;
  std::size_t phases;
};

/// Nothing shares bytes with a map, so its borders are blanked once and never written again.
struct RemoteActivations {
  struct Maps {
    RemoteMap pixels, fine, coarse, squeezed, latents;
  };
  struct Sequence {
    Remote<std::int16_t> stream;
    Remote<Quad> keys, values;
  };
  struct Block {
    Remote<Quad> normed, queries, mixed, hidden;
    Remote<std::int16_t> logits;
  };

  /// A block has so many cells: all of them, if there is room.
  RemoteActivations(const Shape& shape, std::size_t cells_per_block);

  std::size_t block_cells;
  Maps maps{};
  std::uint64_t maps_end = 0;
  Remote<Token> tokens{};  ///< One for each cell, or for each position of a map.
  Sequence sequence{};
  Block block{};
  Remote<std::int32_t> sums{};  ///< Attention's scores, or the codebook's.
  Remote<Quad> weights{};
  Remote<float> normalizers{};
  std::uint64_t bytes = 0;
};

class DeviceOperators {
 public:
  /// Copies the model. Context::finish tells whether that worked.
  DeviceOperators(Context& context, const Model& model);

  [[nodiscard]] const Buffer& arena() const { return arena_; }
  [[nodiscard]] const RemoteActivations& buffers() const { return buffers_; }
  RemoteActivations::Maps& maps() { return buffers_.maps; }
  RemoteActivations::Sequence& sequence() { return buffers_.sequence; }

  template <class Work>
  void each_block(Work work) {
    each_range(shape_.cells(), [&](CellRange cells) { work(cells, buffers_.block); });
  }

  void convolve(Site site, const RemoteMap& input, const RemoteMap& output);
  void convolve_onto(Site site, const RemoteMap& input, const RemoteMap& output);
  void nearest_codes(const RemoteMap& latents, Remote<Token> codes);

  void embed(Remote<Token> tokens, Remote<std::int16_t> stream);
  void normalize(std::uint32_t index, Remote<std::int16_t> stream, Remote<Quad> output,
                 CellRange cells);

  void project(Site site, Remote<Quad> input, Remote<Quad> output, CellRange cells) {
    multiply(product(site, input, cells, output.from(cells.first), to_bytes));
  }
  void project(Site site, Remote<Quad> input, Remote<std::int16_t> logits, CellRange cells) {
    multiply(product(site, input, cells, logits.from(cells.first), to_shorts));
  }
  void project_onto(Site site, Remote<Quad> input, Remote<std::int16_t> stream, CellRange cells) {
    multiply(product(site, input, cells, stream.from(cells.first), onto_shorts));
  }

  /// The values' blocks are transposed on their way into local memory, so there is nothing to do.
  void prepare_attention(Remote<Quad>, Remote<Quad>) {}
  void attend(std::uint32_t layer, Remote<Quad> queries, Remote<Quad> keys, Remote<Quad> values,
              Remote<Quad> output, CellRange cells);

 private:
  template <class Work>
  void each_range(std::size_t positions, Work work) const {
    for (std::size_t first = 0; first < positions; first += buffers_.block_cells) {
      work(CellRange{first, std::min(buffers_.block_cells, positions - first)});
    }
  }

  [[nodiscard]] int place_of(const void* constant) const;
  /// One of the model's matrices, with a single tap.
  [[nodiscard]] Product product(Site site, Remote<Quad> input, CellRange range, Region output,
                                Finish finish) const;
  void multiply(const Product& product) { multiply(product, model_bytes_, 1); }
  void multiply(const Product& product, const Buffer& matrix, std::size_t heads);
  void convolve(Site site, const RemoteMap& input, const RemoteMap& output, Finish finish);

  Context& context_;
  const Program& program_;
  Model model_;
  Shape shape_;
  Canvas canvas_;
  Buffer model_bytes_;
  RemoteActivations buffers_;
  Buffer arena_;
};

}  // namespace ecphor::opencl
