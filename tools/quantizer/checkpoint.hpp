// A float model as training exports it: safetensors, with the sizes in its metadata.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "ecphor/shape.hpp"

namespace ecphor::tools {

using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Channels = Eigen::Array<float, 1, Eigen::Dynamic>;

/// A projection or a convolution, as a matrix (outputs by inputs) for each tap in reading order.
struct Layer {
  std::vector<Floats> taps;
  Channels bias;
  int side = 1;  ///< Of the kernel. 4 has stride 2; 3 and 4 are padded by 1.
  bool transposed = false;
};

struct Checkpoint {
  static constexpr float norm_epsilon = 1e-6F;

  Shape shape{};
  std::map<Site, Layer> layers;  ///< All but the codebook; decoder_fine is one layer.
  Floats codebook;
  Floats tokens;
  Floats positions;
};

/// The name of a matrix in a checkpoint, without ".weight".
std::string site_name(Site site);

/// Every site that has a Layer, in the order of the forward pass.
std::vector<Site> layer_sites(const Shape& shape);

/// The shape of a site's Layer, with every number 0.
Layer blank_layer(const Shape& shape, Site site);

Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace ecphor::tools
