#include "experiments/nmi.hpp"
#include "experiments/stimuli.hpp"
#include "fit/attention.hpp"
#include "support/memories.hpp"

namespace ecphor::tests {

TEST_CASE("NMI is scikit-learn's, and 1 for a single cluster with itself") {
  using Groups = std::vector<int>;
  const auto nmi = [](const Groups& a, const Groups& b) {
    return tools::normalized_mutual_information(a, b);
  };
  CHECK(nmi({0, 0, 0}, {4, 4, 4}) == 1);
  CHECK(nmi({0, 0, 1, 1}, {1, 1, 0, 0}) == 1);
  CHECK(nmi({0, 0, 0, 0}, {0, 1, 2, 3}) == 0);
  CHECK(nmi({0, 0, 1, 1, 2, 2}, {0, 1, 2, 3, 4, 5}) ==
        doctest::Approx(2 * std::log(3) / std::log(18)));
  CHECK(nmi({0, 0, 0, 1, 1, 1}, {0, 0, 1, 1, 2, 2}) == doctest::Approx(0.5158037429793889));
}

TEST_CASE("the cluster items have the paper's similarities") {
  const Floats seeds = tools::cluster_seeds();
  const auto cosine = [&](std::size_t i) {
    return std::inner_product(&seeds[60 * i], &seeds[60 * i] + 60, seeds.data(), 0.0);
  };
  CHECK(largest_gap(Doubles{cosine(0), cosine(9), cosine(10), cosine(19), cosine(20), cosine(59)},
                    {1, 0.8, 0.6, 0.6, 0, 0}) < 1e-6);
}

TEST_CASE("von Mises-Fisher noise has unit length and the right spread, about an axis too") {
  Random random(1);
  const Floats axis{1, 0, 0, 0};
  // In four dimensions the mean cosine is I2(kappa) / I1(kappa).
  for (const auto& [kappa, mean_cosine] :
       {std::pair(0.0, 0.0), {5, 0.7193405814}, {50, 0.9701530816}}) {
    Doubles mean(4);
    double worst = 0;
    for (int i = 0; i < 20'000; ++i) {
      const Floats drawn = tools::von_mises_fisher(axis, kappa, random);
      worst = std::max(worst, std::abs(plain::dot(plain::widened(drawn), drawn) - 1));
      for (std::size_t j = 0; j < 4; ++j) mean[j] += drawn[j] / 20'000;
    }
    CHECK(worst < 1e-6);
    CHECK(largest_gap(mean, {mean_cosine, 0, 0, 0}) < 0.1 / (10 + kappa));
  }

  double squares = 0;  // each feature across the axis has the variance 1 / kappa
  for (int i = 0; i < 5000; ++i)
    squares += std::pow(tools::von_mises_fisher(axis, 1e9, random)[2], 2) * 1e9 / 5000;
  CHECK(std::abs(squares - 1) < 0.06);
  CHECK(largest_gap(tools::von_mises_fisher(axis, HUGE_VAL, random), axis) == 0);
}

TEST_CASE("fitted attention keeps the feature that tells the categories apart") {
  Random random(2);
  for (const std::size_t count : {6U, 40U}) {
    Traces items = random_traces(count, 10, random);
    std::vector<std::int32_t> categories;
    for (std::size_t i = 0; i < count; ++i) {
      categories.push_back(static_cast<std::int32_t>(i % 2));
      items[i][3] = i % 2 == 0 ? 0.3F : -0.3F;
    }
    const Floats all = joined(items);
    const tools::AttentionFit fit = tools::fit_attention({all.data(), {count, 10}}, categories);

    double loss = 0;
    const auto dot = [&](std::size_t i, std::size_t j) {
      return plain::dot(plain::widened(items[i]), items[j]);
    };
    for (std::size_t pair = 0; pair < count * count; ++pair) {
      const std::size_t i = pair / count;
      const std::size_t j = pair % count;
      loss += std::pow(dot(i, j) / std::sqrt(dot(i, i) * dot(j, j)) - (i % 2 == j % 2 ? 1 : -1), 2);
    }
    CHECK(fit.first_loss == doctest::Approx(loss / static_cast<double>(count * count)));
    CHECK(fit.last_loss < 1e-3);
    CHECK(std::ranges::max_element(fit.weights) - fit.weights.begin() == 3);
  }
}

}  // namespace ecphor::tests
