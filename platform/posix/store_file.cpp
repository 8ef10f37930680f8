#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "ecphor/posix.hpp"
#include "ecphor/store.hpp"

namespace ecphor {
namespace {

constexpr Format format{{'E', 'C', 'P', 'S'}, 1};

struct Header {
  Envelope envelope;
  std::uint32_t model_bytes;
  std::uint32_t sector;
  std::uint32_t sectors;  ///< 0 until all the rest of a new file is on disk.
  std::array<std::uint32_t, 9> reserved;
};

Status outcome(bool succeeded) { return succeeded ? Status::ok : Status::storage_failed; }

/// What lies past the end of the file is left as it was in `bytes`.
Status read_at(int file, std::uint64_t offset, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        pread(file, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return Status::storage_failed;
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return Status::ok;
}

Status write_at(int file, std::uint64_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t wrote =
        pwrite(file, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (wrote < 0 && errno != EINTR) return Status::storage_failed;
    if (wrote > 0) done += static_cast<std::size_t>(wrote);
  }
  return Status::ok;
}

bool write_header(int file, Header header) {
  const std::span bytes = std::as_writable_bytes(std::span(&header, 1));
  Envelope::seal(bytes, format);
  return write_at(file, 0, bytes) == Status::ok && fsync(file) == 0;
}

/// Takes back part of a write that failed, and keeps its errno.
Status cut_to(int file, std::uint64_t length) {
  const int cause = errno;
  if (ftruncate(file, static_cast<off_t>(length)) == 0) errno = cause;
  return Status::storage_failed;
}

/// A new file's name is safe only once its folder has been synced.
bool sync_folder_of(const char* path) {
  std::array<char, PATH_MAX> name{};
  if (realpath(path, name.data()) == nullptr) return false;
  std::strrchr(name.data(), '/')[1] = '\0';
  const int folder = ::open(name.data(), O_RDONLY | O_CLOEXEC);
  const bool synced = folder >= 0 && fsync(folder) == 0;
  if (folder >= 0) close(folder);
  return synced;
}

}  // namespace

StoreFile::StoreFile(StoreFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      mapping_(std::exchange(other.mapping_, {})),
      model_(other.model_),
      start_(other.start_),
      geometry_(other.geometry_),
      extent_(other.extent_),
      cut_short_(other.cut_short_) {}

StoreFile::~StoreFile() {
  const int cause = errno;
  if (!mapping_.empty()) munmap(const_cast<std::byte*>(mapping_.data()), mapping_.size());
  if (descriptor_ >= 0) close(descriptor_);
  errno = cause;
}

Result<StoreFile> StoreFile::lock(const char* path, int flags, IfBusy if_busy) {
  StoreFile file(::open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666));
  struct stat facts {};
  if (file.descriptor_ < 0 || fstat(file.descriptor_, &facts) != 0) return Status::storage_failed;
  if (!S_ISREG(facts.st_mode)) return Status::wrong_format;
  const int kind =
      (flags == O_RDONLY ? LOCK_SH : LOCK_EX) | (if_busy == IfBusy::fail ? LOCK_NB : 0);
  if (flock(file.descriptor_, kind) != 0) {
    return errno == EWOULDBLOCK ? Status::busy : Status::storage_failed;
  }
  return file;
}

Result<StoreFile> StoreFile::open(const char* path, Access access, IfBusy if_busy) {
  auto file = lock(path, access == Access::write ? O_RDWR : O_RDONLY, if_busy);
  const Status status = file ? file->attach() : file.status();
  if (status != Status::ok) return status;
  return file;
}

Result<StoreFile> StoreFile::create(const char* path, const Model& model, StoreShape shape,
                                    IfBusy if_busy) {
  const auto tables = CueTables::of(model);
  if (!tables) return tables.status();
  if (shape.keep == 0) shape.keep = tables->settings->keep;
  if (shape.capacity == 0 || shape.keep > model.shape().cells()) return Status::bad_option;

  // A sector holds at least 32 episodes, so that little of it is wasted. A sixteenth more than the
  // capacity needs keeps compaction cheap.
  const std::uint32_t slot = store_layout::journal(model.shape(), shape.keep, {0, 1, page}).slot;
  const std::uint32_t sector =
      std::max(page, std::bit_ceil(32 * slot + 2 * Journal::Layout::header));
  const std::uint64_t least = Store::medium_bytes(model.shape(), shape, 1, sector) / sector;
  const std::uint64_t size = (least + least / 16) * sector;
  if (size == 0 || size > UINT32_MAX) return Status::too_large;

  auto file = lock(path, O_RDWR | O_CREAT, if_busy);
  Status status = file ? file->attach() : file.status();
  if (status == Status::empty) {
    file->geometry_ = {static_cast<std::uint32_t>(size), 1, sector};
    status = file->make(path, model, shape) == Status::ok ? file->attach()
                                                          : cut_to(file->descriptor_, 0);
  }
  if (status != Status::ok) return status;
  return file;
}

Status StoreFile::make(const char* path, const Model& model, const StoreShape& shape) {
  Header header{{}, static_cast<std::uint32_t>(model.bytes().size()), geometry_.sector, 0, {}};
  start_ = round_up(sizeof header + header.model_bytes, page);
  const bool filled = ftruncate(descriptor_, 0) == 0 && write_header(descriptor_, header) &&
                      write_at(descriptor_, sizeof header, model.bytes()) == Status::ok &&
                      Store::format(*this, model, shape) == Status::ok;
  header.sectors = geometry_.size / geometry_.sector;
  return outcome(filled && sync_folder_of(path) && write_header(descriptor_, header));
}

Status StoreFile::attach() {
  struct stat facts {};
  alignas(required_alignment) Header header{};
  const std::span bytes = std::as_writable_bytes(std::span(&header, 1));
  if (fstat(descriptor_, &facts) != 0 || read_at(descriptor_, 0, bytes) != Status::ok) {
    return Status::storage_failed;
  }
  const auto length = static_cast<std::uint64_t>(facts.st_size);
  if (length == 0) return Status::empty;
  const auto sealed = Envelope::open(
      bytes.first(static_cast<std::size_t>(std::min<std::uint64_t>(length, bytes.size()))), format);
  if (!sealed) return sealed.status();
  if (sealed->size() != sizeof header) return Status::malformed;
  if (header.sectors == 0) return Status::empty;

  const std::uint64_t size = std::uint64_t{header.sector} * header.sectors;
  start_ = (sizeof header + std::uint64_t{header.model_bytes} + page - 1) / page * page;
  if (size == 0 || size > UINT32_MAX || header.sector % page != 0) return Status::malformed;
  if (length <= start_) return Status::truncated;
  if (start_ + size > SIZE_MAX / 2) return Status::too_large;
  geometry_ = {static_cast<std::uint32_t>(size), 1, header.sector};
  // The rest of a sector that was cut off reads as zeros, and so as damage.
  const std::uint64_t sectors = (length - start_ + header.sector - 1) / header.sector;
  extent_ = static_cast<std::uint32_t>(std::min(sectors * header.sector, size));
  cut_short_ = length < start_ + extent_;

  const auto whole = static_cast<std::size_t>(start_ + size);
  void* const mapping = mmap(nullptr, whole, PROT_READ, MAP_SHARED, descriptor_, 0);
  if (mapping == MAP_FAILED) return Status::storage_failed;
  mapping_ = {static_cast<const std::byte*>(mapping), whole};
  model_ = mapping_.subspan(sizeof header, header.model_bytes);
  return Status::ok;
}

Status StoreFile::get(std::uint32_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::uint32_t within = offset % page;
    if (cached_ != offset - within) {
      cached_ = nothing;
      cache_.fill(offset < extent_ ? std::byte{} : erased);
      if (offset < extent_ &&
          read_at(descriptor_, start_ + offset - within, cache_) != Status::ok) {
        return Status::storage_failed;
      }
      cached_ = offset - within;
    }
    const std::size_t count = std::min<std::size_t>(bytes.size(), page - within);
    std::copy_n(&cache_[within], count, bytes.begin());
    bytes = bytes.subspan(count);
    offset += static_cast<std::uint32_t>(count);
  }
  return Status::ok;
}

Status StoreFile::grow_past(std::uint32_t offset) {
  while (extent_ <= offset) {
    if (blank(extent_) != Status::ok) return Status::storage_failed;
  }
  return Status::ok;
}

Status StoreFile::put(std::uint32_t offset, std::span<const std::byte> bytes) {
  if (grow_past(offset) != Status::ok) return Status::storage_failed;
  cached_ = nothing;
  return write_at(descriptor_, start_ + offset, bytes);
}

Status StoreFile::blank(std::uint32_t offset) {
  if (offset > extent_) return Status::ok;
  cached_ = nothing;
  cache_.fill(erased);
  for (std::uint32_t at = offset; at < offset + geometry_.sector; at += page) {
    if (write_at(descriptor_, start_ + at, cache_) != Status::ok) {
      return offset == extent_ ? cut_to(descriptor_, start_ + extent_) : Status::storage_failed;
    }
  }
  extent_ = std::max(extent_, offset + geometry_.sector);
  return Status::ok;
}

Status StoreFile::flush() const { return outcome(fsync(descriptor_) == 0); }

}  // namespace ecphor
