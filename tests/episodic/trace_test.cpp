#include "support/models.hpp"

namespace ecphor::tests {
namespace {

constexpr Shape small{2, 5, 1, 4, 4, 4, 0, 12, 4, 1, 4, 1, 4};  // 10 cells, 4 bits a code
constexpr Token gap = 12;

Trace bytes(std::initializer_list<int> values) {
  Trace trace;
  for (const int value : values) trace.push_back(static_cast<std::byte>(value));
  return trace;
}

Trace packed(const Shape& shape, const Tokens& tokens) {
  Trace trace(max_trace_bytes(shape));
  trace.resize(must(pack_trace(shape, tokens, trace)));
  return trace;
}

}  // namespace

TEST_CASE("each encoding has the bytes that the format states") {
  CHECK(packed(small, {5, gap, gap, 11, gap, gap, gap, gap, gap, gap}) ==
        bytes({1, 0x8b, 0x0b, 0x00}));
  CHECK(packed(small, {gap, gap, gap, gap, gap, gap, gap, gap, gap, 7}) == bytes({2, 0x91, 0x07}));
  CHECK(packed(small, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) == bytes({3, 0x10, 0x32, 0x54, 0x76, 0x98}));
}

TEST_CASE("any number of cells comes back from a trace of the stated size") {
  Random random(1);
  for (const Shape& shape : awkward_shapes) {
    Tokens tokens(shape.cells(), static_cast<Token>(shape.codes));
    for (std::size_t kept = 0; kept <= shape.cells(); ++kept) {
      const Trace trace = packed(shape, tokens);
      REQUIRE(trace.size() == trace_bytes(shape, kept));
      Tokens back(shape.cells());
      REQUIRE(must(unpack_trace(shape, trace, back)) == trace.size());
      REQUIRE(back == tokens);
      REQUIRE(unpack_trace(shape, std::span(trace).first(trace.size() - 1), back).status() ==
              Status::truncated);
      Trace short_one(trace.size() - 1);
      REQUIRE(pack_trace(shape, tokens, short_one).status() == Status::buffer_too_small);
      tokens[kept * 7 % shape.cells()] = static_cast<Token>(random.below(shape.codes));
    }
  }
}

TEST_CASE("a trace with an impossible code, cell or order is refused, and changes nothing") {
  Tokens tokens(10, 3);
  CHECK(unpack_trace(small, bytes({2, 0x91, 0x0c}), tokens).status() == Status::malformed);
  CHECK(unpack_trace(small, bytes({2, 0xa1, 0x07}), tokens).status() == Status::malformed);
  CHECK(unpack_trace(small, bytes({2, 0x52, 0x57, 0x07}), tokens).status() == Status::malformed);
  CHECK(unpack_trace(small, bytes({0, 0, 0}), tokens).status() == Status::wrong_format);
  CHECK(tokens == Tokens(10, 3));
}

}  // namespace ecphor::tests
