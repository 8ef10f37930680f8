#include "ecphor/hierarchy.hpp"

#include <algorithm>
#include <numeric>

#include "associative/numbers.hpp"
#include "associative/search.hpp"
#include "associative/stable_points.hpp"

namespace ecphor {
namespace {

using Groups = std::span<const std::uint32_t>;

std::size_t sample_limit(const HierarchyOptions& options) {
  return options.betas.empty() ? options.max_betas : options.betas.size();
}

Hierarchy::Buffers carve(Arena& arena, std::uint64_t cues, std::size_t width,
                         std::uint64_t samples) {
  return {arena.take<Hierarchy::Sample>(samples),
          arena.take<std::uint32_t>(samples + 1),
          arena.take<std::uint32_t>((samples + 1) * cues),
          arena.take<std::uint32_t>(cues),
          arena.take<float>(cues),
          arena.take<float>(cues),
          arena.take<float>(cues * memory_layout::stride(width) + kernels::logical_lanes)};
}

/// For each group of `ours`, calls `visit(group, theirs, shared)` with the group of `theirs` that
/// holds most of its cues, and how many that is. `order` is scratch.
template <class Visit>
void each_majority(Groups ours, Groups theirs, std::span<std::uint32_t> order, Visit visit) {
  const auto key = [&](std::uint32_t cue) { return std::pair(ours[cue], theirs[cue]); };
  std::iota(order.begin(), order.end(), 0U);
  // Heapsort, as std::sort recurses.
  std::ranges::make_heap(order, {}, key);
  std::ranges::sort_heap(order, {}, key);

  std::size_t most = 0;
  std::uint32_t holder = 0;
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && key(order[end]) == key(order[first])) ++end;
    if (end - first > most) {
      most = end - first;
      holder = theirs[order[first]];
    }
    if (end == order.size() || ours[order[end]] != ours[order[first]]) {
      visit(ours[order[first]], holder, std::exchange(most, 0));
    }
  }
}

}  // namespace

/// Chooses the betas, and keeps their samples in order.
class Hierarchy::Sweep {
 public:
  Sweep(Hierarchy& result, const HierarchyOptions& options, FunctionRef<void(float)> progress)
      : result_(result), options_(options), limit_(sample_limit(options)), progress_(progress) {}

  Status run() {
    if (options_.betas.empty()) {
      span_the_range();
      refine();
    }
    for (std::size_t i = 0; i < options_.betas.size(); ++i) add(options_.betas[i]);
    return status_;
  }

 private:
  [[nodiscard]] std::span<Sample> samples() const {
    return {result_.buffers_.samples, result_.sample_count_};
  }
  [[nodiscard]] std::span<std::uint32_t> row(std::size_t index) const {
    return {result_.buffers_.groups + index * result_.cues_.size(), result_.cues_.size()};
  }
  [[nodiscard]] bool can_add(std::size_t limit) const {
    return status_ == Status::ok && samples().size() < limit;
  }

  /// Van Dongen's distance: the cues outside their group's best match, counted both ways.
  [[nodiscard]] std::uint32_t change(Groups a, Groups b) const {
    std::size_t moved = 2 * a.size();
    const auto count = [&](std::uint32_t, std::uint32_t, std::size_t shared) { moved -= shared; };
    each_majority(a, b, {result_.buffers_.order, a.size()}, count);
    each_majority(b, a, {result_.buffers_.order, a.size()}, count);
    return static_cast<std::uint32_t>(moved);
  }

  std::uint32_t group(float beta, std::size_t into) {
    if (status_ != Status::ok) return 0;
    const auto tick = [&] {
      const auto total = static_cast<float>((limit_ + 1) * result_.cues_.size());
      if (progress_) progress_(static_cast<float>(++settled_) / total);
    };
    const auto count = group_by_stable_point(*result_.memory_, result_.cues_, result_.options_,
                                             beta, result_.buffers_, row(into).data(), tick);
    status_ = count.status();
    return count ? *count : 0;
  }

  void add(float beta) {
    const auto index = static_cast<std::uint32_t>(samples().size());
    const Sample sample{beta, index, group(beta, index), 0};
    if (status_ != Status::ok) return;
    ++result_.sample_count_;
    const std::span all = samples();
    std::size_t at = index;
    for (; at > 0 && all[at - 1].beta > beta; --at) all[at] = all[at - 1];
    all[at] = sample;
    for (std::size_t i = at == 0 ? 0 : at - 1; i <= at && i < index; ++i) {
      all[i].change = change(row(all[i].row), row(all[i + 1].row));
    }
  }

  /// One over the mean gap between a cue's best score and its others, which follows the units.
  float natural_beta() {
    const std::size_t probes = std::min<std::size_t>(result_.cues_.size(), 32);
    double gaps = 0;
    for (std::size_t probe = 0; probe < probes; ++probe) {
      const Vector cue = result_.cues_[probe * result_.cues_.size() / probes];
      auto search = Search::start(*result_.memory_, cue, result_.options_);
      const auto outcome = search ? search->weigh() : search.status();
      if (outcome) gaps += outcome->range.highest - mean_score(search->field());
    }
    return gaps > 0x1p-100 ? static_cast<float>(static_cast<double>(probes) / gaps) : 1;
  }

