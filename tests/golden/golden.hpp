// The golden cases: what "the same bits" means on every target. They use no heap and no test
// framework, so that they run on bare metal, and are small enough for emulation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/engine.hpp"
#include "ecphor/function_ref.hpp"
#include "ecphor/memory.hpp"

namespace ecphor::golden {

/// How the cases are run. None of it may change a bit.
struct Rig {
  static constexpr std::size_t room_bytes = std::size_t{2} << 20U;

  std::span<std::byte> room;  ///< Aligned, and of `room_bytes`.
  Isa isa{};
  /// Called on each engine and memory when it is opened, as to give it threads or a device.
  FunctionRef<void(Engine&)> prepare_engine{};
  FunctionRef<void(MemoryRef&)> prepare_memory{};
  /// The bytes of a shipped model, for a rig that must not read files.
  FunctionRef<std::span<const std::byte>(const char* name)> find_model{};
};

class Bench;

struct Case {
  enum class Part : std::uint8_t { episodic, associative, store };

  const char* name;
  Part part;
  void (*work)(Bench&);
  std::uint32_t checksum;  ///< Only a new model or a new format version may change one.

  /// The checksum of all that the work gives. It aborts if a call fails.
  [[nodiscard]] std::uint32_t run(const Rig& rig) const;
};

std::span<const Case> cases();

}  // namespace ecphor::golden
