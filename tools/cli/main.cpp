#include <cstdio>
#include <exception>
#include <new>

#include "cli/arguments.hpp"

int main(int argc, char** argv) {
  try {
    return ecphor::tools::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("ecphor: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ecphor: %s\n", error.what());
  }
  return 1;
}
