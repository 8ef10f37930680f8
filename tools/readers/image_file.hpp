// Decoding one image file.
#pragma once

#include <filesystem>

#include "readers/images.hpp"

namespace ecphor::tools {

struct ImageFile {
  Picture picture;  ///< As it is stored: grey or RGB, and then alpha if it has any.
  int orientation;  ///< EXIF's tag, from 1 to 8, which says how to turn it upright.
};

/// PNG, JPEG, BMP, GIF or binary PNM.
ImageFile read_image_file(const std::filesystem::path& path);

}  // namespace ecphor::tools
