// How the caller lends the library its threads.
#pragma once

#include <cstddef>

#include "ecphor/function_ref.hpp"

namespace ecphor {

/// Refers to a pool of threads: a ThreadPool, or anything else with these two functions.
class Executor {
 public:
  using Task = FunctionRef<void(std::size_t index, std::size_t thread)>;

  static constexpr std::size_t max_threads = 1024;

  /// The calling thread alone.
  constexpr Executor() = default;

  /// The pool must stay where it is, and outlive whatever is given this.
  template <class Pool>
  requires(!std::same_as<std::remove_const_t<Pool>, Executor>) &&
      requires(Pool& pool, std::size_t count, Task task) {
    pool.run(count, task);
  }
  Executor(Pool& pool)
      : pool_(const_cast<std::remove_const_t<Pool>*>(&pool)),
        threads_(pool.threads()),
        run_([](void* its, std::size_t count, Task task) {
          static_cast<Pool*>(its)->run(count, task);
        }) {}

  /// From 1 to `max_threads`.
  [[nodiscard]] std::size_t threads() const { return threads_; }

  /// Calls `task` once for each index below `count`, in any order, and returns when all have.
  /// Tasks that run at the same time get different values of `thread`, all below `threads()`.
  void run(std::size_t count, Task task) const {
    if (pool_ != nullptr && count > 1) return run_(pool_, count, task);
    for (std::size_t index = 0; index < count; ++index) task(index, 0);
  }

  [[nodiscard]] bool is_sound() const { return threads_ >= 1 && threads_ <= max_threads; }

 private:
  void* pool_ = nullptr;
  std::size_t threads_ = 1;
  void (*run_)(void*, std::size_t, Task) = nullptr;
};

}  // namespace ecphor
