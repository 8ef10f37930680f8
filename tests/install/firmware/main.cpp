// Retrieves through xtensor and through C, with the kernels that the firmware's flags call for.
#include <ecphor/ecphor.h>

#include <ecphor/ecphor.hpp>
#include <string_view>

namespace {

using Pair = xt::xtensor_fixed<float, xt::xshape<2>>;

bool works_from_cpp(const Pair& trace) {
  static ecphor::Memory<4, 2> memory;
  Pair state{6.0F, ecphor::missing};
  return memory.store(trace) && memory.retrieve(state, state) && state[1] == trace[1];
}

bool works_from_c(const Pair& trace) {
  static char buffer[2048];
  ecphor_memory_shape shape;
  ecphor_memory* memory = nullptr;
  float state[] = {6.0F, ecphor::missing};
  ecphor_memory_shape_defaults(&shape, sizeof shape);
  shape.capacity = shape.width = 2;
  ecphor_memory_create(&shape, buffer, sizeof buffer, &memory);
  ecphor_memory_store(memory, trace.data(), 2, nullptr, nullptr);
  ecphor_memory_retrieve(memory, state, state, 2, nullptr, nullptr);
  return state[1] == trace[1];
}

}  // namespace

int main() {
  const Pair trace{7.0F, 8.0F};
  return works_from_cpp(trace) && works_from_c(trace) && std::string_view(ecphor_isa()) == "dsp"
             ? 0
             : 1;
}
