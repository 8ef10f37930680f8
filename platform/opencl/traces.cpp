#include "opencl/traces.hpp"

#include <algorithm>

#include "associative/pass.hpp"

namespace ecphor::opencl {
namespace {

constexpr std::uint64_t most_cues = 64;
/// Fewer cues go together if their sums would take more than this.
constexpr std::uint64_t most_sums_bytes = std::uint64_t{64} << 20U;

constexpr std::size_t items_for(std::size_t count) {
  return (count + sums_per_item - 1) / sums_per_item;
}

/// The device sums each part of the traces in floats, and the host sums the parts in doubles.
constexpr std::size_t parts_of(std::size_t rows) {
  return (rows + Pass::longest_part - 1) / Pass::longest_part;
}

std::span<std::byte> bytes_of(float* first, std::size_t count) {
  return std::as_writable_bytes(std::span(first, count));
}

}  // namespace

DeviceTraces::DeviceTraces(Context& context, const MemoryRef& memory)
    : context_(context),
      program_(context.program(retrieval_source)),
      shape_(memory.shape()),
      row_bytes_(memory_layout::stride(shape_.width) * element_bytes(shape_.storage)) {
  allocate_shelves();
  if (!context.ok()) return;

  const Sizes sizes{2 * shape_.width, round_up(shape_.capacity, kernels::logical_lanes),
                    std::uint64_t{parts_of(shelves_[0].capacity)} * shape_.width};
  const std::uint64_t largest = sizeof(float) * std::max({sizes.probe, sizes.sums, sizes.partials});
  const std::uint64_t all = sizeof(float) * (sizes.probe + sizes.sums + sizes.partials);
  const std::uint64_t fit =
      std::min(std::min(context.buffer_limit(), most_sums_bytes) / largest, context.room() / all);
  const auto cues = static_cast<std::size_t>(std::clamp<std::uint64_t>(fit, 1, most_cues));
  probes_ = context.allocate(cues * sizes.probe * sizeof(float), "the cues");
  sums_ = context.allocate(cues * sizes.sums * sizeof(float), "the scores");
  partials_ = context.allocate(cues * sizes.partials * sizeof(float), "the states");

  Arena counter;
  carve(counter, sizes, cues);
  Arena arena = host_.emplace(context, counter.peak()).arena();
  carve(arena, sizes, cues);
  active_.reserve(cues);
  outcomes_.reserve(cues);
  upload(memory);
  warm_up();
}

/// A driver may leave the last of its compiling to a kernel's first launch, and PoCL compiles once
/// for small grids and once for large. With no cue, the kernels write nothing.
void DeviceTraces::warm_up() {
  const Shelf& shelf = shelves_[0];
  const Slab nothing{};
  for (const std::size_t items : {std::size_t{1}, items_for(shelf.capacity)}) {
    context_.launch(program_, compare_kernel, {items, 1, 1}, nothing, 0, 0.0F, 0.0F, shelf.buffer,
                    probes_, sums_);
  }
  context_.launch(program_, gather_kernel, {items_for(shape_.width), 1, 1}, nothing, 1,
                  shelf.buffer, sums_, partials_);
}

void DeviceTraces::allocate_shelves() {
  const std::size_t bytes_per_row = round_up(row_bytes_, sizeof(float)) + sizeof(float);
  const auto limit = static_cast<std::size_t>(context_.buffer_limit());
  const std::size_t fit = std::max<std::size_t>(limit / bytes_per_row, 1);
  for (std::size_t first = 0; first < shape_.capacity && context_.ok(); first += fit) {
    const std::size_t rows = std::min(fit, shape_.capacity - first);
    shelves_.push_back({context_.allocate(rows * bytes_per_row, "the traces"), first, rows});
  }
}

void DeviceTraces::carve(Arena& arena, const Sizes& sizes, std::size_t cues) {
  staging_ = {arena.take<float>(cues * sizes.probe), arena.take<float>(cues * sizes.sums),
              arena.take<float>(cues * sizes.sums), arena.take<float>(cues * sizes.sums),
              arena.take<float>(cues * sizes.partials)};
  lanes_.clear();
  while (lanes_.size() < cues) lanes_.emplace_back(memory_layout::Workspace::carve(arena, shape_));
}

Slab DeviceTraces::slab(const Shelf& shelf, std::size_t cues) const {
  return {.storage = static_cast<int>(shape_.storage),
          .scales = narrow(round_up(shelf.capacity * row_bytes_, sizeof(float))),
          .stride = narrow(memory_layout::stride(shape_.width)),
          .width = narrow(shape_.width),
          .rows = narrow(std::min(shelf.capacity, slots_ - shelf.first_row)),
          .first_row = narrow(shelf.first_row),
          .cues = narrow(cues),
          .cue_stride = narrow(cue_stride())};
}

std::span<const DeviceTraces::Shelf> DeviceTraces::shelves_in_use() const {
  return {shelves_.begin(), std::ranges::lower_bound(shelves_, slots_, {}, &Shelf::first_row)};
}

/// A forgotten trace may stay on the device: its strength, which is on the host, is 0.
void DeviceTraces::upload(const MemoryRef& memory) {
  slots_ = memory.slots();
  if (revision_ == revision(memory)) return;
  const memory_layout::Contents& from = contents(memory);
  for (const Shelf& shelf : shelves_in_use()) {
    const Slab part = slab(shelf, 0);
    const auto rows = static_cast<std::size_t>(part.rows);
    context_.write(shelf.buffer, 0, {from.keys + shelf.first_row * row_bytes_, rows * row_bytes_});
    if (shape_.storage == Storage::f32) continue;
    context_.write(shelf.buffer, static_cast<std::size_t>(part.scales),
                   bytes_of(from.scales + shelf.first_row, rows));
  }
  revision_ = context_.ok() ? std::optional(revision(memory)) : std::nullopt;
}

void DeviceTraces::retrieve_each(const MemoryRef& memory, const Batch& batch,
                                 MemoryRef::Report report) {
  for (std::size_t first = 0; first < batch.cues.size(); first += lanes_.size()) {
    const std::span lanes(lanes_.data(), std::min(lanes_.size(), batch.cues.size() - first));
    settle_together(memory, batch, first, lanes, [&] {
      upload(memory);
      step(lanes);
    });
    for (std::size_t i = 0; i < lanes.size(); ++i) report(first + i, lanes[i].result());
  }
}

void DeviceTraces::step(std::span<Lane> lanes) {
  active_.clear();
  for (Lane& lane : lanes) {
    if (lane.active()) active_.push_back(&lane);
  }
  send_probes();
  const Terms terms = active_[0]->search().terms();
  compare(terms.score, staging_.sums);
  if (terms.divisor) compare(*terms.divisor, staging_.divisors);

  outcomes_.clear();
  while (context_.ok() && outcomes_.size() < active_.size()) {
    outcomes_.push_back(weigh(outcomes_.size()));
  }
  gather();

  const Status status = context_.finish();
  for (std::size_t cue = 0; cue < active_.size(); ++cue) {
    active_[cue]->advance(status == Status::ok ? outcomes_[cue] : status);
  }
}

void DeviceTraces::send_probes() {
  float* next = staging_.probes;
  for (const Lane* const lane : active_) {
    const kernels::Probe& probe = lane->search().probe();
    next = std::copy_n(probe.cue, shape_.width, next);
    next = std::copy_n(probe.weights, shape_.width, next);
  }
  context_.write(probes_, 0, std::as_bytes(std::span(staging_.probes, next)));
}

void DeviceTraces::compare(kernels::Term term, float* sums) {
  const kernels::Probe& probe = active_[0]->search().probe();
  for (const Shelf& shelf : shelves_in_use()) {
    const Slab part = slab(shelf, active_.size());
    const Grid grid{items_for(static_cast<std::size_t>(part.rows)), active_.size(), 1};
    context_.launch(program_, compare_kernel, grid, part, static_cast<int>(term), probe.parameter,
                    probe.factor, shelf.buffer, probes_, sums_);
  }
  context_.read(sums_, 0, bytes_of(sums, active_.size() * cue_stride()));
}

Result<Outcome> DeviceTraces::weigh(std::size_t cue) {
  const Search& search = active_[cue]->search();
  const Field& field = search.field();
  const std::size_t start = cue * cue_stride();
  std::fill_n(staging_.weights + start, cue_stride(), 0.0F);

  const auto range = score_all(field, [&](std::size_t first, std::size_t count) {
    std::copy_n(staging_.sums + start + first, count, field.scores + first);
    return search.score_sums({first, count}, staging_.divisors + start + first);
  });
  if (!range) return range.status();
  const auto keep = [&](std::size_t first, std::size_t count, std::size_t) {
    std::copy_n(field.weights, count, staging_.weights + start + first);
  };
  return compete(field, search.contest(), {}, {.add = keep, .rescale = {}});
}

void DeviceTraces::gather() {
  const std::size_t cues = active_.size();
  const std::size_t width = shape_.width;
  context_.write(sums_, 0, bytes_of(staging_.weights, cues * cue_stride()));
  for (const Lane* const lane : active_) std::fill_n(lane->workspace().totals, width, 0.0);

  for (const Shelf& shelf : shelves_in_use()) {
    const Slab part = slab(shelf, cues);
    const std::size_t parts = parts_of(static_cast<std::size_t>(part.rows));
    context_.launch(program_, gather_kernel, {items_for(width), cues, parts}, part,
                    narrow(Pass::longest_part), shelf.buffer, sums_, partials_);
    context_.read(partials_, 0, bytes_of(staging_.partials, parts * cues * width));
    for (std::size_t row = 0; row < parts * cues; ++row) {
      double* const totals = active_[row % cues]->workspace().totals;
      for (std::size_t i = 0; i < width; ++i) totals[i] += staging_.partials[row * width + i];
    }
  }
}

}  // namespace ecphor::opencl
