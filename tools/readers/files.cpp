#include "readers/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace ecphor::tools {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

Error system_error(const fs::path& path) { return file_error(path, "{}", std::strerror(errno)); }

Descriptor::Descriptor(const fs::path& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw system_error(path);
}

Descriptor::~Descriptor() { close(descriptor_); }

Bytes read_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw file_error(path, "{}", error.message());
  if (size > (1U << 30U)) throw file_error(path, "larger than 1 GiB");

  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw system_error(path);
  Bytes bytes(static_cast<std::size_t>(size));
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw system_error(path);
  return bytes;
}

void write_file(const fs::path& path, std::initializer_list<std::string_view> parts,
                Durability durability) {
  if (fs::exists(path) && !fs::is_regular_file(path)) throw file_error(path, "not a regular file");
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::path partial = target.parent_path() / fmt::format(".ecphor-{}.partial", getpid());
  const File file(std::fopen(partial.c_str(), "wbx"), std::fclose);
  if (!file) throw system_error(path);

  bool written = true;
  for (const std::string_view part : parts) {
    written =
        written && (part.empty() || std::fwrite(part.data(), part.size(), 1, file.get()) == 1);
  }
  const bool durable = durability == Durability::on_disk;
  if (!written || std::fflush(file.get()) != 0 || (durable && fsync(fileno(file.get())) != 0) ||
      std::rename(partial.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    std::remove(partial.c_str());
    errno = cause;
    throw system_error(path);
  }
  if (durable && fsync(Descriptor(target.parent_path(), O_RDONLY).get()) != 0) {
    throw system_error(path);
  }
}

}  // namespace ecphor::tools
