#include "ecphor/isa.hpp"

#include <algorithm>

#include "kernels/path.hpp"

namespace ecphor {

Isa::Isa() : path_(&kernels::runnable_paths().back()) {}

std::size_t Isa::count() { return kernels::runnable_paths().size(); }

Isa Isa::at(std::size_t index) {
  return Isa(kernels::runnable_paths()[std::min(index, count() - 1)]);
}

Result<Isa> Isa::named(std::string_view name) {
  for (const kernels::Path& path : kernels::runnable_paths()) {
    if (name == path.name) return Isa(path);
  }
  return Status::isa_unavailable;
}

const char* Isa::name() const { return path_->name; }

}  // namespace ecphor
