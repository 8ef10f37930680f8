// Memories for tests, and the equations in plain float64 to check them against.
#pragma once

#include <functional>
#include <numeric>

#include "ecphor/memory.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

using Floats = std::vector<float>;
using Doubles = std::vector<double>;
using Traces = std::vector<Floats>;

struct Answer {
  Floats state;
  Retrieval hit;
};

/// A memory that is exactly full, in a buffer of exactly its size.
class Filled {
 public:
  explicit Filled(const Traces& traces, Storage storage = Storage::f32, Isa isa = {},
                  const std::vector<std::int32_t>& labels = {}, const Floats& strengths = {})
      : shape_{traces.size(), traces[0].size(), storage},
        buffer_(memory_bytes(shape_)),
        memory_(must(MemoryRef::create(shape_, buffer_, isa))) {
    for (std::size_t i = 0; i < traces.size(); ++i) {
      must(memory_.store(traces[i], labels.empty() ? no_label : labels[i],
                         {.strength = strengths.empty() ? 1 : strengths[i]}));
    }
  }

  MemoryRef& operator*() { return memory_; }
  MemoryRef* operator->() { return &memory_; }

  Answer ask(const Floats& cue, const RetrieveOptions& options = {}) {
    Floats state(cue.size());
    const Retrieval hit = must(memory_.retrieve(cue, state, options));
    return {state, hit};
  }

  Status failure(Floats cue, const RetrieveOptions& options = {}) {
    return memory_.retrieve(cue, cue, options).status();
  }

  Floats chances(const Floats& cue, std::size_t classes, const RetrieveOptions& options,
                 const Choice& choice = {}) {
    Floats result(classes);
    must(memory_.classify(cue, result, options, choice));
    return result;
  }

 private:
  MemoryShape shape_;
  Bytes buffer_;
  MemoryRef memory_;
};

inline Traces random_traces(std::size_t count, std::size_t width, Random& random) {
  Traces traces;
  for (std::size_t i = 0; i < count; ++i) {
    traces.push_back(noise(width, random, std::sqrt(3 / static_cast<float>(width))));
  }
  return traces;
}

/// Members of a cluster follow one another.
inline Traces clustered_traces(std::size_t clusters, std::size_t each, std::size_t width,
                               float spread, Random& random) {
  Traces traces;
  for (const Floats& centre : random_traces(clusters, width, random)) {
    for (Floats trace : random_traces(each, width, random)) {
      for (std::size_t i = 0; i < width; ++i) trace[i] = centre[i] + spread * trace[i];
      traces.push_back(trace);
    }
  }
  return traces;
}

inline Floats joined(const Traces& traces) {
  Floats all;
  for (const Floats& trace : traces) all.insert(all.end(), trace.begin(), trace.end());
  return all;
}

namespace plain {

using Score = std::function<double(const Doubles&, const Floats&)>;

inline double sum(const Doubles& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

inline double dot(const Doubles& x, const Floats& m) {
  return std::inner_product(x.begin(), x.end(), m.begin(), 0.0);
}

inline double euclidean(const Doubles& x, const Floats& m) {
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) squares += (x[i] - m[i]) * (x[i] - m[i]);
  return -squares / 2;
}

inline Doubles widened(const Floats& values) { return {values.begin(), values.end()}; }

inline Doubles scores(const Doubles& x, const Traces& traces, const Score& score = euclidean) {
  Doubles result;
  for (const Floats& trace : traces) result.push_back(score(x, trace));
  return result;
}

inline Doubles normalized(Doubles weights) {
  const double total = sum(weights);
  for (double& weight : weights) weight /= total;
  return weights;
}

inline Doubles softmax(Doubles values, double beta) {
  const double best = std::ranges::max(values);
  for (double& value : values) value = std::exp(beta * (value - best));
  return normalized(values);
}

inline Doubles blend(const Doubles& weights, const Traces& traces) {
  Doubles result(traces[0].size());
  for (std::size_t i = 0; i < traces.size(); ++i) {
    for (std::size_t j = 0; j < result.size(); ++j) result[j] += weights[i] * traces[i][j];
  }
  return result;
}

/// Equation 5, until it stands still.
inline Doubles settle(const Floats& cue, const Traces& traces, double beta,
                      const Score& score = euclidean) {
  Doubles x = widened(cue);
  for (double step = 1; step > 1e-12;) {
    Doubles next = blend(softmax(scores(x, traces, score), beta), traces);
    step = largest_gap(next, x);
    x = std::move(next);
  }
  return x;
}

}  // namespace plain
}  // namespace ecphor::tests
