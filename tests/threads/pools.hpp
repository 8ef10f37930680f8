// The executors that every result is tried on.
#pragma once

#include "ecphor/thread_pool.hpp"
#include "support/check.hpp"

namespace ecphor::tests {

/// A caller's own executor, and a perverse one: last task first, on each thread's number in turn.
struct Backwards {
  std::size_t count = 4;

  [[nodiscard]] std::size_t threads() const { return count; }
  void run(std::size_t tasks, Executor::Task task) const {
    while (tasks-- > 0) task(tasks, tasks % count);
  }
};

template <class Test>
void with_each_executor(Test test) {
  for (std::size_t threads = 1; threads <= 3; ++threads) {
    CAPTURE(threads);
    ThreadPool pool = must(ThreadPool::create(threads));
    test(Executor(pool));
  }
  const Backwards backwards;
  test(Executor(backwards));
}

}  // namespace ecphor::tests
