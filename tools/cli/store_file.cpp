#include "cli/store_file.hpp"

namespace ecphor::tools {
namespace {

namespace fs = std::filesystem;

StoreFile opened(const fs::path& path, Result<StoreFile> file) {
  if (file.status() == Status::storage_failed) throw system_error(path);
  if (!file && fs::exists(path) && !fs::is_regular_file(path)) {
    throw file_error(path, "not a regular file, so not a store");
  }
  if (file.status() == Status::empty) throw file_error(path, "nothing has been stored in it");
  return check(std::move(file), path.string() + ": cannot open it as a store");
}

}  // namespace

bool OpenStore::exists(const fs::path& path) {
  return fs::exists(path) &&
         StoreFile::open(path.c_str(), StoreFile::Access::read).status() != Status::empty;
}

OpenStore::OpenStore(const fs::path& path, StoreFile::Access access)
    : OpenStore(path, StoreFile::open(path.c_str(), access)) {}

OpenStore::OpenStore(const fs::path& path, const Model& model, const StoreShape& shape)
    : OpenStore(path, StoreFile::create(path.c_str(), model, shape)) {}

OpenStore::OpenStore(fs::path path, Result<StoreFile> file)
    : path_(std::move(path)),
      file_(opened(path_, std::move(file))),
      model_(Bytes(file_.model().begin(), file_.model().end()),
             path_.string() + ": the store's model"),
      store_(open()) {}

Store OpenStore::open() {
  const StoreShape shape = check(Store::shape_of(file_));
  if (Store::medium_bytes(model_.shape(), shape, 1, file_.geometry().sector) >
      file_.geometry().size) {
    check(Status::malformed);
  }
  const auto bytes = static_cast<std::size_t>(
      Store::buffer_bytes(model_.shape(), shape, file_.geometry(), Footprint::fast));
  buffer_ = std::make_unique_for_overwrite<std::byte[]>(bytes + Arena::step);  // NOLINT(*-c-arrays)
  void* start = buffer_.get();
  std::size_t room = bytes + Arena::step;
  std::align(Arena::step, bytes, start, room);
  return check(Store::open(file_, model_.engine(), {static_cast<std::byte*>(start), bytes}));
}

OpenStore::~OpenStore() {
  if (store_.damaged() == 0) return;
  std::fprintf(stderr, "ecphor: %s: passed over %zu damaged or unfinished record%s\n",
               path_.c_str(), store_.damaged(), store_.damaged() == 1 ? "" : "s");
}

void OpenStore::check(Status status) const {
  if (status == Status::storage_failed) throw system_error(path_);
  tools::check(status, path_.string());
}

std::vector<Episode> OpenStore::episodes() {
  std::vector<Episode> all;
  while (all.size() < store_.size()) {
    if (const auto episode = store_.episode(store_.id_at(all.size()))) all.push_back(*episode);
  }
  return all;
}

void OpenStore::require(EpisodeId id) {
  const Status status = store_.episode(id).status();
  if (status == Status::no_such_id) throw file_error(path_, "no episode has the id {}", id);
  check(status);
}

}  // namespace ecphor::tools
