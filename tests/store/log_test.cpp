#include "ecphor/log.hpp"

#include <fcntl.h>

#include <map>

#include "ecphor/posix.hpp"
#include "readers/scratch.hpp"
#include "support/check.hpp"

namespace ecphor::tests {
namespace {

using Payload = std::vector<std::byte>;
using Contents = std::map<std::uint32_t, Payload>;

/// NOR flash that fails a test when it is misused, and loses power after so many bytes.
class Flash final : public Medium {
 public:
  explicit Flash(std::uint32_t word) : word_(word) {}

  [[nodiscard]] Geometry geometry() const override { return {2048, word_, 512}; }

  Status read(std::uint32_t offset, std::span<std::byte> into) override {
    if (offset + into.size() > bytes.size()) FAIL("a read past the end");
    std::copy_n(bytes.begin() + offset, into.size(), into.begin());
    return Status::ok;
  }

  Status program(std::uint32_t offset, std::span<const std::byte> from) override {
    REQUIRE(offset % word_ == 0);
    REQUIRE(from.size() % word_ == 0);
    REQUIRE(std::ranges::equal(std::span(bytes).subspan(offset, from.size()),
                               Payload(from.size(), erased)));
    for (const std::byte each : from) {
      if (power == 0) return Status::storage_failed;
      bytes[offset++] = --power == 0 ? each | std::byte{0x5a} : each;  // the last is half written
    }
    return Status::ok;
  }

  Status erase(std::uint32_t offset) override {
    std::fill_n(bytes.begin() + offset, 512, erased);
    return Status::ok;
  }

  Status sync() override { return power == 0 ? Status::storage_failed : Status::ok; }

  Payload bytes = Payload(2048, erased);
  std::size_t power = SIZE_MAX;

 private:
  std::uint32_t word_;
};

Contents contents_of(Medium& medium) {
  const Log log = must(Log::open(medium));
  std::vector<Log::Record> records;
  must(log.each([&](const Log::Record& record) { records.push_back(record); }));
  Contents contents;
  for (const Log::Record& record : records) {
    contents[record.id].resize(record.bytes);
    must(log.read(record, contents[record.id]));
  }
  CHECK(contents.size() == log.size());
  return contents;
}

/// Appends until one fails, and returns those that were acknowledged.
Contents fill(Medium& medium, std::initializer_list<std::size_t> sizes) {
  Random random(1);
  Log log = must(Log::open(medium));
  Contents contents;
  for (const std::size_t size : sizes) {
    const Payload payload =
        size == 9 ? Payload(9, Medium::erased) : random_bytes<std::byte>(size, random);
    const auto id = log.append(payload);
    if (!id) break;
    contents[*id] = payload;
  }
  return contents;
}

}  // namespace

TEST_CASE("a log gives back what was appended, with ids from 0, until it is full") {
  for (const std::uint32_t word : {1U, 4U, 32U}) {
    Flash flash(word);
    const Contents written = fill(flash, {26, 0, 9, 700, 244, 2000, 1});
    CHECK(written.size() == 5);
    CHECK(written.rbegin()->first == 4);
    CHECK(contents_of(flash) == written);

    Log log = must(Log::open(flash));
    CHECK(log.damaged_bytes() == 0);
    CHECK(log.append(Payload(2000)).status() == Status::full);
    CHECK(must(log.append(Payload(3))) == 5);
    must(Log::format(flash));
    CHECK(contents_of(flash).empty());
  }
  Flash odd(3);
  CHECK(Log::open(odd).status() == Status::bad_option);
}

TEST_CASE("a power cut at any byte loses nothing that was acknowledged") {
  for (const std::uint32_t word : {1U, 8U, 32U}) {
    for (std::size_t power = 1; power < 480; ++power) {
      Flash flash(word);
      flash.power = power;
      Contents acknowledged = fill(flash, {26, 9, 300, 5});
      flash.power = SIZE_MAX;
      acknowledged.merge(fill(flash, {17, 40}));

      const Contents found = contents_of(flash);
      REQUIRE(std::ranges::includes(found, acknowledged));
      REQUIRE(found.size() <= acknowledged.size() + 1);
    }
  }
}

TEST_CASE("a damaged byte costs only its own record, whose id is not used again") {
  Flash sound(1);
  const Contents written = fill(sound, {26, 26, 26});
  for (std::size_t at = 0; at < std::size_t{3} * 38; ++at) {
    Flash flash = sound;
    flash.bytes[at] ^= std::byte{0x10};
    Contents others = written;
    others.erase(static_cast<std::uint32_t>(at / 38));
    REQUIRE(contents_of(flash) == others);

    Log log = must(Log::open(flash));
    REQUIRE(log.damaged_bytes() > 0);
    REQUIRE(must(log.append({})) > 2);
  }
}

TEST_CASE("a record inside a torn record's payload is no record") {
  Flash first(1);
  fill(first, {4});
  Flash flash(1);
  flash.power = 30;
  CHECK(must(Log::open(flash)).append(std::span(first.bytes).first(40)).status() ==
        Status::storage_failed);
  CHECK(contents_of(flash).empty());
}

TEST_CASE("a file behind a log grows by what is appended, after what it held") {
  const tools::Scratch scratch;
  const auto path = scratch.write("log", "head");
  const tools::Descriptor file(path, O_RDWR);
  FileMedium medium(file.get(), 4);
  const Contents written = fill(medium, {26, 5000, 9});
  CHECK(std::filesystem::file_size(path) == 4 + 26 + 5000 + 9 + 3 * 12);

  FileMedium again(file.get(), 4);
  CHECK(contents_of(again) == written);
  must(Log::format(again));
  CHECK(contents_of(again).empty());
  CHECK(tools::as_text(tools::read_file(path)).starts_with("head"));
}

}  // namespace ecphor::tests
