#include "ecphor/isa.hpp"

#include <algorithm>

#include "kernels/path.hpp"

namespace ecphor {

Isa::Isa() : Isa(at(SIZE_MAX)) {}

std::size_t Isa::count() { return kernels::path_count(); }

Isa Isa::at(std::size_t index) { return Isa(std::min(index, count() - 1)); }

Result<Isa> Isa::named(std::string_view name) {
  for (std::size_t index = 0; index < count(); ++index) {
    if (name == at(index).name()) return at(index);
  }
  return Status::isa_unavailable;
}

const char* Isa::name() const { return kernels::path_name(index_); }

const kernels::Network& Isa::network() const { return kernels::path_network(index_); }

const kernels::Retrieval& Isa::retrieval(bool reproducible) const {
  return kernels::path_retrieval(index_, reproducible);
}

}  // namespace ecphor
