// Calls each of the installed libraries.
#include <array>
#include <ecphor/opencl.hpp>
#include <ecphor/thread_pool.hpp>
#include <vector>

int main() {
  using ecphor::Status;
  static ecphor::Memory<2, 2> memory;
  auto pool = *ecphor::ThreadPool::create(2);
  std::vector<std::byte> team(ecphor::MemoryRef::team_bytes(memory.shape(), pool.threads()));
  const std::array trace{7.0F, 8.0F};
  std::array state{6.0F, ecphor::missing};

  const bool retrieved = memory.use_threads(pool, team) == Status::ok && memory.store(trace) &&
                         memory.retrieve(state, state) && state == trace;
  const auto device = ecphor::opencl::Device::open({.library = "no such library"});
  return retrieved && device.status() == Status::no_device ? 0 : 1;
}
