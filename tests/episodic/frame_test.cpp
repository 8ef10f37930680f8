#include "ecphor/frame.hpp"

#include "support/check.hpp"

namespace ecphor::tests {
namespace {

using Pixels = std::vector<std::uint8_t>;

Pixels fitted(const Frame& frame, const std::array<std::size_t, 3>& shape) {
  Pixels image(shape[0] * shape[1] * shape[2]);
  must(fit_frame(frame, {image.data(), shape}));
  return image;
}

}  // namespace

TEST_CASE("a frame of the model's own size is not changed") {
  Random random(1);
  const Pixels colour = random_bytes(std::size_t{5} * 7 * 3, random);
  CHECK(fitted({colour, 7, 5, PixelFormat::rgb}, {5, 7, 3}) == colour);
  CHECK(fitted({colour, 21, 5}, {5, 21, 1}) == colour);
  CHECK(fitted({Pixels{9, 200}, 2, 1}, {1, 2, 3}) == Pixels{9, 9, 9, 200, 200, 200});
  CHECK(fitted({Pixels{9, 9, 9, 200, 200, 200}, 2, 1, PixelFormat::rgb}, {1, 2, 1}) ==
        Pixels{9, 200});
}

TEST_CASE("each pixel is the mean of the area that it covers in the centre of the frame") {
  Random random(2);
  for (const auto& [width, height] :
       {std::pair<std::size_t, std::size_t>(37, 12), {18, 40}, {3, 2}, {160, 120}}) {
    const std::size_t stride = width + 5;
    const Pixels source = random_bytes(stride * height - 5, random);
    const std::size_t crop_width = std::min(width, (height * 3 + 1) / 2);
    const std::size_t crop_height = std::min(height, (width * 2 + 1) / 3);

    // Each source pixel split into 8 x 12 parts, which the output's pixels then cover whole.
    std::vector<double> wanted(96);
    for (std::size_t y = 0; y < 8 * crop_height; ++y) {
      for (std::size_t x = 0; x < 12 * crop_width; ++x) {
        const double value = source[((height - crop_height) / 2 + y / 8) * stride +
                                    (width - crop_width) / 2 + x / 12];
        wanted[y / crop_height * 12 + x / crop_width] +=
            value / static_cast<double>(crop_height * crop_width);
      }
    }
    CHECK(largest_gap(fitted({source, width, height, PixelFormat::grey, stride}, {8, 12, 1}),
                      wanted) < 0.51);
  }
}

TEST_CASE("every pixel format gives the colours that its standard defines") {
  const auto colours = [](const Pixels& bytes, PixelFormat format, bool full_range = false) {
    return fitted({bytes, 2, 1, format, 0, full_range}, {1, 2, 3});
  };
  CHECK(colours({1, 2, 3, 4, 5, 6}, PixelFormat::bgr) == Pixels{3, 2, 1, 6, 5, 4});
  CHECK(colours({0x00, 0xf8, 0x10, 0x04}, PixelFormat::rgb565) == Pixels{255, 0, 0, 0, 130, 132});
  CHECK(colours({0xf8, 0x00, 0x04, 0x10}, PixelFormat::rgb565_big_endian) ==
        Pixels{255, 0, 0, 0, 130, 132});
  CHECK(colours({16, 128, 235, 128}, PixelFormat::yuyv) == Pixels{0, 0, 0, 255, 255, 255});
  // BT.601's red, green and blue bars, and JPEG's red.
  CHECK(largest_gap(colours({81, 90, 81, 240}, PixelFormat::yuyv), {255, 0, 0, 255, 0, 0}) <= 1);
  CHECK(largest_gap(colours({145, 145, 54, 34}, PixelFormat::nv12), {0, 255, 0, 0, 255, 0}) <= 1);
  CHECK(largest_gap(colours({41, 41, 240, 110}, PixelFormat::nv12), {0, 0, 255, 0, 0, 255}) <= 1);
  CHECK(largest_gap(colours({76, 85, 76, 255}, PixelFormat::yuyv, true), {255, 0, 0, 255, 0, 0}) <=
        1);
  CHECK(fitted({Pixels{255, 0, 0, 0, 255, 0, 0, 0, 255}, 3, 1, PixelFormat::rgb}, {1, 3, 1}) ==
        Pixels{76, 150, 29});
}

TEST_CASE("NV12 shares its colour between two rows and two columns, at odd sizes too") {
  const Pixels frame{81, 81,  41,  0,   0, 81, 81, 41,  0,
                     0,  145, 145, 235, 0, 0,  // Y, with a stride of 5
                     90, 240, 240, 110, 0, 54, 34, 128, 128};
  CHECK(largest_gap(fitted({frame, 3, 3, PixelFormat::nv12, 5}, {3, 3, 3}),
                    {255, 0, 0, 255, 0, 0,   0, 0, 255, 255, 0,   0,   255, 0,
                     0,   0, 0, 255, 0, 255, 0, 0, 255, 0,   255, 255, 255}) <= 1);
}

TEST_CASE("a frame that its buffer cannot hold is refused") {
  Pixels bytes(23);
  const MutableImage image(bytes.data(), {1, 1, 1});
  CHECK(fit_frame({bytes, 4, 2, PixelFormat::rgb}, image) == Status::buffer_too_small);
  CHECK(fit_frame({bytes, 4, 4, PixelFormat::nv12}, image) == Status::buffer_too_small);
  CHECK(fit_frame({bytes, 4, 3, PixelFormat::grey, SIZE_MAX / 2 + 1}, image) ==
        Status::buffer_too_small);
  CHECK(fit_frame({bytes, 4, 2, PixelFormat::grey, 3}, image) == Status::bad_option);
  CHECK(fit_frame({bytes, 0, 2}, image) == Status::wrong_shape);
  CHECK(fit_frame({bytes, 70'000, 2}, image) == Status::too_large);
}

}  // namespace ecphor::tests
