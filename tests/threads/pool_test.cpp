#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <latch>
#include <thread>

#include "ecphor/thread_pool.hpp"
#include "support/check.hpp"

namespace {

std::atomic<std::size_t> allocations = 0;

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads)
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  ++allocations;
  const auto step = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(step, (bytes / step + 1) * step);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment, std::nothrow);
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new (bytes, std::align_val_t{alignof(std::max_align_t)});
}
void* operator new(std::size_t bytes) { return operator new(bytes, std::nothrow); }
void operator delete(void* bytes) noexcept { std::free(bytes); }
void operator delete(void* bytes, std::size_t) noexcept { std::free(bytes); }
void operator delete(void* bytes, std::align_val_t) noexcept { std::free(bytes); }
void operator delete(void* bytes, std::size_t, std::align_val_t) noexcept { std::free(bytes); }
// NOLINTEND(misc-new-delete-overloads)

namespace ecphor::tests {
namespace {

/// Runs a task on each of the pool's threads. It would never return if they took turns.
void on_every_thread(ThreadPool& pool, FunctionRef<void(std::size_t thread)> task) {
  std::latch all_here(static_cast<std::ptrdiff_t>(pool.threads()));
  pool.run(pool.threads(), [&](std::size_t, std::size_t thread) {
    task(thread);
    all_here.arrive_and_wait();
  });
}

/// What Linux says of a thread: whether it sleeps, and how often it has left a CPU.
std::string scheduling_of(pid_t thread) {
  std::ifstream status("/proc/self/task/" + std::to_string(thread) + "/status");
  std::string found;
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("State") || line.find("ctxt_switches") != std::string::npos) found += line;
  }
  return found;
}

}  // namespace

TEST_CASE("a pool runs each task once, and no two at a time under one thread's number") {
  for (const std::size_t threads : {1U, 2U, 5U}) {
    ThreadPool pool = must(ThreadPool::create(threads));
    REQUIRE(Executor(pool).threads() == threads);
    for (std::size_t count = 0; count < 200; ++count) {
      std::vector<int> runs(count);
      std::vector<std::atomic<bool>> in_use(threads);
      Executor(pool).run(count, [&](std::size_t index, std::size_t thread) {
        runs.at(index) += in_use.at(thread).exchange(true) ? 100 : 1;
        in_use[thread] = false;
      });
      CHECK(runs == std::vector(count, 1));
    }
  }
}

TEST_CASE("a pool allocates only when it is made") {
  const std::size_t at_first = allocations;
  ThreadPool pool = must(ThreadPool::create(3));
  const std::size_t once_made = allocations;
  for (int round = 0; round < 20; ++round) on_every_thread(pool, [](std::size_t) {});
  const std::size_t at_last = allocations;
  CHECK(once_made > at_first);
  CHECK(at_last == once_made);
}

TEST_CASE("an idle pool sleeps, and wakes for more work") {
  ThreadPool pool = must(ThreadPool::create(3));
  std::array<pid_t, 3> ids{};
  on_every_thread(pool, [&](std::size_t thread) { ids[thread] = gettid(); });
  CHECK(ids[0] == gettid());

  // One that spins is never asleep, and one that polls is switched in again and again.
  for (const pid_t worker : {ids[1], ids[2]}) {
    bool undisturbed = false;
    for (int look = 0; look < 100 && !undisturbed; ++look) {
      const std::string before = scheduling_of(worker);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      undisturbed = before.find("sleeping") != std::string::npos && scheduling_of(worker) == before;
    }
    CHECK(undisturbed);
  }
  std::array<pid_t, 3> again{};
  on_every_thread(pool, [&](std::size_t thread) { again[thread] = gettid(); });
  CHECK(again == ids);
}

TEST_CASE("a busy pool leaves a second caller to do its own work") {
  ThreadPool pool = must(ThreadPool::create(2));
  std::atomic<std::size_t> total = 0;
  const auto nested = [&] {
    for (int round = 0; round < 50; ++round) {
      pool.run(4, [&](std::size_t, std::size_t) {
        pool.run(5, [&](std::size_t index, std::size_t) { total += index; });
      });
    }
  };
  std::thread other(nested);
  nested();
  other.join();
  CHECK(total == 2 * 50 * 4 * (1 + 2 + 3 + 4));
}

TEST_CASE("a pool that cannot be made says why") {
  CHECK(ThreadPool::create(0).status() == Status::bad_option);
  CHECK(ThreadPool::create(Executor::max_threads + 1).status() == Status::bad_option);

  pthread_attr_t usual;
  pthread_attr_t vast;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&vast);
  pthread_attr_setstacksize(&vast, SIZE_MAX / 2);
  pthread_setattr_default_np(&vast);
  CHECK(ThreadPool::create(3).status() == Status::no_threads);
  pthread_setattr_default_np(&usual);
}

}  // namespace ecphor::tests
