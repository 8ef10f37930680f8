// Turns the arguments of a C call into those of a C++ one, and its result back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "c_api/handle.hpp"
#include "ecphor/ecphor.h"
#include "ecphor/status.hpp"
#include "ecphor/view.hpp"

namespace ecphor::c {

/// Whether these C constants have the numbers of those enumerators, in turn.
constexpr bool same(int constant, auto enumerator, auto... more) {
  if constexpr (sizeof...(more) > 0) {
    if (!same(more...)) return false;
  }
  return constant == static_cast<int>(enumerator);
}

constexpr std::int32_t number(auto enumerator) { return static_cast<std::int32_t>(enumerator); }
constexpr std::uint32_t narrow(std::size_t count) { return static_cast<std::uint32_t>(count); }

inline std::optional<float> unless_auto(float value) {
  return value == ECPHOR_AUTO ? std::nullopt : std::optional(value);
}

/// An older program's struct is the first fields of ours.
template <class Options>
bool is_known_size(std::uint32_t size) {
  return size != 0 && size <= sizeof(Options) && size % alignof(Options) == 0;
}

/// Writes no more of `values` than the caller's struct has room for.
template <class Options>
ecphor_status fill(Options* options, std::uint32_t size, Options values) {
  if (options == nullptr) return ECPHOR_NULL_POINTER;
  if (!is_known_size<Options>(size)) return ECPHOR_BAD_STRUCT;
  values.size = size;
  std::memcpy(options, &values, size);
  return ECPHOR_OK;
}

template <class Out, class Value>
ecphor_status give(Out* out, const Value& value) {
  if (out != nullptr) *out = static_cast<Out>(value);
  return ECPHOR_OK;
}

template <class Out, class Value>
ecphor_status give(Out* out, const Result<Value>& result) {
  return result ? give(out, *result) : number(result.status());
}

template <class Out, class Value>
ecphor_status give(Out* out, const Result<Value>& result, Out (&convert)(const Value&)) {
  return result ? give(out, convert(*result)) : number(result.status());
}

/// The size of a buffer for a handle, and so many bytes for its object.
inline ecphor_status give_bytes(std::uint64_t* out, std::uint64_t bytes) {
  return give(out, ECPHOR_HANDLE_BYTES + bytes);
}

/// Converts one argument after another, and keeps the first fault. Nothing that it has returned may
/// be used once it has one.
class Arguments {
 public:
  explicit operator bool() const { return fault_ == ECPHOR_OK; }
  [[nodiscard]] ecphor_status fault() const { return fault_; }

  void require(bool holds, ecphor_status otherwise) {
    if (!holds && fault_ == ECPHOR_OK) fault_ = otherwise;
  }
  void require(Status status) { require(status == Status::ok, number(status)); }
  void pointers(auto*... each) { require(((each != nullptr) && ...), ECPHOR_NULL_POINTER); }

  template <class T>
  auto object(T* handle) -> decltype(&handle->object) {
    pointers(handle);
    if (handle == nullptr) return nullptr;
    require(handle->is_sound(), ECPHOR_BAD_HANDLE);
    return *this ? &handle->object : nullptr;
  }

  template <class T, class... Lengths>
  View<T, sizeof...(Lengths)> array(T* data, Lengths... lengths) {
    if (!((lengths > 0) && ...)) return {nullptr, {lengths...}};
    pointers(data);
    return {data, {lengths...}};
  }

  std::span<const std::byte> bytes(const void* data, std::uint64_t count) {
    require(data != nullptr || count == 0, ECPHOR_NULL_POINTER);
    require(count <= PTRDIFF_MAX, ECPHOR_TOO_LARGE);
    return {static_cast<const std::byte*>(data), *this ? static_cast<std::size_t>(count) : 0};
  }
  std::span<std::byte> bytes(void* data, std::uint64_t count) {
    return {static_cast<std::byte*>(data), bytes(static_cast<const void*>(data), count).size()};
  }

  /// A buffer at any address that holds no handle.
  std::span<std::byte> scratch(void* buffer, std::uint64_t count) {
    const auto whole = room(buffer, count, buffer);
    return *this ? whole.rest() : std::span<std::byte>();
  }

  template <std::size_t HandleBytes = ECPHOR_HANDLE_BYTES>
  Room<HandleBytes> room(void* buffer, std::uint64_t count, const void* handle) {
    pointers(buffer, handle);
    require(count >= HandleBytes, ECPHOR_BUFFER_TOO_SMALL);
    const auto whole = bytes(buffer, count);
    return *this ? Room<HandleBytes>(whole) : Room<HandleBytes>();
  }

  template <class Enum>
  Enum up_to(Enum last, std::int32_t value) {
    require(value >= 0 && value <= number(last), ECPHOR_BAD_OPTION);
    return static_cast<Enum>(value);
  }

  /// Fields that the caller does not know of keep their defaults.
  template <class Options>
  Options options(const Options* given, ecphor_status (&defaults)(Options*, std::uint32_t)) {
    Options all{};
    defaults(&all, sizeof all);
    if (given == nullptr) return all;
    require(is_known_size<Options>(given->size), ECPHOR_BAD_STRUCT);
    if (*this) std::memcpy(&all, given, given->size);
    return all;
  }

 private:
  ecphor_status fault_ = ECPHOR_OK;
};

}  // namespace ecphor::c
