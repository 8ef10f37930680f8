// Picking one hidden cell. There must be one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/random.hpp"
#include "ecphor/trace.hpp"

namespace ecphor {

/// The hidden cell with the lowest `rank(cell)`; the first of equals.
template <class Rank>
std::size_t lowest_hidden(std::span<const Token> tokens, Token hidden, Rank rank) {
  std::size_t choice = 0;
  std::int32_t lowest = INT32_MAX;
  for (std::size_t cell = 0; cell < tokens.size(); ++cell) {
    if (tokens[cell] == hidden && rank(cell) < lowest) {
      lowest = rank(cell);
      choice = cell;
    }
  }
  return choice;
}

/// Any of the `count` hidden cells, each as likely.
inline std::size_t random_hidden(std::span<const Token> tokens, Token hidden, std::size_t count,
                                 Random& random) {
  std::uint32_t skip = random.below(static_cast<std::uint32_t>(count));
  std::size_t cell = 0;
  while (tokens[cell] != hidden || skip-- > 0) ++cell;
  return cell;
}

}  // namespace ecphor
