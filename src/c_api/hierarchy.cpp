#include "ecphor/hierarchy.hpp"

#include "c_api/retrieval.hpp"

ECPHOR_HANDLE(hierarchy, ecphor::Hierarchy);

namespace ecphor::c {
namespace {

HierarchyOptions read(Arguments& take, const ecphor_hierarchy_options* given) {
  const auto all = take.options(given, ecphor_hierarchy_defaults);
  return {.betas = take.array(all.betas, all.beta_count),
          .max_betas = all.max_betas,
          .resolution = all.resolution};
}

/// `find` is Hierarchy::level or Hierarchy::sample, which give no groups past the last.
Level level_at(Arguments& take, const Hierarchy* hierarchy, std::uint32_t index,
               decltype(&Hierarchy::level) find = &Hierarchy::level) {
  const Level level = take ? (hierarchy->*find)(index) : Level{};
  take.require(!level.groups.empty(), ECPHOR_OUT_OF_RANGE);
  return level;
}

ecphor_status give_level(Arguments& take, const Level& level, ecphor_level* out,
                         std::uint32_t* groups, std::uint32_t rows) {
  take.pointers(out, groups);
  take.require(rows == level.groups.size(), ECPHOR_WRONG_SHAPE);
  if (!take) return take.fault();
  std::copy_n(level.groups.data(), rows, groups);
  return give(out, ecphor_level{level.beta_from, level.beta_to, narrow(level.group_count)});
}

}  // namespace

extern "C" {

ecphor_status ecphor_hierarchy_defaults(ecphor_hierarchy_options* options, uint32_t size) {
  constexpr HierarchyOptions usual;
  return fill(options, size, {0, narrow(usual.max_betas), usual.resolution, 0, nullptr});
}

ecphor_status ecphor_hierarchy_bytes(uint32_t rows, uint32_t width,
                                     const ecphor_hierarchy_options* options, uint64_t* bytes) {
  Arguments take;
  take.pointers(bytes);
  take.require(MemoryShape{rows, width}.check());
  const HierarchyOptions settings = read(take, options);
  return take ? give_bytes(bytes, Hierarchy::bytes(rows, width, settings)) : take.fault();
}

ecphor_status ecphor_hierarchy_sweep(ecphor_memory* memory, const float* cues, uint32_t rows,
                                     uint32_t width, const ecphor_hierarchy_options* options,
                                     const ecphor_retrieve_options* retrieval, void* buffer,
                                     uint64_t bytes, ecphor_hierarchy** hierarchy) {
  Arguments take;
  auto* const traces = take.object(memory);
  const Matrix from = take.array(cues, rows, width);
  HierarchyOptions settings = read(take, options);
  if (retrieval != nullptr) settings.retrieval = read(take, retrieval);
  const auto room = take.room(buffer, bytes, hierarchy);
  if (!take) return take.fault();
  return room.hand_over(Hierarchy::sweep(*traces, from, room.rest(), settings), hierarchy);
}

ecphor_status ecphor_hierarchy_level_count(const ecphor_hierarchy* hierarchy, uint32_t* count) {
  Arguments take;
  const auto* const self = take.object(hierarchy);
  take.pointers(count);
  return take ? give(count, self->level_count()) : take.fault();
}

ecphor_status ecphor_hierarchy_level(const ecphor_hierarchy* hierarchy, uint32_t index,
                                     ecphor_level* level, uint32_t* groups, uint32_t rows) {
  Arguments take;
  return give_level(take, level_at(take, take.object(hierarchy), index), level, groups, rows);
}

ecphor_status ecphor_hierarchy_sample_count(const ecphor_hierarchy* hierarchy, uint32_t* count) {
  Arguments take;
  const auto* const self = take.object(hierarchy);
  take.pointers(count);
  return take ? give(count, self->sample_count()) : take.fault();
}

ecphor_status ecphor_hierarchy_sample(const ecphor_hierarchy* hierarchy, uint32_t index,
                                      ecphor_level* sample, uint32_t* groups, uint32_t rows) {
  Arguments take;
  const Level found = level_at(take, take.object(hierarchy), index, &Hierarchy::sample);
  return give_level(take, found, sample, groups, rows);
}

ecphor_status ecphor_hierarchy_prototypes(ecphor_hierarchy* hierarchy, uint32_t level,
                                          float* prototypes, uint32_t group_count, uint32_t width) {
  Arguments take;
  auto* const self = take.object(hierarchy);
  const Level found = level_at(take, self, level);
  const MutableMatrix to = take.array(prototypes, group_count, width);
  return take ? number(self->prototypes(found, to)) : take.fault();
}

ecphor_status ecphor_hierarchy_parents(ecphor_hierarchy* hierarchy, uint32_t fine, uint32_t coarse,
                                       uint32_t* parents, uint32_t group_count) {
  Arguments take;
  auto* const self = take.object(hierarchy);
  const Level lower = level_at(take, self, fine);
  const Level upper = level_at(take, self, coarse);
  take.pointers(parents);
  return take ? number(self->parents(lower, upper, {parents, group_count})) : take.fault();
}

}  // extern "C"
}  // namespace ecphor::c
