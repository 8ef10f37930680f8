#include "ecphor/store_file.hpp"
#include "c_api/medium.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct ecphor_file : ecphor::c::Handle<ecphor::StoreFile, ecphor::c::Kind::file> {
  using Handle::Handle;

  ecphor_medium medium{&object};
};

namespace ecphor::c {
namespace {

constexpr std::size_t file_bytes = 4096 + ECPHOR_HANDLE_BYTES;

StoreFile::IfBusy if_busy(std::int32_t wait) {
  return wait != 0 ? StoreFile::IfBusy::wait : StoreFile::IfBusy::fail;
}

}  // namespace

extern "C" {

ecphor_status ecphor_file_bytes(uint64_t* bytes) {
  Arguments take;
  take.pointers(bytes);
  return take ? give(bytes, file_bytes) : take.fault();
}

ecphor_status ecphor_file_create(const char* path, const void* model, uint64_t model_bytes,
                                 uint32_t capacity, uint32_t keep, int32_t wait, void* buffer,
                                 uint64_t bytes, ecphor_file** file) {
  Arguments take;
  take.pointers(path);
  const auto room = take.room<file_bytes>(buffer, bytes, file);
  const auto opened = Model::open(take.bytes(model, model_bytes));
  take.require(opened.status());
  if (!take) return take.fault();
  return room.hand_over(StoreFile::create(path, *opened, {capacity, keep}, if_busy(wait)), file);
}

ecphor_status ecphor_file_open(const char* path, int32_t writable, int32_t wait, void* buffer,
                               uint64_t bytes, ecphor_file** file) {
  Arguments take;
  take.pointers(path);
  const auto room = take.room<file_bytes>(buffer, bytes, file);
  const auto access = writable != 0 ? StoreFile::Access::write : StoreFile::Access::read;
  return take ? room.hand_over(StoreFile::open(path, access, if_busy(wait)), file) : take.fault();
}

ecphor_status ecphor_file_model(const ecphor_file* file, const void** model,
                                uint64_t* model_bytes) {
  Arguments take;
  const auto* const self = take.object(file);
  take.pointers(model, model_bytes);
  if (!take) return take.fault();
  *model = self->model().data();
  return give(model_bytes, self->model().size());
}

ecphor_status ecphor_file_medium(ecphor_file* file, ecphor_medium** medium) {
  Arguments take;
  take.object(file);
  take.pointers(medium);
  return take ? give(medium, &file->medium) : take.fault();
}

ecphor_status ecphor_file_close(ecphor_file* file) {
  Arguments take;
  auto* const self = take.object(file);
  if (!take) return take.fault();
  file->break_seal();
  file->medium.break_seal();
  self->~StoreFile();
  return ECPHOR_OK;
}

}  // extern "C"
}  // namespace ecphor::c
