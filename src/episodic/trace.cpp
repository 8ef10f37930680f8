#include "ecphor/trace.hpp"

#include <algorithm>
#include <bit>

namespace ecphor {
namespace {

/// A trace's first byte. 0 is no encoding, so a buffer that was never written is refused.
enum class Encoding : std::uint8_t {
  bitmap = 1,  // for each cell a bit, and its code if the bit is set
  list = 2,    // a count, then each kept cell's index and code
  whole = 3,   // every cell's code
};

struct FieldBits {
  explicit FieldBits(const Shape& shape)
      : code(static_cast<std::size_t>(std::bit_width(shape.codes - 1))),
        index(static_cast<std::size_t>(std::bit_width(shape.cells() - 1))),
        count(static_cast<std::size_t>(std::bit_width(shape.cells()))) {}

  std::size_t code;
  std::size_t index;
  std::size_t count;
};

struct Plan {
  Encoding encoding;
  std::size_t bytes;
};

Plan shortest(const Shape& shape, std::size_t kept) {
  const FieldBits bits(shape);
  const auto plan = [&](Encoding encoding, std::size_t mask_bits) {
    return Plan{encoding, 1 + (mask_bits + kept * bits.code + 7) / 8};
  };
  if (kept == shape.cells()) return plan(Encoding::whole, 0);
  const std::size_t list_bits = bits.count + kept * bits.index;
  return list_bits < shape.cells() ? plan(Encoding::list, list_bits)
                                   : plan(Encoding::bitmap, shape.cells());
}

/// Fields fill each byte from its lowest bit up.
class BitWriter {
 public:
  explicit BitWriter(std::span<std::byte> bytes) : bytes_(bytes) {
    std::ranges::fill(bytes, std::byte{});
  }

  void put(std::size_t value, std::size_t width) {
    std::size_t byte = position_ / 8;
    for (value <<= position_ % 8; value != 0; value >>= 8U) {
      bytes_[byte++] |= static_cast<std::byte>(value);
    }
    position_ += width;
  }

 private:
  std::span<std::byte> bytes_;
  std::size_t position_ = 0;
};

/// Reads zeros past the end; `bytes_read` then shows it.
class BitReader {
 public:
  explicit BitReader(std::span<const std::byte> bytes) : bytes_(bytes) {}

  std::size_t get(std::size_t width) {
    const std::size_t first = position_ / 8;
    const std::size_t shift = position_ % 8;
    position_ += width;
    std::size_t window = 0;
    for (std::size_t byte = first; byte < std::min(bytes_read(), bytes_.size()); ++byte) {
      window |= std::to_integer<std::size_t>(bytes_[byte]) << (8 * (byte - first));
    }
    return (window >> shift) & ((std::size_t{1} << width) - 1);
  }

  [[nodiscard]] std::size_t bytes_read() const { return (position_ + 7) / 8; }

 private:
  std::span<const std::byte> bytes_;
  std::size_t position_ = 0;
};

/// Calls `visit(cell, code)` for each kept cell, in order, and returns the trace's length.
template <class Visit>
Result<std::size_t> walk(const Shape& shape, std::span<const std::byte> trace, Visit visit) {
  if (trace.empty()) return Status::truncated;
  const FieldBits bits(shape);
  BitReader reader(trace);
  bool sound = true;
  const auto read_code = [&](std::size_t cell) {
    const std::size_t code = reader.get(bits.code);
    sound = sound && code < shape.codes && cell < shape.cells();
    if (sound) visit(cell, static_cast<Token>(code));
  };

  const auto encoding = static_cast<Encoding>(reader.get(8));
  if (encoding == Encoding::list) {
    std::size_t next = 0;
    for (std::size_t left = reader.get(bits.count); left > 0; --left) {
      const std::size_t cell = reader.get(bits.index);
      sound = sound && cell >= next;
      next = cell + 1;
      read_code(cell);
    }
  } else if (encoding == Encoding::bitmap || encoding == Encoding::whole) {
    for (std::size_t cell = 0; cell < shape.cells(); ++cell) {
      if (encoding == Encoding::whole || reader.get(1) != 0) read_code(cell);
    }
  } else {
    return Status::wrong_format;
  }
  if (reader.bytes_read() > trace.size()) return Status::truncated;
  if (!sound) return Status::malformed;
  return reader.bytes_read();
}

}  // namespace

std::size_t trace_bytes(const Shape& shape, std::size_t kept) {
  return shortest(shape, std::min(kept, shape.cells())).bytes;
}

std::size_t max_trace_bytes(const Shape& shape) {
  return std::max(trace_bytes(shape, shape.cells() - 1), trace_bytes(shape, shape.cells()));
}

std::size_t cells_within(const Shape& shape, std::size_t bytes, std::size_t most) {
  std::size_t kept = std::min(most, shape.cells());
  while (kept > 0 && trace_bytes(shape, kept) > bytes) --kept;
  return kept;
}

Result<std::size_t> pack_trace(const Shape& shape, std::span<const Token> tokens,
                               std::span<std::byte> trace) {
  const auto hidden = static_cast<Token>(shape.codes);
  if (tokens.size() != shape.cells()) return Status::wrong_shape;
  const auto [lowest, highest] = std::ranges::minmax(tokens);
  if (lowest < 0 || highest > hidden) return Status::out_of_range;

  const auto kept = tokens.size() - static_cast<std::size_t>(std::ranges::count(tokens, hidden));
  const auto [encoding, bytes] = shortest(shape, kept);
  if (trace.size() < bytes) return Status::buffer_too_small;

  const FieldBits bits(shape);
  BitWriter writer(trace.first(bytes));
  writer.put(static_cast<std::size_t>(encoding), 8);
  if (encoding == Encoding::list) writer.put(kept, bits.count);
  for (std::size_t cell = 0; cell < tokens.size(); ++cell) {
    if (encoding == Encoding::bitmap) writer.put(tokens[cell] != hidden ? 1 : 0, 1);
    if (tokens[cell] == hidden) continue;
    if (encoding == Encoding::list) writer.put(cell, bits.index);
    writer.put(static_cast<std::size_t>(tokens[cell]), bits.code);
  }
  return bytes;
}

Result<std::size_t> unpack_trace(const Shape& shape, std::span<const std::byte> trace,
                                 std::span<Token> tokens) {
  if (tokens.size() != shape.cells()) return Status::wrong_shape;
  // A dry run first, so that a bad trace leaves `tokens` as it was.
  if (auto checked = walk(shape, trace, [](std::size_t, Token) {}); !checked) return checked;
  std::ranges::fill(tokens, static_cast<Token>(shape.codes));
  return walk(shape, trace, [tokens](std::size_t cell, Token code) { tokens[cell] = code; });
}

}  // namespace ecphor
