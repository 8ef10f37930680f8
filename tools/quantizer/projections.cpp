#include "quantizer/projections.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace ecphor::tools {
namespace {

using Eigen::Index;

constexpr Index most_components = 256;
constexpr Index neighbours = 5;
constexpr int rounds = 8;

struct Spectrum {
  /// Of rows^T rows, the largest first.
  explicit Spectrum(const Floats& rows) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(Floats(rows.transpose() * rows));
    values = solver.eigenvalues().reverse().cwiseMax(0);
    vectors = solver.eigenvectors().rowwise().reverse();
  }

  Channels values;
  Floats vectors;
};

/// Each sample less each of its nearest neighbours by cosine in `keys`.
Floats gaps_to_neighbours(const Floats& samples, Floats keys) {
  for (Index row = 0; row < keys.rows(); ++row) keys.row(row).normalize();
  const Index each = std::min(neighbours, samples.rows() - 1);
  Floats gaps(samples.rows() * each, samples.cols());
  for (Index row = 0; row < samples.rows(); ++row) {
    Eigen::VectorXf cosines = keys * keys.row(row).transpose();
    for (Index found = 0, nearest = row; found < each; ++found) {
      cosines[nearest] = -2;
      cosines.maxCoeff(&nearest);
      gaps.row(row * each + found) = samples.row(row) - samples.row(nearest);
    }
  }
  return gaps;
}

}  // namespace

Floats principal_axes(const Floats& centred, Index count, float power) {
  // With few samples, their own products are the smaller matrix, and have the same spectrum.
  const bool few = centred.rows() < centred.cols();
  const Spectrum spectrum(few ? Floats(centred.transpose()) : centred);
  const float floor = 0.02F * spectrum.values.mean();
  Floats axes = Floats::Zero(centred.cols(), count);
  for (Index i = 0; i < std::min(count, spectrum.values.size()); ++i) {
    if (spectrum.values[i] <= 1e-6F * spectrum.values[0]) break;
    const Eigen::VectorXf vector = spectrum.vectors.col(i);
    axes.col(i) = (few ? Eigen::VectorXf(centred.transpose() * vector).normalized() : vector) *
                  std::pow((spectrum.values[i] + floor) / (spectrum.values[0] + floor), -power);
  }
  return axes;
}

Floats neighbourly_axes(const Floats& centred, Index count) {
  // Neighbours show nothing but noise unless there are several samples for each dimension.
  const Index components = std::min({most_components, centred.cols(), centred.rows() / 8});
  if (components <= 2 * count) return principal_axes(centred, count, 0);

  const Floats basis = principal_axes(centred, components, 0);
  const Floats samples = centred * basis;
  Floats axes = Floats::Identity(components, 2 * count);
  for (int round = 0; round < rounds; ++round) {
    const Spectrum within(gaps_to_neighbours(samples, samples * axes));
    const float floor = 0.01F * within.values.mean() + 1e-6F;
    const Floats whiten = within.vectors * (within.values + floor).rsqrt().matrix().asDiagonal();
    axes = whiten * principal_axes(samples * whiten, count, 0);
  }
  return basis * axes;
}

}  // namespace ecphor::tools
