// From statuses to Python's exceptions.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>

#include "ecphor/status.hpp"
#include "imports.hpp"
#include "readers/error.hpp"

namespace ecphor::python {

using tools::Error;

/// It holds no Python object, so it may be thrown without the GIL.
struct Failure : Error {
  Failure(Status why, std::string_view about)
      : Error("{}: {}", about, message(why)), status(why), subject(about) {}

  int cause = errno;  ///< For Status::storage_failed.
  Status status;
  std::string subject;
};

inline void require(Status status, std::string_view subject) {
  if (status != Status::ok) throw Failure(status, subject);
}

template <class T>
T require(Result<T> result, std::string_view subject) {
  require(result.status(), subject);
  return *std::move(result);
}

/// Names the subject, as "row 3", only if there is a failure.
inline void require(Status status, std::string_view kind, std::size_t index) {
  if (status != Status::ok) throw Failure(status, fmt::format("{} {}", kind, index));
}

inline void set_error(nb::handle type, std::string_view text) {
  if (text.starts_with("--")) text.remove_prefix(2);  // a flag there is a keyword here
  const auto size = static_cast<Py_ssize_t>(text.size());
  PyErr_SetObject(type.ptr(), owned(PyUnicode_DecodeFSDefaultAndSize(text.data(), size)).ptr());
}

inline void set_error(const Failure& failure) {
  switch (failure.status) {
    case Status::busy: return set_error(py().busy_error, failure.what());
    case Status::empty: return set_error(py().empty_error, failure.what());
    case Status::full: return set_error(py().full_error, failure.what());
    case Status::no_such_id: return set_error(PyExc_KeyError, failure.what());
    case Status::storage_failed:
      errno = failure.cause;
      PyErr_SetFromErrnoWithFilename(PyExc_OSError, failure.subject.c_str());
      return;
    default: return set_error(py().error, failure.what());
  }
}

/// An exception that is pending came from a signal's handler, and is why the call failed.
inline void translate(const std::exception_ptr& thrown, void*) {
  if (PyErr_Occurred() != nullptr) return;
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    set_error(failure);
  } catch (const Error& error) {
    set_error(py().error, error.what());
  }
}

}  // namespace ecphor::python
