#include "kernels/math.hpp"

#include <bit>

#include "scalar/lanes.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

using Math = kernels::Math<kernels::ScalarLanes>;

TEST_CASE("our own exp2, log2, reciprocal and root are within a few units in the last place") {
  Random random(1);
  std::array<double, 4> worst{};
  for (int trial = 0; trial < 100'000; ++trial) {
    const float exponent = (trial % 2 == 0 ? 119.0F : 1.0F) * (2 * random.uniform() - 1);
    const float x = std::exp2(exponent);
    const std::array errors{
        Math::exp2(exponent) / std::exp2(double{exponent}) - 1,
        (Math::log2(x) - std::log2(double{x})) / std::max(1.0F, std::abs(exponent)),
        Math::reciprocal(x) * double{x} - 1, Math::reciprocal_root(x) * std::sqrt(double{x}) - 1};
    for (std::size_t i = 0; i < 4; ++i) worst[i] = std::max(worst[i], std::abs(errors[i]));
  }
  CHECK(largest_gap(worst, {0, 0, 0, 0}) < 4e-7);
  CHECK(Math::exp2(0) == 1);
  CHECK(Math::log2(8) == 3);
}

TEST_CASE("rounding sends ties to the even neighbour") {
  for (const float x : {-2.5F, -1.5F, -0.5F, 0.5F, 1.5F, 2.5F, 126.5F, 0.49F, -65535.5F}) {
    CHECK(Math::round(x) == std::lrint(x));
  }
}

TEST_CASE("every finite half comes back from a float, and midpoints round to even") {
  using kernels::Half;
  CHECK(Half{0x3c00}.to_float() == 1);
  CHECK(Half{0xfbff}.to_float() == -65504);
  CHECK(Half{1}.to_float() == 0x1p-24F);
  int wrong = 0;
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const float value = Half{bits}.to_float();
    const float midpoint = (value + Half{static_cast<std::uint16_t>(bits + 1)}.to_float()) / 2;
    wrong += static_cast<int>(Half::from(-value).bits != (bits | 0x8000U) ||
                              Half::from(midpoint).bits != bits + bits % 2);
  }
  CHECK(wrong == 0);
}

}  // namespace ecphor::tests
