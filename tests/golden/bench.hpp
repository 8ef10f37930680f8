// What a golden case works with: room for its buffers, and a checksum of its results.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "golden/golden.hpp"
#include "golden/random_model.hpp"

namespace ecphor::golden {

inline void must(Status status) {
  if (status != Status::ok) std::abort();
}

class Bench {
 public:
  explicit Bench(const Rig& rig) : rig_(rig), arena_(rig.room) {}

  /// Zeros, which last until the case ends or the enclosing `briefly` does.
  template <class T>
  std::span<T> take(std::size_t count) {
    const std::span values(arena_.take<T>(count), count);
    if (arena_.peak() > rig_.room.size()) std::abort();
    std::ranges::fill(values, T{});
    return values;
  }

  void briefly(FunctionRef<void()> work) {
    const auto mark = arena_.mark();
    work();
    arena_.rewind(mark);
  }

  /// `name` is that of a file in models/, less its ending.
  Model shipped(const char* name);
  Model draw(const RandomModel& model);
  Engine engine(const Model& model);
  MemoryRef memory(const MemoryShape& shape);

  /// Random bytes, or with `smooth` a picture that has slopes and edges.
  Image image(const Shape& shape, Random& random, bool smooth = false);

  template <class Values>
  void record(const Values& values) {
    checksum_ = crc32(std::as_bytes(std::span(values)), checksum_);
  }
  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }

 private:
  Rig rig_;
  Arena arena_;
  std::uint32_t checksum_ = 0;
};

}  // namespace ecphor::golden
