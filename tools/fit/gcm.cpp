#include "fit/gcm.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "ecphor/models.hpp"
#include "readers/files.hpp"

namespace ecphor::tools {
namespace {

/// Turns a point of the unit cube, which the optimiser searches, into parameters within bounds.
/// With no point it takes the middle, and so counts the dimensions.
class Unpacker {
 public:
  explicit Unpacker(const double* point = nullptr) : point_(point) {}

  [[nodiscard]] std::size_t used() const { return used_; }

  /// Evenly in the logarithm, as these are rates and exponents.
  float scalar(const Bounds& bounds) {
    if (!bounds.free()) return static_cast<float>(bounds.lowest);
    const double lowest = bounds.lowest > 0 ? bounds.lowest : bounds.highest * 1e-6;
    return static_cast<float>(lowest * std::pow(bounds.highest / lowest, next()));
  }

  /// Each share takes its part of what the shares after it can leave; the last free one has no
  /// choice.
  std::vector<float> shares(const std::vector<Bounds>& all, const char* name) {
    Bounds rest{0, 0};
    for (const Bounds& each : all) rest = {rest.lowest + each.lowest, rest.highest + each.highest};
    if (rest.lowest > 1 + 1e-6 || rest.highest < 1 - 1e-6) {
      throw Error("the {} must sum to 1, and their bounds do not let them", name);
    }
    auto free = std::ranges::count_if(all, &Bounds::free);
    std::vector<float> result;
    double left = 1;
    for (const Bounds& each : all) {
      rest = {rest.lowest - each.lowest, rest.highest - each.highest};
      const double least = std::clamp(left - rest.highest, each.lowest, each.highest);
      const double most = std::clamp(left - rest.lowest, least, each.highest);
      // The power puts equal shares in the middle of the cube.
      const double part = each.free() && --free > 0
                              ? std::pow(next(), std::log2(static_cast<double>(free + 1)))
                              : 0;
      const double share = least + (most - least) * part;
      result.push_back(static_cast<float>(share));
      left -= share;
    }
    return result;
  }

 private:
  double next() {
    ++used_;
    return point_ == nullptr ? 0.5 : point_[used_ - 1];
  }

  const double* point_;
  std::size_t used_ = 0;
};

struct Problem {
  MemoryRef& exemplars;
  const std::vector<Responses>& data;
  const GcmBounds& bounds;

  [[nodiscard]] Result<GcmFit> evaluate(Unpacker unpacker) const {
    GcmFit fit;
    fit.c = unpacker.scalar(*bounds.c);
    fit.gamma = unpacker.scalar(bounds.gamma);
    fit.r = unpacker.scalar(bounds.r);
    fit.p = unpacker.scalar(bounds.p);
    fit.weights = unpacker.shares(bounds.weights, "weights");
    fit.bias = unpacker.shares(bounds.bias, "biases");
    fit.free_parameters = unpacker.used();

    const RetrieveOptions model = gcm({fit.c, fit.r, fit.p, fit.weights});
    for (const auto& [stimulus, counts] : data) {
      std::vector<float>& chances = fit.predictions.emplace_back(counts.size());
      const auto decision =
          exemplars.classify(stimulus, chances, model, {.bias = fit.bias, .gamma = fit.gamma});
      if (!decision) return decision.status();
      for (std::size_t label = 0; label < counts.size(); ++label) {
        fit.log_likelihood += counts[label] * std::log(std::max(double{chances[label]}, 1e-38));
        fit.trials += counts[label];
      }
    }
    return fit;
  }
};

/// From where the stimuli all look alike to where each is on its own, at either end of p.
Bounds natural_c(MemoryRef& exemplars, const std::vector<Responses>& data,
                 const GcmBounds& bounds) {
  const std::size_t width = exemplars.shape().width;
  const std::vector equal(width, 1 / static_cast<float>(width));
  std::vector<float> state(width);
  const auto typical = [&](double p) {
    double sum = 0;
    for (const Responses& each : data) {
      const auto mean = gcm({0, static_cast<float>(bounds.r.lowest), static_cast<float>(p), equal});
      sum -= check(exemplars.retrieve(each.stimulus, state, mean), "a stimulus").familiarity;
    }
    return sum > 0 ? sum / static_cast<double>(data.size()) : 1;
  };
  const auto [near, far] = std::minmax({typical(bounds.p.lowest), typical(bounds.p.highest)});
  return {0.01 / far, 1000 / near};
}

}  // namespace

double GcmFit::aic() const { return 2 * static_cast<double>(free_parameters) - 2 * log_likelihood; }

double GcmFit::bic() const {
  return static_cast<double>(free_parameters) * std::log(trials) - 2 * log_likelihood;
}

GcmFit fit_gcm(MemoryRef& exemplars, const std::vector<Responses>& data, GcmBounds bounds,
               const Restarts& restarts) {
  if (!bounds.c) bounds.c = natural_c(exemplars, data, bounds);
  Problem problem{exemplars, data, bounds};
  GcmFit best = check(problem.evaluate(Unpacker()), "the GCM");
  std::vector<double> point(best.free_parameters, 0.5);
  if (point.empty()) return best;

  // Subplex needs no gradient, and bears the rounding of float probabilities.
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimizer(
      nlopt_create(NLOPT_LN_SBPLX, static_cast<unsigned>(point.size())), nlopt_destroy);
  const auto objective = [](unsigned, const double* at, double*, void* context) {
    const auto fit = static_cast<const Problem*>(context)->evaluate(Unpacker(at));
    return fit ? fit->log_likelihood : -1e300;
  };
  nlopt_set_max_objective(optimizer.get(), objective, &problem);
  nlopt_set_lower_bounds1(optimizer.get(), 0);
  nlopt_set_upper_bounds1(optimizer.get(), 1);
  nlopt_set_initial_step1(optimizer.get(), 0.15);
  nlopt_set_xtol_abs1(optimizer.get(), 1e-6);
  nlopt_set_maxeval(optimizer.get(), 2000 * static_cast<int>(point.size()));

  Random random(restarts.seed);
  for (std::size_t restart = 0; restart < restarts.count; ++restart) {
    double reached = 0;
    nlopt_optimize(optimizer.get(), point.data(), &reached);  // however it ends, it leaves its best
    const auto fit = problem.evaluate(Unpacker(point.data()));
    if (fit && fit->log_likelihood > best.log_likelihood) best = *fit;
    std::ranges::generate(point, [&] { return random.uniform(); });
  }
  return best;
}

}  // namespace ecphor::tools
