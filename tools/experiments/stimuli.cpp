#include "experiments/stimuli.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>

namespace ecphor::tools {
namespace {

double open_uniform(Random& random) { return (random.bits() + 0.5) * 0x1p-32; }

/// By Box and Muller's method.
Eigen::VectorXd normals(Eigen::Index count, Random& random) {
  Eigen::VectorXd values(count);
  for (double& value : values) {
    const double radius = std::sqrt(-2 * std::log(open_uniform(random)));
    value = radius * std::cos(2 * std::numbers::pi * open_uniform(random));
  }
  return values;
}

/// The cosine with the mean, by Wood's (1994) rejection method.
double draw_cosine(Eigen::Index width, double kappa, Random& random) {
  const auto freedom = static_cast<double>(width - 1);
  const double b = freedom / (2 * kappa + std::hypot(2 * kappa, freedom));
  if (b < 1e-15) return 1;
  const double mode = (1 - b) / (1 + b);
  for (;;) {
    // One coordinate of a uniform direction, moved to [0, 1], is Beta(freedom / 2, freedom / 2).
    const double z = (1 + normals(width, random).normalized()[0]) / 2;
    const double cosine = (1 - (1 + b) * z) / (1 - (1 - b) * z);
    const double log_chance =
        kappa * (cosine - mode) + freedom * std::log((1 - mode * cosine) / (1 - mode * mode));
    if (log_chance >= std::log(open_uniform(random))) return cosine;
  }
}

}  // namespace

std::vector<float> cluster_seeds() {
  constexpr auto count = static_cast<Eigen::Index>(cluster_items);
  const Eigen::MatrixXd similarity =
      Eigen::MatrixXd::NullaryExpr(count, count, [](Eigen::Index i, Eigen::Index j) {
        return (i / 20 == j / 20 ? 15.0 : 0.0) + (i / 10 == j / 10 ? 5 : 0) + (i == j ? 5 : 0);
      });
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(similarity);
  const Eigen::MatrixXd items = eigen.eigenvectors() * eigen.eigenvalues().cwiseSqrt().asDiagonal();
  const Eigen::MatrixXf columns = items.rowwise().normalized().transpose().cast<float>();
  return {columns.data(), columns.data() + columns.size()};
}

std::vector<float> von_mises_fisher(std::span<const float> mean, double kappa, Random& random) {
  const Eigen::VectorXd axis =
      Eigen::VectorXf::Map(mean.data(), std::ssize(mean)).cast<double>().normalized();
  const double cosine = draw_cosine(axis.size(), kappa, random);
  Eigen::VectorXd across = normals(axis.size(), random);
  across -= across.dot(axis) * axis;
  const double sine = std::sqrt(std::max(1 - cosine * cosine, 0.0));
  const Eigen::VectorXf drawn = (cosine * axis + sine * across.normalized()).cast<float>();
  return {drawn.begin(), drawn.end()};
}

}  // namespace ecphor::tools
