// Work without the GIL: one thread to an object, and an ear for Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "errors.hpp"

namespace ecphor::python {

/// Each object has one. No thread waits for it while it holds the GIL.
struct Guard {
  std::timed_mutex mutex;
  std::atomic<std::thread::id> holder;
};

/// While it lives the GIL is released, so no Python object may be touched or destroyed.
class Call {
 public:
  Call() : state_(PyEval_SaveThread()) {}

  explicit Call(Guard& guard) : Call() {
    if (guard.holder.load(std::memory_order_relaxed) == caller_) {
      throw Error("a signal's handler cannot use the object whose call it has interrupted");
    }
    while (!guard.mutex.try_lock() && !guard.mutex.try_lock_for(patience)) check();
    guard.holder.store(caller_, std::memory_order_relaxed);
    guard_ = &guard;
  }

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    if (guard_ != nullptr) {
      guard_->holder.store({}, std::memory_order_relaxed);
      guard_->mutex.unlock();
    }
    take_gil();
  }

  /// Whether to stop, for RetrieveOptions::stop. Any thread may ask; the caller's own runs Python's
  /// signal handlers now and then, and leaves what they raise pending.
  bool operator()() const {
    if (stopped_ || std::this_thread::get_id() != caller_) return stopped_;
    const Clock::time_point now = Clock::now();
    if (last_look_ == Clock::time_point()) last_look_ = now;
    if (now - last_look_ < patience) return false;
    last_look_ = now;
    take_gil();
    stopped_ = PyErr_CheckSignals() != 0;
    PyEval_SaveThread();
    return stopped_;
  }

  void check() const {
    if ((*this)()) throw Error("interrupted");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds patience{50};

  /// As it exits, Python ends a daemon thread here by unwinding its stack, which would abort.
  void take_gil() const {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

  PyThreadState* state_;
  std::thread::id caller_ = std::this_thread::get_id();
  Guard* guard_ = nullptr;
  mutable Clock::time_point last_look_;
  mutable std::atomic<bool> stopped_ = false;
};

/// Returns `work(call)`, which has the guard's object to itself.
template <class Work>
auto run(Guard& guard, Work work) {
  const Call call(guard);
  return work(call);
}

}  // namespace ecphor::python
