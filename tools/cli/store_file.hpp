// A store file, open with its model and every buffer that it needs.
#pragma once

#include <filesystem>
#include <memory>

#include "cli/loaded_model.hpp"
#include "ecphor/posix.hpp"
#include "ecphor/store.hpp"

namespace ecphor::tools {

class OpenStore {
 public:
  /// An empty file counts as no store, so that a name from mktemp will do.
  static bool exists(const std::filesystem::path& path);

  OpenStore(const std::filesystem::path& path, StoreFile::Access access);
  /// For writing. Another program may have made the store in the meantime, with any model.
  OpenStore(const std::filesystem::path& path, const Model& model, const StoreShape& shape);
  OpenStore(OpenStore&&) = delete;
  /// Damaged records are reported on standard error.
  ~OpenStore();

  Store* operator->() { return &store_; }
  LoadedModel& model() { return model_; }

  /// Every episode that is sound, oldest first.
  std::vector<Episode> episodes();
  /// Throws unless there is such an episode.
  void require(EpisodeId id);

  /// Throws an error that names the file.
  void check(Status status) const;
  template <class T>
  T check(Result<T> result) const {
    check(result.status());
    return *std::move(result);
  }

 private:
  OpenStore(std::filesystem::path path, Result<StoreFile> file);

  Store open();

  std::filesystem::path path_;
  StoreFile file_;
  LoadedModel model_;
  std::unique_ptr<std::byte[]> buffer_;  // NOLINT(*-c-arrays): untouched pages cost nothing
  Store store_;
};

}  // namespace ecphor::tools
