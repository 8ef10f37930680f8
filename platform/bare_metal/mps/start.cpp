// From reset to main.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

using Handler = void (*)();

// From the linker script.
extern "C" {
extern std::uint32_t stack_limit[], stack_top[];
extern std::byte data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern const Handler constructors_start[], constructors_end[];
}

// C++ forbids calling main by its own name.
int run_main(int argc, char** argv) asm("main");

namespace {

constexpr std::uint32_t paint = 0x57ac57ac;

void say(std::string_view text) { write(STDERR_FILENO, text.data(), text.size()); }

/// Tells how much of the stack has lost its paint.
void report_stack() {
  const auto* const deepest =
      std::find_if(stack_limit, stack_top, [](auto w) { return w != paint; });
  auto bytes = static_cast<std::size_t>(stack_top - deepest) * sizeof *deepest;
  std::array<char, 10> digits{};
  auto* first = digits.end();
  for (; bytes != 0; bytes /= 10) *--first = static_cast<char>('0' + bytes % 10);
  say("stack: ");
  say({first, digits.end()});
  say(" bytes\n");
}

void fault() {
  say("hard fault\n");
  _exit(EXIT_FAILURE);
}

[[gnu::noinline]] int start_program() {
  std::copy_n(data_image, data_end - data_start, data_start);
  std::fill(bss_start, bss_end, std::byte{});
  for (const Handler construct : std::span(constructors_start, constructors_end)) construct();
  return run_main(0, nullptr);
}

}  // namespace

extern "C" void reset() {
  auto& coprocessor_access = *reinterpret_cast<volatile std::uint32_t*>(0xe000ed88);
  coprocessor_access = coprocessor_access | 0xfU << 20U;  // turns the FPU on
  asm volatile("dsb; isb" ::: "memory");

  std::uint32_t* in_use = nullptr;
  asm("mov %0, sp" : "=r"(in_use));
  for (volatile std::uint32_t* word = stack_limit; word < in_use; ++word) *word = paint;

  const int status = start_program();
  report_stack();
  _exit(status);
}

extern "C" void abort() {
  say("aborted\n");
  _exit(EXIT_FAILURE);
}

// A firmware never exits, so the destructors of its statics need not be remembered.
extern "C" int __aeabi_atexit(void*, void (*)(void*), void*) { return 0; }
void* __dso_handle = nullptr;

[[gnu::used, gnu::section(".vectors")]] const struct {
  std::uint32_t* stack;
  std::array<Handler, 3> handlers;
} vectors{stack_top, {reset, fault, fault}};
