// NumPy arrays in and out. They cross by the buffer protocol, which costs a fraction of a
// microsecond and needs none of NumPy's headers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "ecphor/view.hpp"
#include "errors.hpp"
#include "readers/files.hpp"

namespace ecphor::python {

/// Borrows an object's memory. Make and destroy it with the GIL; read it from anywhere.
class Buffer {
 public:
  Buffer(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) != 0) throw nb::python_error();
  }

  /// A plain array as it is, if its format is one of these letters; else what `convert` makes of
  /// it.
  Buffer(nb::handle object, std::string_view formats, nb::handle convert, const char* name) {
    if (object.type().is(py().ndarray)) {
      if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear();
      } else if (buffer_.format[1] == '\0' && formats.find(format()) != std::string_view::npos) {
        return;
      } else {
        PyBuffer_Release(&buffer_);
      }
    }
    if (PyObject_GetBuffer(convert(object, name).ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
      throw nb::python_error();
    }
  }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] char format() const { return buffer_.format[0]; }
  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(buffer_.ndim); }
  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(buffer_.buf), static_cast<std::size_t>(buffer_.len)};
  }

  /// Its axes become the view's from `first` on. The others have length 1.
  template <class T, std::size_t Rank>
  [[nodiscard]] View<const T, Rank> view(std::size_t first = 0) const {
    std::array<std::size_t, Rank> shape{};
    std::array<std::ptrdiff_t, Rank> strides{};
    shape.fill(1);
    for (std::size_t axis = 0; axis < rank() && first + axis < Rank; ++axis) {
      shape[first + axis] = static_cast<std::size_t>(buffer_.shape[axis]);
      strides[first + axis] = buffer_.strides[axis] / static_cast<std::ptrdiff_t>(sizeof(T));
    }
    return {static_cast<const T*>(buffer_.buf), shape, strides};
  }

 private:
  Py_buffer buffer_{};
};

/// A copy, aligned as the library wants it.
inline tools::Bytes bytes_of(nb::handle object) {
  const Buffer buffer(object, PyBUF_SIMPLE);
  return {buffer.bytes().begin(), buffer.bytes().end()};
}

template <class T>
nb::handle dtype_of() {
  if (std::is_same_v<T, float>) return py().float32;
  if (std::is_same_v<T, double>) return py().float64;
  if (std::is_same_v<T, std::int64_t>) return py().int64;
  if (std::is_same_v<T, std::int16_t>) return py().int16;
  return std::is_same_v<T, bool> ? py().boolean : py().uint8;
}

inline nb::object new_array(std::span<const std::size_t> shape, nb::handle dtype) {
  if (shape.size() == 1) return py().empty(shape[0], dtype);
  nb::list lengths;
  for (const std::size_t length : shape) lengths.append(length);
  return py().empty(lengths, dtype);
}

/// A new array, which the library writes in place.
template <class T, std::size_t Rank = 1>
struct Output : View<T, Rank> {
  explicit Output(const std::array<std::size_t, Rank>& shape)
      : array(new_array(shape, dtype_of<T>())) {
    const Buffer buffer(array, PyBUF_WRITABLE);
    static_cast<View<T, Rank>&>(*this) = {reinterpret_cast<T*>(buffer.bytes().data()), shape};
  }

  nb::object array;
};

/// What is taken from each feature before it is rounded to a float. Empty for 0.
using Origin = std::vector<double>;

/// Rows of float32 or float64 as they lie; anything else is converted first. A vector is one row.
class Numbers {
 public:
  static constexpr std::size_t any = SIZE_MAX;

  Numbers(nb::handle object, const char* name, std::size_t rank, std::size_t width = any)
      : buffer_(object, "fd", py().numbers, name),
        floats_(buffer_.view<float, 2>(2 - rank)),
        doubles_(buffer_.view<double, 2>(2 - rank)),
        name_(name) {
    if (buffer_.rank() != rank) {
      throw Error("{}: it must be {}, but has {} dimension(s)", name,
                  rank == 1 ? "a vector" : "a matrix", buffer_.rank());
    }
    if (width != any && this->width() != width) {
      throw Error("{}: it has {} {} where {} are needed", name, this->width(),
                  rank == 1 ? "elements" : "columns", width);
    }
  }

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] std::size_t rows() const { return floats_.size(); }
  [[nodiscard]] std::size_t width() const { return floats_.shape()[1]; }
  [[nodiscard]] bool is_float32() const { return buffer_.format() == 'f'; }
  /// Only if it `is_float32`.
  [[nodiscard]] Matrix floats() const { return floats_; }

  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return is_float32() ? floats_[row][column] : doubles_[row][column];
  }

  /// Throws unless it is a whole number that fits.
  template <class Integer>
  [[nodiscard]] Integer whole(std::size_t row, std::size_t column) const {
    using Limits = std::numeric_limits<Integer>;
    const double value = at(row, column);
    if (value != std::floor(value) || value < Limits::min() || value > Limits::max()) {
      throw Error("{}: {} is not a whole number from {} to {}", name_, value, Limits::min(),
                  Limits::max());
    }
    return static_cast<Integer>(value);
  }

  void write(std::size_t row, const Origin& origin, float* floats) const {
    constexpr double largest = std::numeric_limits<float>::max();
    for (std::size_t i = 0; i < width(); ++i) {
      const double value = at(row, i) - (origin.empty() ? 0 : origin[i]);
      // What is finite stays so, to be refused for its size.
      floats[i] =
          static_cast<float>(std::isinf(value) ? value : std::clamp(value, -largest, largest));
    }
  }

  /// Valid until the next call.
  Vector row(std::size_t index = 0, const Origin& origin = {}) {
    if (is_float32() && origin.empty()) return floats_[index];
    room_.resize(width());
    write(index, origin, room_.data());
    return room_;
  }

 private:
  Buffer buffer_;
  Matrix floats_;
  View<const double, 2> doubles_;
  const char* name_;
  std::vector<float> room_;
};

/// Nothing for None.
inline std::unique_ptr<Numbers> optional_numbers(nb::handle object, const char* name,
                                                 std::size_t rank, std::size_t width) {
  return object.is_none() ? nullptr : std::make_unique<Numbers>(object, name, rank, width);
}

}  // namespace ecphor::python
