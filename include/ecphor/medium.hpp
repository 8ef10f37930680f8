// What ecphor asks of persistent storage. It fits NOR flash; posix.hpp has a file behind it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/status.hpp"

namespace ecphor {

/// Every call returns Status::ok or Status::storage_failed.
class Medium {
 public:
  static constexpr std::byte erased{0xff};
  static constexpr std::uint32_t max_word = 32;

  struct Geometry {
    std::uint32_t size;    ///< In bytes, as are the others.
    std::uint32_t word;    ///< Programmed whole, and once between erases. A power of two.
    std::uint32_t sector;  ///< Erased whole.
  };

  [[nodiscard]] virtual Geometry geometry() const = 0;

  /// Every byte from here on is known to be erased. It only saves reading them.
  [[nodiscard]] virtual std::uint32_t extent() const { return geometry().size; }

  virtual Status read(std::uint32_t offset, std::span<std::byte> bytes) = 0;
  /// Whole, aligned, erased words.
  virtual Status program(std::uint32_t offset, std::span<const std::byte> bytes) = 0;
  /// The sector that starts at `offset`.
  virtual Status erase(std::uint32_t offset) = 0;
  /// Returns when all that came before would survive a power cut.
  virtual Status sync() = 0;

 protected:
  ~Medium() = default;
};

}  // namespace ecphor
