// Stands in for the rest of this folder in a build without OpenCL. No device can then be opened, so
// nothing is ever called on one.
#include <cstdlib>

#include "ecphor/opencl.hpp"

namespace ecphor::opencl {

std::vector<std::string> Device::names(const char*) { return {}; }

Result<Device> Device::open(const DeviceOptions&, std::string* why) {
  if (why != nullptr) *why = "ecphor was built without OpenCL";
  return Status::no_device;
}

// NOLINTBEGIN(readability-convert-member-functions-to-static)
Result<Resident> Device::attach(Engine&) { std::abort(); }
Result<Resident> Device::attach(MemoryRef&) { std::abort(); }
const std::string& Device::name() const { std::abort(); }
const std::string& Device::why() const { std::abort(); }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace ecphor::opencl
