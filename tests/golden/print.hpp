// Text and numbers to the standard output, without stdio, which would bring an allocator.
#pragma once

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace ecphor::golden {

inline void print_part(std::string_view text) {
  if (::write(STDOUT_FILENO, text.data(), text.size()) < 0) std::abort();
}

inline void print_part(std::uint64_t number) {
  std::array<char, 20> digits{};
  print_part({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

void print(const auto&... parts) { (print_part(parts), ...); }

class Tally {
 public:
  void note(std::string_view name, bool passed) {
    print(passed ? "ok      " : "FAILED  ", name, "\n");
    ++(passed ? passed_ : failed_);
  }

  /// Prints the counts, and returns the program's exit status.
  [[nodiscard]] int finish() const {
    print(passed_, " passed, ", failed_, " failed\n");
    return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  unsigned passed_ = 0;
  unsigned failed_ = 0;
};

}  // namespace ecphor::golden
