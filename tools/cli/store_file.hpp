// A store, open with its model and every buffer that it needs.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>

#include "cli/loaded_model.hpp"
#include "ecphor/store.hpp"
#include "ecphor/store_file.hpp"

namespace ecphor::tools {

class OpenStore {
 public:
  static constexpr std::uint32_t default_capacity = 1'000'000;
  static constexpr std::size_t comparisons = 4096;  ///< For RememberOptions; a host has the time.

  /// An empty file counts as no store, so that a name from mktemp will do.
  static bool exists(const std::filesystem::path& path);

  OpenStore(const std::filesystem::path& path, StoreFile::Access access);
  /// For writing. Another program may have made the store in the meantime, with any model.
  OpenStore(const std::filesystem::path& path, const Model& model, const StoreShape& shape);
  OpenStore(std::filesystem::path path, Result<StoreFile> file);
  /// A new one in RAM. Without `shape.keep`, episodes keep as many cells as the model says.
  OpenStore(LoadedModel model, StoreShape shape);
  OpenStore(OpenStore&&) = delete;
  /// Damaged records are reported on standard error.
  ~OpenStore();

  Store* operator->() { return &store_; }
  LoadedModel& model() { return model_; }

  /// Every episode that is sound, oldest first.
  std::vector<Episode> episodes();
  /// Throws unless there is such an episode.
  void require(EpisodeId id);
  /// All or none of them, and their bytes too.
  void forget(std::span<const EpisodeId> ids);
  /// The tags that are classes. Throws if there is none, or one is too high to classify by.
  std::set<std::int32_t> classes();

  /// Throws an error that names the file.
  void check(Status status) const;
  template <class T>
  T check(Result<T> result) const {
    check(result.status());
    return *std::move(result);
  }

 private:
  Medium& format_ram(StoreShape shape);
  Store open(Medium& medium);

  std::filesystem::path path_;
  std::optional<StoreFile> file_;
  LoadedModel model_;
  Bytes ram_bytes_;
  std::optional<RamMedium> ram_;
  std::unique_ptr<std::byte[]> buffer_;  // NOLINT(*-c-arrays): untouched pages cost nothing
  Store store_;
};

}  // namespace ecphor::tools
