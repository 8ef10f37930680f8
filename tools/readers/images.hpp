// Users' images, brought to one size.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "ecphor/function_ref.hpp"
#include "ecphor/view.hpp"

namespace ecphor::tools {

/// (height, width, colours)
using ImageShape = std::array<std::size_t, 3>;

struct Picture {
  explicit Picture(const ImageShape& size) : shape(size), pixels(size[0] * size[1] * size[2]) {}

  [[nodiscard]] Image view() const { return {pixels.data(), shape}; }
  [[nodiscard]] MutableImage view() { return {pixels.data(), shape}; }

  ImageShape shape;
  std::vector<std::uint8_t> pixels;
};

/// An image as the user gave it, upright.
struct Original {
  std::size_t height;
  std::size_t width;
  std::filesystem::file_time_type modified;
};

struct ImageStack {
  [[nodiscard]] std::size_t size() const { return names.size(); }
  [[nodiscard]] Image operator[](std::size_t index) const {
    return {pixels.data() + index * shape[0] * shape[1] * shape[2], shape};
  }

  ImageShape shape;
  std::vector<std::string> names;
  std::vector<std::uint8_t> pixels;
  std::vector<Original> originals{};
};

/// `fit_frame` for pixels of 1 to 4 channels. Any alpha is laid over black, in place, or over white
/// if all that shows is dark ink.
void fit_pixels(std::span<std::uint8_t> pixels, const ImageShape& shape, MutableImage image,
                const std::filesystem::path& path);

/// Each source is an image file, a folder of them in name order, or a .npy stack of bytes shaped
/// (images, height, width[, colours]). Every image goes through the library's `fit_frame`.
ImageStack read_images(std::span<const std::filesystem::path> sources, const ImageShape& shape,
                       bool recursive = false, FunctionRef<void()> after_each = {});

void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace ecphor::tools
