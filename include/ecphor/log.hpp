// An append-only log of traces. docs/formats.md specifies its records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "ecphor/function_ref.hpp"
#include "ecphor/medium.hpp"
#include "ecphor/status.hpp"

namespace ecphor {

/// Every record has its own checksum, so one that is torn or damaged costs only itself.
class Log {
 public:
  static constexpr std::size_t max_payload = 65535;

  struct Record {
    std::uint32_t id;
    std::uint32_t offset;  ///< Of the record on the medium.
    std::uint32_t bytes;   ///< Of its payload.
  };

  /// Erases the medium, which makes it an empty log.
  static Status format(Medium& medium);

  /// Reads the whole log once. The medium must outlive it, and have no other writer.
  static Result<Log> open(Medium& medium);

  /// Returns the record's id once it would survive a power cut. Ids rise from 0, and skip any that
  /// a damaged record or a failed append may have had.
  Result<std::uint32_t> append(std::span<const std::byte> payload);

  /// Visits the sound records, oldest first.
  Status each(FunctionRef<void(const Record&)> visit) const;

  /// `payload` must have room for `record.bytes`.
  Status read(const Record& record, std::span<std::byte> payload) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Bytes that were found to be neither erased nor part of a sound record.
  [[nodiscard]] std::size_t damaged_bytes() const { return damaged_; }

 private:
  explicit Log(Medium& medium) : medium_(&medium), geometry_(medium.geometry()) {}

  [[nodiscard]] std::uint32_t footprint(std::size_t payload) const;
  Result<std::optional<Record>> record_at(std::uint32_t offset) const;
  /// `junk` gets the offset of each word that is neither erased nor in a record.
  Status scan(FunctionRef<void(const Record&)> visit, FunctionRef<void(std::uint32_t)> junk) const;

  Medium* medium_;
  Medium::Geometry geometry_;
  std::uint32_t end_ = 0;
  std::uint32_t next_id_ = 0;
  std::size_t size_ = 0;
  std::size_t damaged_ = 0;
};

}  // namespace ecphor
