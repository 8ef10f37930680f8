#include "several_paths.hpp"

namespace ecphor::kernels {

std::size_t path_count() {
  std::size_t count = 1;
  while (runnable_path(count) != nullptr) ++count;
  return count;
}

const char* path_name(std::size_t path) { return runnable_path(path)->name; }

const Network& path_network(std::size_t path) { return *runnable_path(path)->network; }

const Retrieval& path_retrieval(std::size_t path, bool reproducible) {
  const Path& chosen = *runnable_path(path);
  return reproducible ? *chosen.reproducible : *chosen.retrieval;
}

}  // namespace ecphor::kernels
