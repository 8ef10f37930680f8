#include "fit/attention.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace ecphor::tools {
namespace {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Weights = Eigen::Array<double, 1, Eigen::Dynamic>;

/// With U the weighted items at unit length and T the target, the loss is |U U' - T|^2 / n^2.
/// Neither n x n matrix is needed when there are more items than features.
double loss_and_gradient(const Rows& items, std::span<const std::int32_t> categories,
                         const Weights& weights, Weights& gradient) {
  const Rows weighted = items.array().rowwise() * weights;
  const Eigen::ArrayXd lengths = weighted.rowwise().norm().array().max(1e-300);
  const Rows units = weighted.array().colwise() / lengths;

  Rows sums = Rows::Zero(std::ranges::max(categories) + 1, items.cols());
  for (std::size_t i = 0; i < categories.size(); ++i) {
    sums.row(categories[i]) += units.row(static_cast<Eigen::Index>(i));
  }
  Rows wanted(units.rows(), units.cols());  // T U
  const Eigen::RowVectorXd total = sums.colwise().sum();
  for (std::size_t i = 0; i < categories.size(); ++i) {
    wanted.row(static_cast<Eigen::Index>(i)) = 2 * sums.row(categories[i]) - total;
  }
  const Rows found = units.rows() > units.cols() ? Rows(units * Rows(units.transpose() * units))
                                                 : Rows(Rows(units * units.transpose()) * units);

  const double pairs = std::pow(static_cast<double>(items.rows()), 2);
  const Rows by_unit = 4 / pairs * (found - wanted);
  const Eigen::ArrayXd along = (by_unit.array() * units.array()).rowwise().sum();
  const Rows by_weighted = (by_unit.array() - units.array().colwise() * along).colwise() / lengths;
  gradient = (by_weighted.array() * items.array()).colwise().sum();
  return 1 + (units.array() * (found - 2 * wanted).array()).sum() / pairs;
}

}  // namespace

AttentionFit fit_attention(Matrix items, std::span<const std::int32_t> categories,
                           const AdamOptions& options,
                           const std::function<void(double)>& progress) {
  const Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic> strides(items.strides()[1],
                                                              items.strides()[0]);
  const Rows rows = Eigen::MatrixXf::Map(items.data(), static_cast<Eigen::Index>(items.size()),
                                         static_cast<Eigen::Index>(items.shape()[1]), strides)
                        .cast<double>();
  Weights weights = Weights::Ones(rows.cols());
  Weights gradient;
  Weights mean = Weights::Zero(rows.cols());
  Weights square = mean;

  AttentionFit fit;
  fit.first_loss = fit.last_loss = loss_and_gradient(rows, categories, weights, gradient);
  for (std::size_t epoch = 1; epoch <= options.epochs; ++epoch) {
    // Kingma & Ba's Adam, with their defaults.
    mean += 0.1 * (gradient - mean);
    square += 0.001 * (gradient.square() - square);
    const auto step = static_cast<double>(epoch);
    weights -= options.rate * (mean / (1 - std::pow(0.9, step))) /
               ((square / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
    fit.last_loss = loss_and_gradient(rows, categories, weights, gradient);
    if (progress) progress(step / static_cast<double>(options.epochs));
  }
  // A cosine depends on a weight only through its square.
  for (const double weight : weights) fit.weights.push_back(static_cast<float>(std::abs(weight)));
  return fit;
}

}  // namespace ecphor::tools
