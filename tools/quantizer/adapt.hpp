// Fits a model's cue tables to images, with no labels.
#pragma once

#include <optional>

#include "ecphor/isa.hpp"
#include "ecphor/model.hpp"
#include "readers/files.hpp"
#include "readers/images.hpp"

namespace ecphor::tools {

struct AdaptOptions {
  std::optional<std::size_t> keep{};  ///< By default a fifth of the cells.
  bool places = false;  ///< A cue is a place seen again from nearby, and not a copy of an image.
};

/// The model's file with new tables. It uses at most 4,000 of the images, evenly spaced.
Bytes adapt(const Model& model, const ImageStack& stack, const AdaptOptions& options, Isa isa);

}  // namespace ecphor::tools
