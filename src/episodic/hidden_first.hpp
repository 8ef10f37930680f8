// An order of the cells in which the hidden ones come first.
//
// Once the last layer has its keys and values, no cell's result depends on another's. So where only
// the hidden cells' logits are wanted, they can be moved to the front and the rest left undone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "ecphor/trace.hpp"

namespace ecphor {

class HiddenFirst {
 public:
  /// The tokens must not change while this is in use.
  HiddenFirst(std::span<const Token> tokens, Token hidden)
      : tokens_(tokens),
        hidden_(hidden),
        count_(static_cast<std::size_t>(std::ranges::count(tokens, hidden))) {}

  /// Makes this reading order, with every cell wanted.
  void want_all() { count_ = tokens_.size(); }

  /// How many cells at the front are wanted.
  [[nodiscard]] std::size_t count() const { return count_; }

  /// Calls `trade(front, back)` for each kept cell at the front, and the hidden one that takes its
  /// place. The same trades lead back to reading order.
  template <class Trade>
  void each_trade(Trade trade) const {
    std::size_t front = 0;
    for (std::size_t back = count_; back < tokens_.size(); ++back) {
      if (tokens_[back] != hidden_) continue;
      while (tokens_[front] == hidden_) ++front;
      trade(front++, back);
    }
  }

 private:
  std::span<const Token> tokens_;
  Token hidden_;
  std::size_t count_;
};

}  // namespace ecphor