  /// Steps down until there is one group, and up until the grouping is that of infinite beta. Each
  /// goes one step further, so that the outer levels have a width too.
  void span_the_range() {
    const std::size_t finest = limit_;
    group(numbers::infinity, finest);
    add(natural_beta());

    const auto walk = [&](bool up, std::size_t limit, auto arrived) {
      float ratio = 2;
      for (int step = 0; can_add(limit); ++step) {
        const Sample end = up ? samples().back() : samples().front();
        const bool last = arrived(end);
        if (step >= 12 || limit_ < 64) ratio = std::min(2 * ratio, 64.0F);  // near-duplicates
        const float beta = up ? end.beta * (last ? 2 : ratio) : end.beta / (last ? 2 : ratio);
        if (!numbers::within(beta, 0x1p-120F, 0x1p120F)) return;
        add(beta);
        if (last) return;
      }
    };
    walk(false, limit_ / 4, [](const Sample& end) { return end.group_count == 1; });
    walk(true, limit_ * 3 / 4,
         [&](const Sample& end) { return std::ranges::equal(row(end.row), row(finest)); });
  }

  void refine() {
    while (can_add(limit_)) {
      const std::span all = samples();
      float most = 0;
      float middle = 0;
      for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        const float ratio = all[i + 1].beta / all[i].beta;
        const float doubt = numbers::log2(ratio) * std::sqrt(static_cast<float>(all[i].change));
        if (ratio > options_.resolution && doubt > most) {
          most = doubt;
          middle = all[i].beta * std::sqrt(ratio);
        }
      }
      if (most == 0) return;
      add(middle);
    }
  }

  Hierarchy& result_;
  const HierarchyOptions& options_;
  std::size_t limit_;
  FunctionRef<void(float)> progress_;
  std::uint64_t settled_ = 0;
  Status status_ = Status::ok;
};

std::uint64_t Hierarchy::bytes(std::size_t cues, std::size_t width,
                               const HierarchyOptions& options) {
  Arena counter;
  carve(counter, cues, width, sample_limit(options));
  return counter.peak();
}

Result<Hierarchy> Hierarchy::sweep(MemoryRef& memory, Matrix cues, std::span<std::byte> buffer,
                                   const HierarchyOptions& options,
                                   FunctionRef<void(float)> progress) {
  const std::size_t width = memory.shape().width;
  const RetrieveOptions& retrieval = options.retrieval;
  if (cues.empty() || cues.shape()[1] != width) return Status::wrong_shape;
  if (cues.size() > MemoryShape::max_capacity || sample_limit(options) > 100'000) {
    return Status::too_large;
  }
  bool sound = !retrieval.beta && !retrieval.support && retrieval.similarity != Similarity::rem &&
               (retrieval.competition == Competition::softmax ||
                retrieval.competition == Competition::sparsemax) &&
               options.max_betas >= 16 && options.resolution >= 1.00001F &&
               numbers::all_within(options.betas, 0, numbers::largest);
  for (std::size_t i = 1; i < options.betas.size(); ++i) {
    sound = sound && options.betas[i - 1] < options.betas[i];
  }
  if (!sound) return Status::bad_option;
  const std::uint64_t needed = bytes(cues.size(), width, options);
  if (const Status status = Arena::check(buffer, needed); status != Status::ok) return status;

  std::ranges::fill(buffer.first(static_cast<std::size_t>(needed)), std::byte{});
  Arena arena(buffer);
  Hierarchy result(memory, cues, carve(arena, cues.size(), width, sample_limit(options)),
                   retrieval);
  if (const Status status = Sweep(result, options, progress).run(); status != Status::ok) {
    return status;
  }

  const Buffers& buffers = result.buffers_;
  for (std::uint32_t i = 0; i < result.sample_count_; ++i) {
    if (i == 0 || buffers.samples[i - 1].change > 0)
      buffers.level_starts[result.level_count_++] = i;
  }
  buffers.level_starts[result.level_count_] = static_cast<std::uint32_t>(result.sample_count_);
  return result;
}

Level Hierarchy::sample(std::size_t index) const {
  if (index >= sample_count_) return {};
  const Sample& found = buffers_.samples[index];
  return {found.beta,
          found.beta,
          found.group_count,
          {buffers_.groups + found.row * cues_.size(), cues_.size()}};
}

Level Hierarchy::level(std::size_t index) const {
  if (index >= level_count_) return {};
  Level found = sample(buffers_.level_starts[index]);
  found.beta_to = sample(buffers_.level_starts[index + 1] - 1).beta_to;
  return found;
}

Status Hierarchy::prototypes(const Level& level, MutableMatrix rows) {
  const std::size_t width = memory_->shape().width;
  if (level.groups.size() != cues_.size() || rows.shape() != std::array{level.group_count, width}) {
    return Status::wrong_shape;
  }
  const float middle = std::sqrt(level.beta_from) * std::sqrt(level.beta_to);
  std::uint32_t next = 0;
  for (std::size_t cue = 0; cue < cues_.size() && next < rows.size(); ++cue) {
    if (level.groups[cue] != next) continue;
    const Matrix alone(cues_[cue].data(), {1, width}, cues_.strides());
    const auto count =
        group_by_stable_point(*memory_, alone, options_, middle, buffers_, buffers_.order);
    if (!count) return count.status();
    for (std::size_t i = 0; i < width; ++i) rows[next][i] = buffers_.points[i];
    ++next;
  }
  return Status::ok;
}

Status Hierarchy::parents(const Level& fine, const Level& coarse,
                          std::span<std::uint32_t> parents) {
  if (fine.groups.size() != cues_.size() || coarse.groups.size() != cues_.size() ||
      parents.size() != fine.group_count) {
    return Status::wrong_shape;
  }
  each_majority(
      fine.groups, coarse.groups, {buffers_.order, cues_.size()},
      [&](std::uint32_t group, std::uint32_t holder, std::size_t) { parents[group] = holder; });
  return Status::ok;
}

}  // namespace ecphor
