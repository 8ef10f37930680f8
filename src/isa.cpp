#include "ecphor/isa.hpp"

#include <algorithm>

#include "kernels/path.hpp"

namespace ecphor {

Isa::Isa() : Isa(at(SIZE_MAX)) {}

std::size_t Isa::count() {
  std::size_t count = 1;
  while (kernels::runnable_path(count) != nullptr) ++count;
  return count;
}

Isa Isa::at(std::size_t index) {
  return Isa(*kernels::runnable_path(std::min(index, count() - 1)));
}

Result<Isa> Isa::named(std::string_view name) {
  for (std::size_t index = 0; index < count(); ++index) {
    if (name == at(index).name()) return at(index);
  }
  return Status::isa_unavailable;
}

const char* Isa::name() const { return path_->name; }

}  // namespace ecphor
