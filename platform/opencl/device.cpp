#include "ecphor/opencl.hpp"
#include "opencl/networks.hpp"
#include "opencl/traces.hpp"

namespace ecphor::opencl {
namespace {

template <class Helper, class Subject, class Contents>
Result<Resident> settle_in(Context& context, Subject& subject, const Contents& contents) {
  auto helper = std::make_unique<Helper>(context, contents);
  if (const Status status = context.finish(); status != Status::ok) return status;
  helper->serve(subject);
  return Resident(helper.release(), [](void* own) { delete static_cast<Helper*>(own); });
}

}  // namespace

std::vector<std::string> Device::names(const char* library) {
  std::string why;
  std::vector<std::string> all;
  if (const auto api = Api::load(library, why)) {
    for (cl_device_id device : api->devices()) all.push_back(api->text(device, CL_DEVICE_NAME));
  }
  return all;
}

Result<Device> Device::open(const DeviceOptions& options, std::string* why) {
  Handle context(new Context, [](Context* own) { delete own; });
  const Status status = context->open(options);
  if (status == Status::ok) return Device(std::move(context));
  if (why != nullptr) *why = context->why();
  return status;
}

Result<Resident> Device::attach(Engine& engine) {
  return settle_in<DeviceNetworks>(*context_, engine, engine.model());
}

Result<Resident> Device::attach(MemoryRef& memory) {
  return settle_in<DeviceTraces>(*context_, memory, memory);
}

const std::string& Device::name() const { return context_->name(); }
const std::string& Device::why() const { return context_->why(); }

}  // namespace ecphor::opencl
