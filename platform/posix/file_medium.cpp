#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "ecphor/posix.hpp"

namespace ecphor {

std::uint32_t FileMedium::length() const {
  struct stat file {};
  if (fstat(descriptor_, &file) != 0) return size;
  const std::uint64_t end = std::max(static_cast<std::uint64_t>(file.st_size), start_);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(end - start_, size));
}

Status FileMedium::cache(std::uint32_t offset) {
  cached_ = nothing;
  cache_.fill(erased);
  for (std::size_t done = 0; done < cache_.size();) {
    const ssize_t got = pread(descriptor_, &cache_[done], cache_.size() - done,
                              static_cast<off_t>(start_ + offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return Status::storage_failed;
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  cached_ = offset;
  return Status::ok;
}

Status FileMedium::get(std::uint32_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::uint32_t within = offset % sector;
    if (cached_ != offset - within && cache(offset - within) != Status::ok) {
      return Status::storage_failed;
    }
    const std::size_t count = std::min<std::size_t>(bytes.size(), sector - within);
    std::copy_n(&cache_[within], count, bytes.begin());
    bytes = bytes.subspan(count);
    offset += static_cast<std::uint32_t>(count);
  }
  return Status::ok;
}

Status FileMedium::put(std::uint32_t offset, std::span<const std::byte> bytes) {
  cached_ = nothing;
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t wrote = pwrite(descriptor_, &bytes[done], bytes.size() - done,
                                 static_cast<off_t>(start_ + offset + done));
    if (wrote < 0 && errno != EINTR) return Status::storage_failed;
    if (wrote > 0) done += static_cast<std::size_t>(wrote);
  }
  return Status::ok;
}

Status FileMedium::blank(std::uint32_t offset) {
  const std::uint32_t end = length();
  if (offset >= end) return Status::ok;
  cache_.fill(erased);
  return put(offset, std::span(cache_).first(std::min(sector, end - offset)));
}

Status FileMedium::flush() const {
  return fsync(descriptor_) == 0 ? Status::ok : Status::storage_failed;
}

}  // namespace ecphor
