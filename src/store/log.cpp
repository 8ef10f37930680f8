#include "ecphor/log.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ecphor/arena.hpp"
#include "ecphor/envelope.hpp"

namespace ecphor {
namespace {

struct Head {
  std::uint32_t id;
  std::uint16_t bytes;
  std::uint16_t check;  // lets a search through junk reject nearly every offset at once
};

constexpr std::uint32_t overhead = sizeof(Head) + sizeof(std::uint32_t);

/// Checksums start from the record's own offset, so that a record's image inside a payload, or one
/// left at another place, is no record.
std::uint32_t head_checksum(std::uint32_t offset, std::uint32_t id, std::uint32_t bytes) {
  const std::array fields{offset, id, bytes};
  return crc32(std::as_bytes(std::span(fields)));
}

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

bool is_sound(const Medium::Geometry& geometry) {
  return std::has_single_bit(geometry.word) && geometry.word <= Medium::max_word &&
         geometry.sector > 0 && geometry.sector % geometry.word == 0 &&
         geometry.size % geometry.sector == 0;
}

}  // namespace

std::uint32_t Log::footprint(std::size_t payload) const {
  return static_cast<std::uint32_t>(round_up(overhead + payload, geometry_.word));
}

Status Log::format(Medium& medium) {
  const Medium::Geometry geometry = medium.geometry();
  if (!is_sound(geometry)) return Status::bad_option;
  for (std::uint32_t offset = 0; offset < medium.extent(); offset += geometry.sector) {
    if (const Status status = medium.erase(offset); status != Status::ok) return status;
  }
  return medium.sync();
}

Result<std::optional<Log::Record>> Log::record_at(std::uint32_t offset) const {
  constexpr std::optional<Record> none;
  if (geometry_.size - offset < overhead) return none;
  Head head{};
  if (medium_->read(offset, bytes_of(head)) != Status::ok) return Status::storage_failed;
  std::uint32_t checksum = head_checksum(offset, head.id, head.bytes);
  if (head.check != static_cast<std::uint16_t>(checksum) || head.id == UINT32_MAX ||
      geometry_.size - offset < footprint(head.bytes)) {
    return none;
  }

  std::array<std::byte, 64> buffer{};
  std::uint32_t at = offset + sizeof head;
  for (std::uint32_t left = head.bytes; left > 0;) {
    const auto size = std::min<std::uint32_t>(left, buffer.size());
    const std::span part = std::span(buffer).first(size);
    if (medium_->read(at, part) != Status::ok) return Status::storage_failed;
    checksum = crc32(part, checksum);
    at += size;
    left -= size;
  }
  std::uint32_t stored = 0;
  if (medium_->read(at, bytes_of(stored)) != Status::ok) return Status::storage_failed;
  return stored == checksum ? Record{head.id, offset, head.bytes} : none;
}

Status Log::scan(FunctionRef<void(const Record&)> visit,
                 FunctionRef<void(std::uint32_t)> junk) const {
  const std::uint32_t extent = std::min(medium_->extent(), geometry_.size);
  for (std::uint32_t offset = 0; offset < extent;) {
    const auto found = record_at(offset);
    if (!found) return found.status();
    if (const std::optional<Record>& record = *found) {
      visit(*record);
      offset += footprint(record->bytes);
      continue;
    }
    std::array<std::byte, Medium::max_word> buffer{};
    const std::span word = std::span(buffer).first(geometry_.word);
    if (medium_->read(offset, word) != Status::ok) return Status::storage_failed;
    if (junk && std::ranges::any_of(word, [](std::byte each) { return each != Medium::erased; })) {
      junk(offset);
    }
    offset += geometry_.word;
  }
  return Status::ok;
}

Result<Log> Log::open(Medium& medium) {
  Log log(medium);
  if (!is_sound(log.geometry_)) return Status::bad_option;

  std::uint32_t sound_end = 0;
  const Status status = log.scan(
      [&](const Record& record) {
        log.end_ = sound_end = record.offset + log.footprint(record.bytes);
        log.next_id_ = std::max(log.next_id_, record.id + 1);
        ++log.size_;
      },
      [&](std::uint32_t offset) {
        log.end_ = offset + log.geometry_.word;
        log.damaged_ += log.geometry_.word;
      });
  if (status != Status::ok) return status;

  // Junk at the end may have been acknowledged records, as many as fit in it.
  const std::uint32_t lost = (log.end_ - sound_end + log.footprint(0) - 1) / log.footprint(0);
  log.next_id_ += std::min(lost, UINT32_MAX - log.next_id_);
  return log;
}

Result<std::uint32_t> Log::append(std::span<const std::byte> payload) {
  if (payload.size() > max_payload) return Status::too_large;
  if (geometry_.size - end_ < footprint(payload.size()) || next_id_ == UINT32_MAX) {
    return Status::full;
  }
  const auto bytes = static_cast<std::uint16_t>(payload.size());
  std::uint32_t checksum = head_checksum(end_, next_id_, bytes);
  Head head{next_id_, bytes, static_cast<std::uint16_t>(checksum)};
  checksum = crc32(payload, checksum);

  // Whatever happens next, these words and this id are spent.
  std::uint32_t offset = std::exchange(end_, end_ + footprint(bytes));
  ++next_id_;

  std::array<std::byte, 8 * std::size_t{Medium::max_word}> buffer{};
  buffer.fill(Medium::erased);
  std::size_t filled = 0;
  Status status = Status::ok;
  const auto flush = [&] {
    const std::span words = std::span(buffer).first(round_up(filled, geometry_.word));
    if (status == Status::ok && !words.empty()) status = medium_->program(offset, words);
    offset += static_cast<std::uint32_t>(words.size());
    buffer.fill(Medium::erased);
    filled = 0;
  };
  for (const auto part : std::initializer_list<std::span<const std::byte>>{bytes_of(head), payload,
                                                                           bytes_of(checksum)}) {
    for (const std::byte each : part) {
      buffer[filled++] = each;
      if (filled == buffer.size()) flush();
    }
  }
  flush();
  if (status != Status::ok || medium_->sync() != Status::ok) return Status::storage_failed;
  ++size_;
  return head.id;
}

Status Log::each(FunctionRef<void(const Record&)> visit) const { return scan(visit, {}); }

Status Log::read(const Record& record, std::span<std::byte> payload) const {
  if (payload.size() < record.bytes) return Status::buffer_too_small;
  if (record.offset >= end_) return Status::no_such_id;
  const auto found = record_at(record.offset);
  if (!found) return found.status();
  if (!*found || (*found)->id != record.id || (*found)->bytes != record.bytes) {
    return Status::bad_checksum;
  }
  return medium_->read(record.offset + sizeof(Head), payload.first(record.bytes));
}

}  // namespace ecphor
