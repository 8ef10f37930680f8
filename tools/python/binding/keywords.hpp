// Arguments, and keywords as the library's structs of options. Every error names its argument.
#pragma once

#include <concepts>
#include <cstring>
#include <forward_list>
#include <optional>

#include "arrays.hpp"
#include "cli/host.hpp"
#include "cli/names.hpp"

namespace ecphor::python {

[[noreturn]] inline void wrong_type(const char* name, const char* wanted, nb::handle value) {
  PyErr_Clear();
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", name, wanted, nb::inst_name(value).c_str()).c_str());
}

template <std::integral T>
T whole(nb::handle value, const char* name) {
  using Limits = std::numeric_limits<T>;
  const nb::object index = nb::steal(PyNumber_Index(value.ptr()));
  if (!index.is_valid()) wrong_type(name, "an integer", value);
  T result = 0;
  if (nb::try_cast(index, result)) return result;
  throw Error("{}={}: it must be from {} to {}", name, nb::repr(index).c_str(), Limits::min(),
              Limits::max());
}

inline float real(nb::handle value, const char* name) {
  const double result = PyFloat_AsDouble(value.ptr());
  if (result == -1 && PyErr_Occurred() != nullptr) wrong_type(name, "a number", value);
  return static_cast<float>(result);
}

inline std::string_view text(nb::handle value, const char* name) {
  Py_ssize_t size = 0;
  const char* const letters = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (letters == nullptr) wrong_type(name, "a string", value);
  return {letters, static_cast<std::size_t>(size)};
}

inline std::string listed(std::span<const std::string_view> names) {
  std::string all;
  for (const std::string_view name : names) all.append(all.empty() ? "" : ", ").append(name);
  return all;
}

inline std::size_t index_among(std::span<const std::string_view> names, nb::handle value,
                               const char* name) {
  const auto found = std::ranges::find(names, text(value, name));
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  throw Error("{}={}: it must be one of {}", name, nb::repr(value).c_str(), listed(names));
}

inline std::filesystem::path path_of(nb::handle value) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&encoded)) == 0) {
    throw nb::python_error();
  }
  return nb::steal<nb::bytes>(encoded).c_str();
}

/// The arrays that options point into.
struct OptionArrays {
  std::forward_list<std::vector<float>> vectors;
  std::vector<std::uint8_t> mask;
};

/// Fills in options by name; None leaves the default. A struct's `fields` function lists its names.
class Keywords {
 public:
  Keywords(const char* function, const nb::dict& given) : function_(function), given_(given) {
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(given.ptr(), &at, &key, &value) != 0;) {
      if (left_ == most) throw nb::type_error("too many keywords");
      untaken_[left_++] = {text(key, "a keyword").data(), value};
    }
  }

  template <class T>
  Keywords& operator()(const char* name, T& option) {
    if (const nb::handle value = take(name)) read(value, name, option);
    return *this;
  }

  /// Null if it is absent or None.
  nb::handle take(const char* name) {
    known_[known_count_++] = name;
    for (Given& given : std::span(untaken_).first(left_)) {
      if (given.name[0] != name[0] || std::strcmp(given.name, name) != 0) continue;
      const nb::handle value = std::exchange(given, untaken_[--left_]).value;
      return value.is_none() ? nb::handle() : value;
    }
    return {};
  }

  /// Throws if any keyword has not been asked for.
  void finish() const {
    if (left_ == 0) return;
    const std::vector<std::string_view> known(known_.begin(), known_.begin() + known_count_);
    throw nb::type_error(fmt::format("{}() got an unexpected keyword '{}'; it takes {}", function_,
                                     untaken_[0].name, listed(known))
                             .c_str());
  }

  /// The library does not say which option is bad, so this shows those that were given.
  void require(Status status) const {
    if (status != Status::bad_option && status != Status::wrong_shape) {
      return python::require(status, function_);
    }
    std::string shown;
    for (const auto [name, value] : nb::borrow<nb::dict>(given_)) {
      const bool is_array = !nb::isinstance<nb::str>(value) && nb::len_hint(value) > 0;
      shown += fmt::format(
          "{}{}={}", shown.empty() ? "" : ", ", nb::str(name).c_str(),
          is_array ? fmt::format("[{} values]", nb::len_hint(value)) : nb::repr(value).c_str());
    }
    throw Failure(status, fmt::format("{}({})", function_, shown));
  }

  template <class T>
  T require(Result<T> result) const {
    require(result.status());
    return *std::move(result);
  }

  OptionArrays arrays;

 private:
  static constexpr std::size_t most = 32;

  struct Given {
    const char* name;
    PyObject* value;
  };

  static void read(nb::handle value, const char* name, float& option) {
    option = real(value, name);
  }
  static void read(nb::handle value, const char*, bool& option) {
    option = static_cast<bool>(nb::bool_(value));
  }
  template <std::integral T>
  static void read(nb::handle value, const char* name, T& option) {
    option = whole<T>(value, name);
  }
  template <class Enum>
  requires std::is_enum_v<Enum>
  static void read(nb::handle value, const char* name, Enum& option) {
    option = static_cast<Enum>(index_among(tools::names<Enum>, value, name));
  }
  template <class T>
  static void read(nb::handle value, const char* name, std::optional<T>& option) {
    read(value, name, option.emplace());
  }
  void read(nb::handle value, const char* name, Vector& option) {
    const Numbers numbers(value, name, 1);
    if (numbers.width() == 0) throw Error("{}: it is empty", name);
    numbers.write(0, {}, arrays.vectors.emplace_front(numbers.width()).data());
    option = arrays.vectors.front();
  }
  void read(nb::handle value, const char* name, View<const std::uint8_t, 2>& option) {
    const Numbers cells(value, name, 2);
    if (cells.rows() * cells.width() == 0) throw Error("{}: it is empty", name);
    for (std::size_t i = 0; i < cells.rows() * cells.width(); ++i) {
      arrays.mask.push_back(cells.at(i / cells.width(), i % cells.width()) != 0 ? 1 : 0);
    }
    option = {arrays.mask.data(), {cells.rows(), cells.width()}};
  }

  const char* function_;
  nb::handle given_;
  std::array<Given, most> untaken_;
  std::array<const char*, most> known_;
  std::size_t left_ = 0;
  std::size_t known_count_ = 0;
};

/// The reverse: options as keywords. Those that are unset are None.
struct Description {
  template <class T>
  Description& operator()(const char* name, const T& option) {
    keywords[name] = value_of(option);
    return *this;
  }

  template <class T>
  static nb::object value_of(const T& option) {
    if constexpr (std::is_enum_v<T>) {
      return nb::str(tools::name_of(option).data(), tools::name_of(option).size());
    } else {
      return nb::cast(option);
    }
  }
  template <class T>
  static nb::object value_of(const std::optional<T>& option) {
    return option ? value_of(*option) : nb::none();
  }
  static nb::object value_of(Vector option) {
    if (option.empty()) return nb::none();
    const Output<float> copy({option.size()});
    for (std::size_t i = 0; i < option.size(); ++i) copy[i] = option[i];
    return copy.array;
  }

  nb::dict keywords;
};

void fields(tools::Hardware& hardware, auto& each) {
  each("threads", hardware.threads)("device", hardware.device);
}

/// Also chooses it for the engines and memories that this thread makes next.
inline tools::Hardware take_hardware(Keywords& keywords) {
  tools::Hardware hardware;
  fields(hardware, keywords);
  return tools::chosen_hardware() = hardware;
}

}  // namespace ecphor::python
