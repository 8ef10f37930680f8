// Each int8 kernel alone, on every instruction set, against its definition in float64.
#include "kernels/path.hpp"
#include "support/memories.hpp"

namespace ecphor::tests {
namespace {

using kernels::Network;
using kernels::Planes;
using kernels::Quad;

/// Integers as [position][channel].
using Grid = std::vector<Doubles>;

constexpr std::size_t stride = 48;

Grid random_grid(std::size_t positions, std::size_t channels, int reach, Random& random) {
  Grid grid(positions, Doubles(channels));
  for (Doubles& row : grid) {
    for (double& value : row) value = std::round((2.0 * random.uniform() - 1) * reach);
  }
  return grid;
}

/// A grid in the kernels' layout, for int8 (as quads, XORed with `flip`) or for int16.
template <class T>
class Held {
 public:
  explicit Held(const Grid& grid, Quad flip = 0)
      : flip_(flip),
        channels_(grid[0].size()),
        values_(channels_ / per_element * stride, static_cast<T>(flip)) {
    for (std::size_t position = 0; position < grid.size(); ++position) {
      for (std::size_t c = 0; c < channels_; ++c) {
        const auto value = static_cast<std::int32_t>(grid[position][c]);
        values_[c / per_element * stride + position] ^=
            static_cast<T>(per_element == 4 ? (value & 255) << (c % 4 * 8) : value);
      }
    }
  }

  Planes<T> planes() { return {values_.data(), stride}; }

  Doubles operator[](std::size_t position) const {
    Doubles row;
    for (std::size_t c = 0; c < channels_; ++c) {
      const std::int32_t value = values_[c / per_element * stride + position] ^ flip_;
      row.push_back(per_element == 4 ? (value << (24 - c % 4 * 8)) >> 24 : value);
    }
    return row;
  }

 private:
  static constexpr std::size_t per_element = sizeof(T) == 4 ? 4 : 1;
  Quad flip_;
  std::size_t channels_;
  std::vector<T> values_;
};

struct Weights {
  Weights(std::size_t rows, std::size_t depth, Random& random)
      : plain(random_grid(rows, depth, 127, random)), blocks(rows * depth) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < depth; ++k) {
        blocks[model_format::weight_index(row, k, depth)] = static_cast<std::int8_t>(plain[row][k]);
      }
      scales.push_back(0.004F * (1 + random.uniform()));
      biases.push_back(static_cast<std::int32_t>(random.below(2000)) - 1000);
      offset_biases.push_back(biases.back() -
                              128 * static_cast<std::int32_t>(plain::sum(plain[row])));
    }
  }

  [[nodiscard]] Linear linear() const {
    return {scales.data(), biases.data(), offset_biases.data(),
            blocks.data(), plain.size(),  plain[0].size()};
  }

  [[nodiscard]] Doubles sums(const Doubles& input) const {
    Doubles result;
    for (std::size_t row = 0; row < plain.size(); ++row) {
      result.push_back(
          std::inner_product(input.begin(), input.end(), plain[row].begin(), 1.0 * biases[row]));
    }
    return result;
  }

  Grid plain;
  std::vector<std::int8_t> blocks;
  Floats scales;
  std::vector<std::int32_t> biases;
  std::vector<std::int32_t> offset_biases;
};

/// `check(kernels, positions, random)` for every path and for counts that fill no vector.
template <class Check>
void on_every_path(Check check) {
  for (const Isa isa : every_isa()) {
    for (const std::size_t positions : {1U, 13U, 17U, 20U, 21U, 32U}) {
      CAPTURE(std::string(isa.name()));
      CAPTURE(positions);
      Random random(positions);
      check(isa.network(), positions, random);
    }
  }
}

constexpr double rounding = 0.501;

}  // namespace

TEST_CASE("a product is exact, and each way to finish it rounds to nearest") {
  on_every_path([](const Network& net, std::size_t positions, Random& random) {
    const Weights weights(28, 20, random);
    const Grid input = random_grid(positions, 20, 127, random);
    const Grid skip = random_grid(positions, 28, 127, random);
    const Grid stream = random_grid(positions, 28, 32767, random);
    Held<Quad> held(input, net.activation_flip);
    const kernels::Product product{weights.linear(), held.planes(), &kernels::single_tap, 1,
                                   positions};

    Held<Quad> alone(skip);
    Held<Quad> onto(skip, net.activation_flip);
    Held<std::int16_t> wide(stream);
    std::array<Token, 32> strongest{};
    net.requantize(product, alone.planes(), 0);
    net.requantize_onto(product, onto.planes());
    net.widen(product, wide.planes(), true);
    net.strongest_rows(product, strongest.data());

    for (std::size_t at = 0; at < positions; ++at) {
      const Doubles sums = weights.sums(input[at]);
      const auto finished = [&](Doubles base, double lowest, double highest) {
        for (std::size_t row = 0; row < 28; ++row)
          base[row] = std::clamp(base[row] + sums[row] * weights.scales[row], lowest, highest);
        return base;
      };
      REQUIRE(largest_gap(alone[at], finished(Doubles(28), -127, 127)) < rounding);
      REQUIRE(largest_gap(onto[at], finished(skip[at], -127, 127)) < rounding);
      REQUIRE(largest_gap(wide[at], finished(stream[at], -32768, 32767)) < rounding);
      REQUIRE(strongest[at] == std::ranges::max_element(sums) - sums.begin());
    }
  });
}

