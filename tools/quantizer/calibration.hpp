// What each integer of the int8 path stands for, from the ranges that real images bring about.
#pragma once

#include <map>
#include <vector>

#include "quantizer/checkpoint.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {

/// For each channel, real = step * (integer - zero).
struct Coding {
  Channels step;
  Channels zero;
};

struct Calibration {
  std::map<Site, Coding> outputs;  ///< Of every layer.
  std::vector<Coding> norms;
  Coding pixels;
  Coding latents;                  ///< And of the codebook: one step for all channels.
  Coding stream;                   ///< One step too.
  std::vector<float> score_steps;  ///< [layers][heads]: of a query times a key.

  [[nodiscard]] const Coding& input_of(const Shape& shape, Site site) const;
};

/// Uses at most 512 of the images, evenly spaced.
Calibration calibrate(const Checkpoint& checkpoint, const ImageStack& images);

}  // namespace ecphor::tools
