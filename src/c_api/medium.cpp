#include "c_api/medium.hpp"

namespace ecphor::c {
namespace {

/// A medium of some class, with the handle by which C knows it.
template <class Device>
struct Held {
  explicit Held(Device from) : device(std::move(from)) {}

  Device device;
  ecphor_medium handle{&device};
};

class Flash final : public Medium {
 public:
  explicit Flash(const ecphor_flash& flash) : flash_(flash) {}

  [[nodiscard]] Geometry geometry() const override {
    return {flash_.bytes, flash_.word, flash_.sector};
  }
  [[nodiscard]] const std::byte* mapped() const override {
    return static_cast<const std::byte*>(flash_.mapped);
  }
  Status read(std::uint32_t offset, std::span<std::byte> bytes) override {
    return outcome(flash_.read(flash_.context, offset, bytes.data(), narrow(bytes.size())));
  }
  Status program(std::uint32_t offset, std::span<const std::byte> bytes) override {
    return outcome(flash_.program(flash_.context, offset, bytes.data(), narrow(bytes.size())));
  }
  Status erase(std::uint32_t offset) override {
    return outcome(flash_.erase(flash_.context, offset));
  }
  Status sync() override {
    return outcome(flash_.sync == nullptr ? 0 : flash_.sync(flash_.context));
  }

 private:
  static Status outcome(std::int32_t error) {
    return error == 0 ? Status::ok : Status::storage_failed;
  }

  ecphor_flash flash_;
};

}  // namespace

extern "C" {

ecphor_status ecphor_flash_defaults(ecphor_flash* flash, uint32_t size) {
  return fill(flash, size, {});
}

ecphor_status ecphor_medium_on_flash(const ecphor_flash* flash, void* buffer, uint64_t bytes,
                                     ecphor_medium** medium) {
  Arguments take;
  const auto all = take.options(flash, ecphor_flash_defaults);
  take.pointers(all.read, all.program, all.erase);
  const auto room = take.room(buffer, bytes, medium);
  return take ? give(medium, &room.make<Held<Flash>>(Flash(all))->handle) : take.fault();
}

ecphor_status ecphor_medium_on_ram(void* ram, uint64_t ram_bytes, uint32_t sector, void* buffer,
                                   uint64_t bytes, ecphor_medium** medium) {
  Arguments take;
  const RamMedium device(take.bytes(ram, ram_bytes), sector);
  const auto room = take.room(buffer, bytes, medium);
  return take ? give(medium, &room.make<Held<RamMedium>>(device)->handle) : take.fault();
}

}  // extern "C"
}  // namespace ecphor::c
