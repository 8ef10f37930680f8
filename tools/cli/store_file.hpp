// The command line's store: one file with a header, the model, and the log of traces.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "cli/loaded_model.hpp"
#include "ecphor/log.hpp"
#include "ecphor/posix.hpp"

namespace ecphor::tools {

/// It holds a lock on the file: any number of readers, or one writer. Others wait.
class StoreFile {
 public:
  enum class Access : bool { read, write };

  /// An empty file counts as no store, so that a name from mktemp will do.
  static bool exists(const std::filesystem::path& path);

  /// Does nothing if another program has made the store in the meantime.
  static void create(const std::filesystem::path& path, const Model& model, std::uint32_t capacity);

  /// Damaged records are reported on standard error.
  StoreFile(std::filesystem::path path, Access access);

  LoadedModel& model() { return model_; }
  [[nodiscard]] std::uint32_t capacity() const { return header_.capacity; }

  /// Oldest first.
  [[nodiscard]] std::vector<Log::Record> records() const;
  [[nodiscard]] std::vector<std::byte> trace(const Log::Record& record) const;

  /// Returns the episode's id once it is on disk.
  std::uint32_t append(std::span<const std::byte> trace);

 private:
  struct Header {
    Envelope envelope;
    std::uint32_t capacity;
    std::uint32_t model_bytes;
    std::array<std::uint32_t, 10> reserved;
  };

  [[nodiscard]] Header lock_and_read_header(Access access) const;
  [[nodiscard]] Bytes read_at(std::size_t offset, std::size_t count) const;
  void check_storage(Status status) const;
  template <class T>
  T check_storage(Result<T> result) const {
    check_storage(result.status());
    return *result;
  }

  std::filesystem::path path_;
  Descriptor file_;
  Header header_;
  LoadedModel model_;
  FileMedium medium_;
  Log log_;
};

}  // namespace ecphor::tools