TEST_CASE("the norm divides by the root of the mean square") {
  on_every_path([](const Network& net, std::size_t positions, Random& random) {
    for (const int reach : {1000, 32767}) {
      const Grid stream = random_grid(positions, 36, reach, random);
      Held<std::int16_t> held(stream);
      Held<Quad> normed(Grid(1, Doubles(36)), net.activation_flip);
      net.normalize({36, 60 * 6.0F / 32, 18}, held.planes(), normed.planes(), positions);
      for (std::size_t at = 0; at < positions; ++at) {
        Doubles wanted = stream[at];
        const double root =
            std::sqrt(std::inner_product(wanted.begin(), wanted.end(), wanted.begin(), 0.0) / 36);
        for (double& value : wanted) value = std::clamp(60 * value / root, -127.0, 127.0);
        REQUIRE(largest_gap(normed[at], wanted) < 0.55);
      }
    }
  });
}

TEST_CASE("attention is the softmax-weighted mean of each head's values") {
  on_every_path([](const Network& net, std::size_t positions, Random& random) {
    const std::size_t cells = positions + 2;
    const Grid queries = random_grid(positions, 24, 127, random);
    // The cells past the count hold values too, which must not be attended to.
    const Grid keys = random_grid(stride, 24, 127, random);
    const Grid values = random_grid(stride, 24, 127, random);
    const Floats scales{5e-5F, 2e-4F};

    Held<Quad> held_queries(queries, net.activation_flip);
    Held<Quad> held_keys(keys);
    Held<Quad> held_values(values);
    Held<Quad> mixed(queries, net.activation_flip);
    std::vector<std::int32_t> scratch(stride * kernels::block_positions);
    std::vector<std::int32_t> biases(2 * stride + 24);
    const kernels::Context context{
        held_keys.planes(), held_values.planes(), biases.data(), &biases[2 * stride], cells, 2, 24};
    net.prepare_attention(context);
    net.attend(context, scales.data(), held_queries.planes(), mixed.planes(), scratch.data(),
               positions);

    for (std::size_t at = 0; at < positions; ++at) {
      Doubles wanted(24);
      for (std::size_t c = 0; c < 24; ++c) {
        const std::size_t first = c / 12 * 12;
        Doubles scores;
        for (std::size_t cell = 0; cell < cells; ++cell) {
          scores.push_back(std::inner_product(&queries[at][first], &queries[at][first] + 12,
                                              &keys[cell][first], 0.0));
        }
        const Doubles weights = plain::softmax(scores, scales[c / 12] * std::numbers::ln2);
        for (std::size_t cell = 0; cell < cells; ++cell)
          wanted[c] += weights[cell] * values[cell][c];
      }
      REQUIRE(largest_gap(mixed[at], wanted) < 2);
    }
  });
}

TEST_CASE("beliefs and blends follow from the softmax of the logits") {
  on_every_path([](const Network& net, std::size_t positions, Random& random) {
    const Grid logits = random_grid(positions, 20, 1000, random);
    const Weights codebook(20, 8, random);
    Held<std::int16_t> held(logits);
    std::array<std::array<std::int16_t, 32>, 5> arrays{};
    auto& [truth, best, confidence, fit, surprise] = arrays;
    for (Token& code : truth) code = static_cast<Token>(random.below(20));
    Held<Quad> means(Grid(1, Doubles(8)), net.activation_flip);
    net.judge(held.planes(), 20, truth.data(),
              {best.data(), confidence.data(), fit.data(), surprise.data()}, positions);
    net.blend(held.planes(), confidence.data(), codebook.linear(), means.planes(), positions);

    for (std::size_t at = 0; at < positions; ++at) {
      const Doubles chances = plain::softmax(logits[at], logit_unit);
      const auto code = static_cast<std::size_t>(truth[at]);
      REQUIRE(best[at] == std::ranges::max_element(logits[at]) - logits[at].begin());
      REQUIRE(confidence[at] == std::ranges::max(logits[at]));
      REQUIRE(fit[at] == logits[at][code]);
      REQUIRE(std::abs(surprise[at] + std::log(chances[code]) / logit_unit) < 0.8);
      Doubles wanted(8);
      for (std::size_t i = 0; i < chances.size() * 8; ++i)
        wanted[i % 8] += chances[i / 8] * codebook.plain[i / 8][i % 8];
      REQUIRE(largest_gap(means[at], wanted) < 0.6);
    }
  });
}

}  // namespace ecphor::tests
