#include "cli/store_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

namespace ecphor::tools {
namespace {

namespace fs = std::filesystem;

constexpr Format store_format{{'E', 'C', 'P', 'S'}, 1};

}  // namespace

bool StoreFile::exists(const fs::path& path) {
  return fs::exists(path) && !(fs::is_regular_file(path) && fs::is_empty(path));
}

void StoreFile::create(const fs::path& path, const Model& model, std::uint32_t capacity) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(path)).parent_path();
  if (!fs::is_directory(folder)) throw file_error(path, "its folder does not exist");
  const Descriptor lock(folder, O_RDONLY);
  if (flock(lock.get(), LOCK_EX) != 0) throw system_error(path);
  if (exists(path)) return;

  std::array header{Header{{}, capacity, static_cast<std::uint32_t>(model.bytes().size()), {}}};
  Envelope::seal(std::as_writable_bytes(std::span(header)), store_format);
  write_file(path, {as_text(header), as_text(model.bytes())}, Durability::on_disk);
}

StoreFile::StoreFile(fs::path path, Access access)
    : path_(std::move(path)),
      file_(path_, O_NONBLOCK | (access == Access::write ? O_RDWR : O_RDONLY)),
      header_(lock_and_read_header(access)),
      model_(read_at(sizeof(Header), header_.model_bytes), path_.string() + ": the store's model"),
      medium_(file_.get(), sizeof(Header) + header_.model_bytes),
      log_(check_storage(Log::open(medium_))) {
  if (log_.damaged_bytes() > 0) {
    fmt::print(stderr, "ecphor: {}: passing over {} bytes that are damaged, or were cut short\n",
               path_.string(), log_.damaged_bytes());
  }
}

StoreFile::Header StoreFile::lock_and_read_header(Access access) const {
  if (!fs::is_regular_file(path_)) throw file_error(path_, "not a regular file, so not a store");
  if (flock(file_.get(), access == Access::write ? LOCK_EX : LOCK_SH) != 0)
    throw system_error(path_);
  const std::string subject = path_.string() + ": cannot open it as a store";
  const Bytes bytes = read_at(0, sizeof(Header));
  if (check(Envelope::open(bytes, store_format), subject).size() != sizeof(Header)) {
    check(Status::malformed, subject);
  }
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

/// Fewer bytes, if the file ends first.
Bytes StoreFile::read_at(std::size_t offset, std::size_t count) const {
  Bytes bytes(std::min<std::uintmax_t>(count, fs::file_size(path_)));
  const ssize_t got = pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (got < 0) throw system_error(path_);
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

void StoreFile::check_storage(Status status) const {
  if (status == Status::storage_failed) throw system_error(path_);
  check(status, path_.string());
}

std::vector<Log::Record> StoreFile::records() const {
  std::vector<Log::Record> all;
  all.reserve(log_.size());  // the library is not built for an exception to pass through it
  check_storage(log_.each([&](const Log::Record& record) { all.push_back(record); }));
  return all;
}

std::vector<std::byte> StoreFile::trace(const Log::Record& record) const {
  std::vector<std::byte> bytes(record.bytes);
  check_storage(log_.read(record, bytes));
  return bytes;
}

std::uint32_t StoreFile::append(std::span<const std::byte> trace) {
  if (log_.size() >= capacity()) {
    throw file_error(path_, "the store is full: its capacity is {} episodes", capacity());
  }
  return check_storage(log_.append(trace));
}

}  // namespace ecphor::tools
