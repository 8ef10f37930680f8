// A memory's traces on a device. It compares and gathers for a group of cues at once. The
// competition between those two, and the settling, are the library's own and run on the host.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "associative/batch.hpp"
#include "opencl/host_bytes.hpp"
#include "opencl/sources.hpp"

namespace ecphor::opencl {

class DeviceTraces final : public MemoryDevice {
 public:
  /// Context::finish tells whether it is fit for use.
  DeviceTraces(Context& context, const MemoryRef& memory);

  void retrieve_each(const MemoryRef& memory, const Batch& batch,
                     MemoryRef::Report report) override;

 private:
  /// Traces take as many buffers as the device's limit on one demands.
  struct Shelf {
    Buffer buffer;
    std::size_t first_row;
    std::size_t capacity;
  };

  /// How many floats each of the device's other buffers has for one cue.
  struct Sizes {
    std::uint64_t probe;
    std::uint64_t sums;
    std::uint64_t partials;
  };

  /// Their counterparts on the host, for all cues.
  struct Staging {
    float* probes;
    float* sums;
    float* divisors;
    float* weights;
    float* partials;
  };

  void allocate_shelves();
  void carve(Arena& arena, const Sizes& sizes, std::size_t cues);
  [[nodiscard]] Slab slab(const Shelf& shelf, std::size_t cues) const;
  [[nodiscard]] std::span<const Shelf> shelves_in_use() const;
  [[nodiscard]] std::size_t cue_stride() const { return round_up(slots_, kernels::logical_lanes); }
  void warm_up();
  void upload(const MemoryRef& memory);

  void step(std::span<Lane> lanes);
  void send_probes();
  void compare(kernels::Term term, float* sums);
  Result<Outcome> weigh(std::size_t cue);
  void gather();

  Context& context_;
  const Program& program_;
  MemoryShape shape_;
  std::size_t row_bytes_;
  std::size_t slots_ = 0;
  std::optional<std::size_t> revision_;

  std::vector<Shelf> shelves_;
  Buffer probes_{};
  Buffer sums_{};  ///< Of the terms on their way out, and then the weights on their way in.
  Buffer partials_{};

  std::optional<HostBytes> host_;
  Staging staging_{};
  std::vector<Lane> lanes_;
  std::vector<Lane*> active_;
  std::vector<Result<Outcome>> outcomes_;
};

}  // namespace ecphor::opencl
