// NOR flash that holds a program to its rules, and can lose power.
#pragma once

#include <functional>
#include <optional>

#include "ecphor/medium.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

class Flash final : public Medium {
 public:
  explicit Flash(const Geometry& sizes)
      : erases(sizes.size / sizes.sector), sizes_(sizes), now_(sizes), safe_(sizes) {}

  [[nodiscard]] Geometry geometry() const override { return sizes_; }

  Status read(std::uint32_t offset, std::span<std::byte> bytes) override {
    ++operations;
    if (read_fails && read_fails(offset)) return Status::storage_failed;
    const auto words = now_.words.begin();
    const auto end = words + static_cast<std::ptrdiff_t>((offset + bytes.size() + sizes_.word - 1) /
                                                         sizes_.word);
    if (std::find(words + offset / sizes_.word, end, Word::unreadable) != end)
      return Status::storage_failed;
    std::copy_n(&now_.bytes[offset], bytes.size(), bytes.begin());
    return Status::ok;
  }

  Status program(std::uint32_t offset, std::span<const std::byte> bytes) override {
    bool lawful = offset % sizes_.word == 0 && bytes.size() % sizes_.word == 0;
    for (std::size_t at = offset; at < offset + bytes.size(); at += sizes_.word) {
      lawful = lawful && now_.words.at(at / sizes_.word) == Word::erased;
    }
    if (!lawful) FAIL("a word is written twice, or in part, at ", offset);
    return change({offset, {bytes.begin(), bytes.end()}});
  }

  Status erase(std::uint32_t offset) override {
    ++erases.at(offset / sizes_.sector);
    return change({offset, {}});
  }

  Status sync() override {
    if (fails && fails()) return Status::storage_failed;
    for (const Change& each : pending_) apply(each, safe_, each.tear);
    pending_.clear();
    return Status::ok;
  }

  /// What a cut at this moment might leave: each change since the last sync is lost, whole or torn.
  [[nodiscard]] Flash after_cut(Random& random) const {
    Flash left(sizes_);
    left.now_ = safe_;
    for (const Change& each : pending_) {
      const std::uint32_t fate = random.below(3);
      if (fate > 0)
        apply(each, left.now_, fate == 1 && !each.tear ? Random(random.bits()) : each.tear);
    }
    left.safe_ = left.now_;
    return left;
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return now_.bytes; }
  void flip(std::size_t offset) { safe_.bytes[offset] = now_.bytes[offset] ^= std::byte{0x10}; }
  void spoil(std::size_t offset) {
    safe_.words[offset / sizes_.word] = now_.words[offset / sizes_.word] = Word::unreadable;
  }

  std::function<void()> after_change;
  std::function<bool()> fails;  ///< A write or an erase that fails is torn.
  std::function<bool(std::uint32_t offset)> read_fails;
  std::vector<std::size_t> erases;
  std::size_t operations = 0;

 private:
  /// A weak word reads as erased, but was not erased to the end.
  enum class Word : std::uint8_t { erased, weak, written, unreadable };

  struct Contents {
    explicit Contents(const Geometry& sizes)
        : bytes(sizes.size, erased), words(sizes.size / sizes.word) {}

    std::vector<std::byte> bytes;
    std::vector<Word> words;
  };

  struct Change {
    std::uint32_t offset;
    std::vector<std::byte> bytes;  ///< None for an erase.
    std::optional<Random> tear{};  ///< How it was torn, if it failed.
  };

  Status change(Change next) {
    ++operations;
    if (fails && fails()) next.tear.emplace(operations);
    apply(next, now_, next.tear);
    pending_.push_back(next);
    if (after_change) after_change();
    return next.tear ? Status::storage_failed : Status::ok;
  }

  void apply(const Change& each, Contents& to, std::optional<Random> tearing) const {
    const bool erasing = each.bytes.empty();
    const std::size_t size = erasing ? sizes_.sector : each.bytes.size();
    const bool nearly_done = tearing && tearing->chance(0.5F);
    for (std::size_t first = 0; first < size; first += sizes_.word) {
      const bool done = !tearing || tearing->chance(nearly_done ? 0.99F : 0.5F);
      if (!done && tearing->chance(0.5F)) continue;
      const std::span word(&to.bytes[each.offset + first], sizes_.word);
      for (std::size_t i = 0; i < word.size(); ++i) {
        const auto missed = done ? std::byte{} : static_cast<std::byte>(tearing->bits());
        word[i] = erasing ? word[i] | ~missed : each.bytes[first + i] | missed;
      }
      Word& state = to.words[(each.offset + first) / sizes_.word];
      if (!tearing) {
        state = erasing ? Word::erased : Word::written;
      } else if (!done && tearing->chance(0.3F)) {
        state = Word::unreadable;
      } else if (erasing || std::ranges::count(word, erased) != std::ssize(word)) {
        state = erasing ? Word::weak : Word::written;
      }
    }
  }

  Geometry sizes_;
  Contents now_;
  Contents safe_;
  std::vector<Change> pending_;
};

}  // namespace ecphor::tests
