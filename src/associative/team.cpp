// A memory's threads, and what they work in. All of it lies in the caller's buffer.
#include <algorithm>
#include <array>
#include <memory>

#include "associative/lockstep.hpp"

namespace ecphor {
namespace {

using memory_layout::Workspace;

/// Results wait here until they can be reported in order.
constexpr std::size_t results_per_thread = 128;

/// Like arrays lie side by side, as the kernels read them together. A workspace apart, they could
/// all fall in the same sets of the cache.
void carve_lanes(Arena& arena, const MemoryShape& shape, std::size_t count, Lane* lanes) {
  std::array<Workspace, Lockstep::most_lanes> workspaces;
  const std::span own = std::span(workspaces).first(count);
  const auto take = [&]<class T>(T* Workspace::*array, std::size_t size) {
    for (Workspace& each : own) {
      each.*array = arena.take<T>(size);
      if (lanes != nullptr) std::fill_n(each.*array, round_up(size, kernels::logical_lanes), T{});
    }
  };
  const std::size_t rows = std::min(shape.capacity, Workspace::chunk);
  const std::size_t widest = std::max(shape.width, shape.value_width);
  // The scores are most of the buffer, and stay untouched until a lane is used.
  for (Workspace& each : own) each.scores = arena.take<float>(shape.capacity);
  take(&Workspace::weights, rows);
  take(&Workspace::picks, rows);
  take(&Workspace::state, shape.width);
  take(&Workspace::move, shape.width);
  take(&Workspace::cue, shape.width);
  take(&Workspace::feature_weights, shape.width);
  take(&Workspace::sums, widest);
  take(&Workspace::totals, widest);
  for (std::size_t i = 0; lanes != nullptr && i < count; ++i) {
    std::construct_at(lanes + i, workspaces[i]);
  }
}

struct Buffers {
  Buffers(Arena& arena, const MemoryShape& shape, std::size_t threads) {
    const bool large = Pass::is_large(shape, shape.capacity);
    // A lane has a score for each trace and several states. A thread's take at most half as much
    // as the memory, and come in fours, as the kernels take them.
    const std::uint64_t lane_bytes = workspace_bytes(shape) + sizeof(Lane) + sizeof(Lockstep::Seat);
    lanes_per_thread = static_cast<std::size_t>(std::clamp<std::uint64_t>(
        memory_bytes(shape) / lane_bytes / 8 * 4, 1, Lockstep::most_lanes));
    seats = arena.take<Lockstep::Seat>(threads * lanes_per_thread);
    lanes = arena.take<Lane>(threads * lanes_per_thread);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      carve_lanes(arena, shape, lanes_per_thread,
                  lanes == nullptr ? nullptr : lanes + thread * lanes_per_thread);
    }
    results = arena.take<Result<Retrieval>>(threads * results_per_thread);

    const std::size_t wave = large ? Pass::most_ready(shape) : 0;
    sums_stride = round_up(std::max(shape.width, shape.value_width), kernels::logical_lanes);
    parts = arena.take<Result<Outcome>>(wave);
    sums = arena.take<float>(std::uint64_t{wave} * sums_stride);
  }

  std::size_t lanes_per_thread;
  Lane* lanes;
  Lockstep::Seat* seats;
  Result<Retrieval>* results;
  std::size_t sums_stride;
  Result<Outcome>* parts;  ///< This and `sums` have an entry for each part of a wave.
  float* sums;
};

class Team final : public MemoryTeam {
 public:
  Team(Executor executor, const Buffers& buffers) : executor_(executor), buffers_(buffers) {}

  [[nodiscard]] std::size_t threads() const override { return executor_.threads(); }

  void share_wave(Pass& pass) override {
    const std::size_t count = pass.ready();
    const auto sums = [&](std::size_t part) { return buffers_.sums + part * buffers_.sums_stride; };
    executor_.run(count, [&](std::size_t part, std::size_t thread) {
      const Workspace& own = lanes_of(thread)->workspace();
      std::construct_at(buffers_.parts + part,
                        pass.work(part, {own.weights, own.picks, sums(part)}));
    });
    for (std::size_t part = 0; part < count; ++part) pass.merge(buffers_.parts[part], sums(part));
  }

  void each(const MemoryRef& memory, std::size_t count, MemoryRef::Job job) override {
    executor_.run(count, [&](std::size_t index, std::size_t thread) {
      job(index, lanes_of(thread)->view(memory), thread);
    });
  }

  void retrieve_each(const MemoryRef& memory, const Batch& batch,
                     MemoryRef::Report report) override {
    const std::size_t most = threads() * results_per_thread;
    for (std::size_t first = 0; first < batch.cues.size(); first += most) {
      const std::size_t count = std::min(most, batch.cues.size() - first);
      // As many groups for each thread, and all of nearly one size.
      const std::size_t lanes = buffers_.lanes_per_thread;
      const std::size_t groups = std::min(round_up((count + lanes - 1) / lanes, threads()), count);
      executor_.run(groups, [&](std::size_t group, std::size_t thread) {
        const std::size_t from = group * count / groups;
        const std::span own(lanes_of(thread), (group + 1) * count / groups - from);
        Lockstep::Seat* const seats = buffers_.seats + thread * buffers_.lanes_per_thread;
        settle_together(memory, batch, first + from, own, [&] { Lockstep(own, seats).step(); });
        for (std::size_t i = 0; i < own.size(); ++i) {
          std::construct_at(buffers_.results + from + i, own[i].result());
        }
      });
      for (std::size_t i = 0; i < count; ++i) report(first + i, buffers_.results[i]);
    }
  }

 private:
  [[nodiscard]] Lane* lanes_of(std::size_t thread) const {
    return buffers_.lanes + thread * buffers_.lanes_per_thread;
  }

  Executor executor_;
  Buffers buffers_;
};

}  // namespace

std::uint64_t MemoryRef::team_bytes(const MemoryShape& shape, std::size_t threads) {
  if (shape.check() != Status::ok) return 0;
  Arena counter;
  counter.take<Team>(1);
  static_cast<void>(Buffers(counter, shape, threads));
  return counter.peak();
}

Status MemoryRef::use_threads(Executor executor, std::span<std::byte> buffer) {
  if (!executor.is_sound()) return Status::bad_option;
  const std::uint64_t needed = team_bytes(shape_, executor.threads());
  if (const Status status = Arena::check(buffer, needed); status != Status::ok) return status;

  Arena arena(buffer);
  Team* const team = arena.take<Team>(1);
  team_ = std::construct_at(team, executor, Buffers(arena, shape_, executor.threads()));
  return Status::ok;
}

}  // namespace ecphor
