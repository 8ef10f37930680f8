#include "readers/images.hpp"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>

#include "ecphor/frame.hpp"
#include "readers/files.hpp"
#include "readers/npy.hpp"
#include "readers/text.hpp"

namespace ecphor::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_pixels = 250'000'000;

/// Those that cannot be decoded are listed too, so that they are an error and not passed over.
bool has_image_name(const fs::path& path) {
  constexpr std::array endings{L".png", L".jpg",  L".jpeg", L".jfif", L".bmp",
                               L".gif", L".pgm",  L".ppm",  L".pnm",  L".tga",
                               L".tif", L".tiff", L".webp", L".heic", L".avif"};
  return std::ranges::find(endings, fold_case(path.extension().string())) != endings.end();
}

std::vector<fs::path> list_images(const fs::path& folder, bool recursive) {
  std::vector<fs::path> files;
  const auto follow = fs::directory_options::follow_directory_symlink;
  for (auto entry = fs::recursive_directory_iterator(folder, follow); entry != end(entry);
       ++entry) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (hidden || !recursive) entry.disable_recursion_pending();
    if (!hidden && !entry->is_directory() && has_image_name(*entry)) files.push_back(*entry);
  }
  if (files.empty()) throw file_error(folder, "no images in this folder");
  std::ranges::sort(files);
  return files;
}

/// Cameras store a photograph as the sensor saw it, and a tag from 1 to 8 that says how to turn it.
int orientation_of(const Bytes& file) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(file.data()),
                              static_cast<unsigned>(file.size())),
      exif_data_unref);
  const ExifEntry* const entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

/// The upright image's pixels, in the order in which the file has them.
MutableImage as_stored(MutableImage upright, int orientation) {
  auto shape = upright.shape();
  auto strides = upright.strides();
  std::uint8_t* first = upright.data();
  const auto flip = [&](std::size_t axis) {
    first += static_cast<std::ptrdiff_t>(shape[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  };
  if (orientation < 2 || orientation > 8) return upright;
  if (orientation % 4 >= 2) flip(1);                          // 2, 3, 6, 7
  if (orientation % 4 == 3 || orientation % 4 == 0) flip(0);  // 3, 4, 7, 8
  if (orientation >= 5) {
    std::swap(shape[0], shape[1]);
    std::swap(strides[0], strides[1]);
  }
  return {first, shape, strides};
}

/// Any alpha is laid over black, in place, before the pixels are fitted.
void fit_pixels(std::span<std::uint8_t> pixels, const ImageShape& shape, MutableImage image,
                const fs::path& path) {
  const auto [height, width, channels] = shape;
  const std::size_t colours = channels < 3 ? 1 : 3;
  for (std::size_t i = 0; channels != colours && i < height * width; ++i) {
    const unsigned alpha = pixels[i * channels + colours];
    for (std::size_t c = 0; c < colours; ++c) {
      pixels[i * colours + c] =
          static_cast<std::uint8_t>((pixels[i * channels + c] * alpha + 127) / 255);
    }
  }
  const Frame frame{pixels, width, height, colours == 1 ? PixelFormat::grey : PixelFormat::rgb};
  check(fit_frame(frame, image), path.string());
}

void decode(const fs::path& path, MutableImage image) {
  const Bytes file = read_file(path);
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (file.empty() || stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0) {
    throw file_error(path, "not a PNG, JPEG, BMP, GIF, TGA or binary PNM image, or cut short");
  }
  if (std::abs(double{1} * width * height) > max_pixels) {
    throw file_error(path, "{} x {} is more than {} pixels", width, height, max_pixels);
  }
  // This decoder takes the wrong byte of a 16-bit PNM's samples.
  if (bytes[0] == 'P' && stbi_is_16_bit_from_memory(bytes, size) != 0) {
    throw file_error(path, "16-bit PNM is not read; save it as PNG");
  }

  // It makes up zeros for bytes that a file lacks, so watch for a read past the end.
  struct Source {
    std::span<const stbi_uc> rest;
    bool overrun = false;
  } source{{bytes, file.size()}};
  const stbi_io_callbacks callbacks{
      [](void* user, char* to, int wanted) {
        auto& [rest, overrun] = *static_cast<Source*>(user);
        const std::size_t count = std::min(rest.size(), static_cast<std::size_t>(wanted));
        overrun = overrun || (count == 0 && wanted > 0);
        std::copy_n(rest.begin(), count, to);
        rest = rest.subspan(count);
        return static_cast<int>(count);
      },
      [](void* user, int count) {
        auto& rest = static_cast<Source*>(user)->rest;
        rest = rest.subspan(std::min(rest.size(), static_cast<std::size_t>(count)));
      },
      [](void* user) { return static_cast<int>(static_cast<Source*>(user)->rest.empty()); }};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0),
      stbi_image_free);
  if (source.overrun) throw file_error(path, "the image is truncated");
  if (!pixels)
    throw file_error(path, "the image is damaged or truncated ({})", stbi_failure_reason());

  const ImageShape shape{static_cast<std::size_t>(height), static_cast<std::size_t>(width),
                         static_cast<std::size_t>(channels)};
  fit_pixels({pixels.get(), shape[0] * shape[1] * shape[2]}, shape,
             as_stored(image, orientation_of(file)), path);
}

MutableImage append(ImageStack& stack, std::string name) {
  const std::size_t size = stack.shape[0] * stack.shape[1] * stack.shape[2];
  stack.names.push_back(std::move(name));
  stack.pixels.resize(stack.pixels.size() + size);
  return {&stack.pixels[stack.pixels.size() - size], stack.shape};
}

void append_npy(ImageStack& stack, const fs::path& path) {
  ByteArray array = read_npy_bytes(path);
  if (array.shape.size() == 3) array.shape.push_back(1);
  // Three axes that end in 3 or 4 are surely one colour image, which would be misread as a stack.
  if (array.shape.size() != 4 || array.shape[3] > 4 || array.shape[2] <= 4 || array.data.empty()) {
    throw file_error(path, "a stack of images has the shape (images, height, width[, colours])");
  }
  const std::size_t size = array.data.size() / array.shape[0];
  for (std::size_t index = 0; index < array.shape[0]; ++index) {
    fit_pixels(std::span(array.data).subspan(index * size, size),
               {array.shape[1], array.shape[2], array.shape[3]},
               append(stack, fmt::format("{}[{}]", path.string(), index)), path);
  }
}

}  // namespace

ImageStack read_images(std::span<const fs::path> sources, const ImageShape& shape, bool recursive) {
  ImageStack stack{shape, {}, {}};
  for (const fs::path& source : sources) {
    if (fs::is_directory(source)) {
      for (const fs::path& file : list_images(source, recursive)) decode(file, append(stack, file));
    } else if (source.extension() == ".npy") {
      append_npy(stack, source);
    } else {
      decode(source, append(stack, source));
    }
  }
  return stack;
}

void write_png(const fs::path& path, const Picture& picture) {
  std::string encoded;
  const auto collect = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(data),
                                            static_cast<std::size_t>(size));
  };
  const auto [height, width, colours] = picture.shape;
  if (stbi_write_png_to_func(collect, &encoded, static_cast<int>(width), static_cast<int>(height),
                             static_cast<int>(colours), picture.pixels.data(), 0) == 0) {
    throw file_error(path, "the image could not be encoded");
  }
  write_file(path, {encoded});
}

}  // namespace ecphor::tools
