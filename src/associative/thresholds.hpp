// The competitions that must see every score before they can weigh any. Each takes a bounded
// number of passes over the scores, and none over the traces.
#pragma once

#include "associative/competition.hpp"

namespace ecphor {

kernels::Rule softmax_rule(float beta, float best_score);

/// The beta at which softmax has this support: 0 or infinity if it cannot have so much or so
/// little.
float beta_for_support(const Field& field, kernels::Range range, float support);

kernels::Rule sparsemax_rule(const Field& field, kernels::Range range, float beta);

kernels::Rule top_k_rule(const Field& field, kernels::Range range, std::size_t k);

}  // namespace ecphor
