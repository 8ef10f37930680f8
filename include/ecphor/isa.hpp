// The instruction sets that the kernels are compiled for.
#pragma once

#include <cstddef>
#include <string_view>

#include "ecphor/status.hpp"

namespace ecphor {

namespace kernels {
struct Network;
struct Retrieval;
}  // namespace kernels

/// An instruction set that this machine runs. All of them give the same bits on the int8 path and
/// in reproducible retrieval, so there is no reason to name one but to test or to measure.
class Isa {
 public:
  /// The fastest.
  Isa();

  /// How many this machine runs; at least 1.
  [[nodiscard]] static std::size_t count();

  /// From "scalar" at 0 to the fastest at `count() - 1`. Larger indices give the fastest. To save
  /// flash, a microcontroller has the fastest alone.
  [[nodiscard]] static Isa at(std::size_t index);

  /// Fails with Status::isa_unavailable unless this machine runs it.
  static Result<Isa> named(std::string_view name);

  [[nodiscard]] const char* name() const;

  // The kernels, for the library's own use.
  [[nodiscard]] const kernels::Network& network() const;
  [[nodiscard]] const kernels::Retrieval& retrieval(bool reproducible) const;

 private:
  explicit Isa(std::size_t index) : index_(index) {}

  std::size_t index_;
};

}  // namespace ecphor
