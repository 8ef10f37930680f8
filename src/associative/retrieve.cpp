// The three things that a cue can ask of a memory: a state, values, or a class.
#include "associative/choice.hpp"
#include "associative/numbers.hpp"
#include "associative/search.hpp"
#include "associative/settling.hpp"

namespace ecphor {
namespace {

void copy(std::span<const float> from, MutableVector to) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[i];
}

/// Under the sign or unit length a high power's state is fine when its familiarity is past a float.
float held_to_float(float value) { return std::clamp(value, -numbers::largest, numbers::largest); }

Retrieval describe_cue(const Search& search, const Outcome& outcome) {
  Retrieval result = search.describe(outcome);
  result.familiarity = held_to_float(search.familiarity(outcome));
  return result;
}

}  // namespace

Result<Retrieval> MemoryRef::retrieve(Vector cue, MutableVector state,
                                      const RetrieveOptions& options) {
  if (state.size() != shape_.width) return Status::wrong_shape;
  // After one step a state is a blend, which REM's likelihood is not defined on.
  if (options.similarity == Similarity::rem && options.steps > 1) return Status::bad_option;
  auto search = Search::start(*this, cue, options);
  if (!search) return search.status();

  Settling settling(*search, false);
  float of_cue = 0;
  for (std::size_t step = 1;; ++step) {
    const auto outcome = search->read_keys();
    if (!outcome) return outcome.status();
    if (step == 1) of_cue = search->familiarity(*outcome);
    const bool has_energy = !search->incomplete();
    const float squared_length = options.similarity == Similarity::dot && has_energy
                                     ? search->dot(search->state(), search->state())
                                     : 0;
    const bool settled = settling.advance(*outcome);
    if (!settled && step < options.steps) continue;

    Retrieval result = search->describe(*outcome);
    result.ending = settled ? Ending::converged : Ending::step_limit;
    result.steps = step;
    result.familiarity = held_to_float(of_cue);
    if (has_energy) {
      result.energy = search->energy(*outcome, step == 1 ? of_cue : search->familiarity(*outcome),
                                     squared_length);
    }
    copy(search->state(), state);
    return result;
  }
}

Result<Retrieval> MemoryRef::associate(Vector cue, MutableVector values,
                                       const RetrieveOptions& options) {
  if (shape_.value_width == 0 || values.size() != shape_.value_width) return Status::wrong_shape;
  auto search = Search::start(*this, cue, options);
  if (!search) return search.status();
  const auto outcome = search->read_values();
  if (!outcome) return outcome.status();
  copy(search->values(), values);
  return describe_cue(*search, *outcome);
}

Result<Decision> MemoryRef::classify(Vector cue, MutableVector probabilities,
                                     const RetrieveOptions& options, const Choice& choice) {
  auto search = Search::start(*this, cue, options);
  if (!search) return search.status();
  const Labelled traces{search->field(), search->labels(), probabilities.size()};
  for (const Status status : {check_choice(choice, traces.classes), check_labels(traces)}) {
    if (status != Status::ok) return status;
  }
  const auto outcome = search->weigh();
  if (!outcome) return outcome.status();
  return Decision{choose(traces, outcome->rule, choice, probabilities),
                  describe_cue(*search, *outcome)};
}

}  // namespace ecphor
