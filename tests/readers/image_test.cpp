#include <doctest/doctest.h>

#include "readers/files.hpp"
#include "readers/images.hpp"
#include "readers/scratch.hpp"

namespace ecphor::tools {
namespace {

using namespace std::string_view_literals;
using Pixels = std::vector<std::uint8_t>;

Pixels grey_pair(const std::filesystem::path& path) {
  return read_images({&path, 1}, {1, 2, 1}).pixels;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "a PNM's largest value is white, in one byte or two, past any comment") {
  CHECK(grey_pair(write("a.pgm", "P5 # 9 9\n2 1\n15\n\x0f\x05")) == Pixels{255, 85});
  CHECK(grey_pair(write("a.pgm", "P5 2 1 1020\n\x03\xfc\x00\x28"sv)) == Pixels{255, 10});
  CHECK_THROWS_WITH(grey_pair(write("a.pgm", "P5 64 64 255\n" + std::string(4095, 'x'))),
                    doctest::Contains("truncated"));
}

TEST_CASE_FIXTURE(Scratch, "ink on a clear background stays visible, dark or light") {
  Picture ink({1, 2, 2});
  for (const std::uint8_t shade : Pixels{0, 255}) {
    ink.pixels = {shade, 255, shade, 0};
    write_png(path() / "a.png", ink);
    CHECK(grey_pair(path() / "a.png") == Pixels{shade, static_cast<std::uint8_t>(255 - shade)});
  }
}

TEST_CASE_FIXTURE(Scratch, "a PNG with any byte changed or missing is refused") {
  write_png(path() / "a.png", Picture({1, 2, 1}));
  const std::string sound(as_text(read_file(path() / "a.png")));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] ^= 1;
    CHECK_THROWS_AS(grey_pair(write("b.png", changed)), Error);
    CHECK_THROWS_AS(grey_pair(write("b.png", sound.substr(0, at))), Error);
  }
}

}  // namespace ecphor::tools
