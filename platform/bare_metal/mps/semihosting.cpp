// POSIX's files, over a debugger's or an emulator's semihosting.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace {

enum Operation { sys_open = 1, sys_close = 2, sys_write = 5, sys_read = 6, sys_exit_extended = 32 };
enum Mode { for_reading = 1, for_writing = 5 };

/// The debugger's handles count from 0 too, so they are moved past the standard three.
constexpr int first_file = 3;

template <class... Arguments>
int call(Operation operation, Arguments... arguments) {
  const std::array block{(std::uintptr_t)arguments...};
  register int result asm("r0") = operation;
  register const void* parameters asm("r1") = block.data();
  asm volatile("bkpt 0xab" : "+r"(result) : "r"(parameters) : "memory");
  return result;
}

int handle_of(int file) {
  static int console = 0;
  if (file >= first_file) return file - first_file;
  if (console == 0) console = open(":tt", O_WRONLY);
  return console - first_file;
}

/// Both calls return how many bytes they did not move.
int transfer(Operation operation, int file, const void* bytes, std::size_t count) {
  const int left = call(operation, handle_of(file), bytes, count);
  return left < 0 ? -1 : static_cast<int>(count) - left;
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  const int handle =
      call(sys_open, path, flags == O_RDONLY ? for_reading : for_writing, std::strlen(path));
  return handle < 0 ? -1 : handle + first_file;
}

int read(int file, void* bytes, std::size_t count) {
  return transfer(sys_read, file, bytes, count);
}

int write(int file, const void* bytes, std::size_t count) {
  return transfer(sys_write, file, bytes, count);
}

int close(int file) { return call(sys_close, handle_of(file)); }

void _exit(int status) {
  constexpr int application_exit = 0x20026;
  for (;;) call(sys_exit_extended, application_exit, status);
}
}
