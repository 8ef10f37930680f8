// What the tests of devices share.
#pragma once

#include "ecphor/opencl.hpp"
#include "support/batches.hpp"
#include "support/engines.hpp"

namespace ecphor::tests {

using opencl::Device;

inline Device open_device(const opencl::DeviceOptions& options = {}) {
  std::string why;
  auto device = Device::open(options, &why);
  INFO(why);
  return must(std::move(device));
}

inline opencl::Resident attach(Device& device, auto& subject) {
  auto resident = device.attach(subject);
  INFO(device.why());
  return must(std::move(resident));
}

/// `retrieve` runs on the CPU whatever is attached, so it is what a batch is held against.
inline void check_batch(MemoryRef& memory, const Traces& cues, const RetrieveOptions& options) {
  const Answers wanted = one_by_one(memory, cues, options);
  const Answers got = as_a_batch(memory, cues, options);
  CHECK(got.statuses == wanted.statuses);
  CHECK(got.nearest == wanted.nearest);
  CHECK(largest_gap(got.states, wanted.states) < 1e-4);
  CHECK(std::ranges::equal(got.measures, wanted.measures, [](float a, float b) {
    return std::abs(a - b) <= 1e-4F * (1 + std::abs(b));
  }));
}

inline void check_rem(Device& device, Storage storage, Random& random) {
  Traces counts(9, Floats(7));
  for (Floats& trace : counts) {
    std::ranges::generate(trace, [&] { return static_cast<float>(random.below(5)); });
  }
  Filled memory(counts, storage);
  const auto resident = attach(device, *memory);
  check_batch(*memory, {counts[2], counts[5]}, rem());
}

}  // namespace ecphor::tests
