#include "ecphor/frame.hpp"

#include <algorithm>
#include <array>

namespace ecphor {
namespace {

using Channels = std::array<std::uint32_t, 3>;

/// The source pixels under output pixel `index`, when `from` pixels become `to`. Lengths are in
/// units of 1/to of a source pixel, so they are whole.
struct Footprint {
  Footprint(std::size_t index, std::size_t from, std::size_t to)
      : begin(index * from), end(begin + from), first(begin / to), last((end - 1) / to), unit(to) {}

  [[nodiscard]] std::uint32_t cover(std::size_t pixel) const {
    return static_cast<std::uint32_t>(std::min(end, (pixel + 1) * unit) -
                                      std::max(begin, pixel * unit));
  }

  std::size_t begin, end, first, last, unit;
};

/// Mean channels in 1/256 of their own steps, to the same of red, green and blue from 0 to 255.
std::array<std::int32_t, 3> to_rgb(const Frame& frame, const Channels& mean) {
  const auto [a, b, c] =
      std::array{static_cast<std::int32_t>(mean[0]), static_cast<std::int32_t>(mean[1]),
                 static_cast<std::int32_t>(mean[2])};
  switch (frame.format) {
    case PixelFormat::grey: return {a, a, a};
    case PixelFormat::rgb: return {a, b, c};
    case PixelFormat::bgr: return {c, b, a};
    case PixelFormat::rgb565:
    case PixelFormat::rgb565_big_endian: return {a * 255 / 31, b * 255 / 63, c * 255 / 31};
    case PixelFormat::yuyv:
    case PixelFormat::nv12: break;
  }
  // ITU-R BT.601, with coefficients in units of 1/4096.
  const auto chroma = [&](std::int32_t value) {
    return frame.full_range ? value - 128 * 256 : (value - 128 * 256) * 255 / 224;
  };
  const std::int32_t luma = frame.full_range ? a : (a - 16 * 256) * 255 / 219;
  return {luma + 5743 * chroma(c) / 4096, luma - (1410 * chroma(b) + 2925 * chroma(c)) / 4096,
          luma + 7258 * chroma(b) / 4096};
}

void write_pixel(const Frame& frame, const Channels& mean, View<std::uint8_t, 1> pixel) {
  auto rgb = to_rgb(frame, mean);
  for (std::int32_t& channel : rgb) channel = std::clamp<std::int32_t>(channel, 0, 255 * 256);
  if (pixel.size() == 1) rgb[0] = (1225 * rgb[0] + 2404 * rgb[1] + 467 * rgb[2]) / 4096;
  for (std::size_t i = 0; i < pixel.size(); ++i) {
    pixel[i] = static_cast<std::uint8_t>((rgb[i] + 128) / 256);
  }
}

/// The middle of a frame, in the proportions of an image.
Region crop(std::size_t frame_width, std::size_t frame_height, const Image::Shape& image) {
  const auto scaled = [](std::size_t size, std::size_t times, std::size_t over) {
    return std::max<std::size_t>(1, (size * times + over / 2) / over);
  };
  const std::size_t width = std::min(frame_width, scaled(frame_height, image[1], image[0]));
  const std::size_t height = std::min(frame_height, scaled(frame_width, image[0], image[1]));
  return {(frame_width - width) / 2, (frame_height - height) / 2, width, height};
}

/// `read(row, y, x)` gives a source pixel's channels, where `row` points at row y.
template <class Read>
void average(const Frame& frame, std::size_t stride, MutableImage image, Read read) {
  const auto [height, width, colours] = image.shape();
  const Region used = crop(frame.width, frame.height, image.shape());
  const std::uint64_t area = std::uint64_t{used.width} * used.height;

  for (std::size_t y = 0; y < height; ++y) {
    const Footprint down(y, used.height, height);
    for (std::size_t x = 0; x < width; ++x) {
      const Footprint across(x, used.width, width);
      const auto whole = static_cast<std::uint32_t>(across.unit);
      const std::uint32_t first_cover = across.cover(across.first);
      const std::uint32_t last_cover = across.last > across.first ? across.cover(across.last) : 0;

      std::array<std::uint64_t, 3> sums{};
      for (std::size_t v = down.first; v <= down.last; ++v) {
        const auto at = [&, row = frame.bytes.data() + (used.y + v) * stride](std::size_t u) {
          return read(row, used.y + v, used.x + u);
        };
        Channels inner{};
        for (std::size_t u = across.first + 1; u < across.last; ++u) {
          const Channels pixel = at(u);
          for (std::size_t i = 0; i < 3; ++i) inner[i] += pixel[i];
        }
        const Channels first = at(across.first);
        const Channels last = at(across.last);
        for (std::size_t i = 0; i < 3; ++i) {
          sums[i] += std::uint64_t{down.cover(v)} *
                     (inner[i] * whole + first[i] * first_cover + last[i] * last_cover);
        }
      }
      Channels mean{};
      for (std::size_t i = 0; i < 3; ++i) {
        mean[i] = static_cast<std::uint32_t>(sums[i] * 256 / area);
      }
      write_pixel(frame, mean, image[y][x]);
    }
  }
}

std::size_t row_bytes(const Frame& frame) {
  switch (frame.format) {
    case PixelFormat::grey: return frame.width;
    case PixelFormat::rgb:
    case PixelFormat::bgr: return 3 * frame.width;
    case PixelFormat::rgb565:
    case PixelFormat::rgb565_big_endian: return 2 * frame.width;
    case PixelFormat::yuyv: return 2 * ((frame.width + 1) / 2 * 2);
    case PixelFormat::nv12: break;
  }
  return (frame.width + 1) / 2 * 2;
}

Channels from_rgb565(std::uint32_t high, std::uint32_t low) {
  return {high >> 3U, (high & 7U) << 3U | low >> 5U, low & 31U};
}

}  // namespace

Result<Region> fit_region(const Region& part, std::size_t frame_width, std::size_t frame_height,
                          const Image::Shape& image) {
  if (std::min({frame_width, frame_height, image[0], image[1]}) == 0) return Status::wrong_shape;
  if (std::max({frame_width, frame_height, image[0], image[1]}) > Frame::max_side)
    return Status::too_large;
  if (!part.lies_within(frame_width, frame_height)) return Status::out_of_range;
  const auto along = [](std::size_t start, std::size_t length, std::size_t offset, std::size_t from,
                        std::size_t to) {
    const auto cropped = [=](std::size_t at) {
      return std::clamp(at, offset, offset + from) - offset;
    };
    const std::size_t first = (cropped(start) * to + from - 1) / from;
    return std::pair(first, std::max(first, cropped(start + length) * to / from) - first);
  };
  const Region used = crop(frame_width, frame_height, image);
  const auto [x, width] = along(part.x, part.width, used.x, used.width, image[1]);
  const auto [y, height] = along(part.y, part.height, used.y, used.height, image[0]);
  return Region{x, y, width, height};
}

Status fit_frame(const Frame& frame, MutableImage image) {
  const auto [height, width, colours] = image.shape();
  if (frame.format > PixelFormat::nv12) return Status::bad_option;
  if (std::min({frame.width, frame.height, width, height}) == 0 || (colours != 1 && colours != 3)) {
    return Status::wrong_shape;
  }
  if (std::max({frame.width, frame.height, width, height}) > Frame::max_side) {
    return Status::too_large;
  }
  const std::size_t stride = frame.stride == 0 ? row_bytes(frame) : frame.stride;
  const std::size_t rows =
      frame.height + (frame.format == PixelFormat::nv12 ? (frame.height + 1) / 2 : 0);
  if (stride < row_bytes(frame)) return Status::bad_option;
  if (frame.bytes.size() < row_bytes(frame) ||
      (frame.bytes.size() - row_bytes(frame)) / stride < rows - 1) {
    return Status::buffer_too_small;
  }

  using Row = const std::uint8_t*;
  const auto run = [&](auto read) { average(frame, stride, image, read); };
  switch (frame.format) {
    case PixelFormat::grey:
      run([](Row row, std::size_t, std::size_t x) { return Channels{row[x], 0, 0}; });
      break;
    case PixelFormat::rgb:
    case PixelFormat::bgr:
      run([](Row row, std::size_t, std::size_t x) {
        return Channels{row[3 * x], row[3 * x + 1], row[3 * x + 2]};
      });
      break;
    case PixelFormat::rgb565:
      run([](Row row, std::size_t, std::size_t x) {
        return from_rgb565(row[2 * x + 1], row[2 * x]);
      });
      break;
    case PixelFormat::rgb565_big_endian:
      run([](Row row, std::size_t, std::size_t x) {
        return from_rgb565(row[2 * x], row[2 * x + 1]);
      });
      break;
    case PixelFormat::yuyv:
      run([](Row row, std::size_t, std::size_t x) {
        return Channels{row[2 * x], row[x / 2 * 4 + 1], row[x / 2 * 4 + 3]};
      });
      break;
    case PixelFormat::nv12:
      run([&](Row row, std::size_t y, std::size_t x) {
        const Row chroma = frame.bytes.data() + (frame.height + y / 2) * stride + x / 2 * 2;
        return Channels{row[x], chroma[0], chroma[1]};
      });
      break;
  }
  return Status::ok;
}

}  // namespace ecphor
