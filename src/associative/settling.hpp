// Iterating a search to its fixed point.
//
// A small step does not show that the point is near: close to a bifurcation every step is small.
// So the distance left is estimated from how fast the steps shrink, as the sum of a geometric
// series.
#pragma once

#include <array>
#include <cstddef>

#include "associative/search.hpp"

namespace ecphor {

class Settling {
 public:
  /// With `leap`, a slow and straight approach is extrapolated in place of being walked.
  Settling(Search& search, bool leap)
      : search_(search), leap_(leap), tip_(search.options().leave_saddles) {}

  /// Makes the search's `next()` its state. Returns whether that is the fixed point.
  bool advance(const Outcome& outcome);

  /// The estimated distance to the fixed point; infinite while the steps do not shrink.
  [[nodiscard]] float error() const { return error_; }
  /// The length of the whole path so far.
  [[nodiscard]] float travelled() const { return travelled_; }
  /// The length of the latest step.
  [[nodiscard]] float step() const { return step_; }
  /// The distance to the nearest trace, which is the local scale of the data.
  [[nodiscard]] float length() const { return length_; }

 private:
  struct Mark {
    float step;
    float travelled;
  };

  void mark_progress(float step);
  [[nodiscard]] float error_in_noise() const;
  void forget_steps();
  void leap(float step, float alignment);
  void tip_towards(Id nearest);

  Search& search_;
  bool leap_;
  bool tip_;

  float last_step_ = 0;               // 0 if there is none to compare with
  std::array<float, 2> rates_{1, 1};  // each step over the one before; the latest first
  std::array<Mark, 2> marks_{};       // the latest first
  float travelled_ = 0;
  float step_ = 0;
  float error_ = 0;
  float length_ = 0;
  float noise_ = 0;  // steps below this are rounding
};

}  // namespace ecphor
