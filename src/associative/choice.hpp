// The read-out of labels, and Luce's rule.
#pragma once

#include "associative/competition.hpp"

namespace ecphor {

struct Labelled {
  const Field& field;
  const std::int32_t* labels;
  std::size_t classes;
};

Status check_choice(const Choice& choice, std::size_t classes);
Status check_labels(const Labelled& traces);

/// Writes each class's probability under a rule, from the scores that are there, and returns the
/// likeliest class.
std::int32_t choose(const Labelled& traces, const kernels::Rule& rule, const Choice& choice,
                    MutableVector probabilities);

}  // namespace ecphor
