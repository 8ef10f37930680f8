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

}  // namespace ecphor::golden
