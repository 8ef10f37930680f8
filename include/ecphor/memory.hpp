// Associative memory of a fixed capacity.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ecphor/isa.hpp"
#include "ecphor/memory_shape.hpp"
#include "ecphor/retrieval.hpp"
#include "ecphor/status.hpp"
#include "ecphor/view.hpp"

namespace ecphor {

inline constexpr std::int32_t no_label = -1;

/// What is stored beside a trace.
struct Entry {
  static constexpr float weakest = 1e-9F;
  static constexpr float strongest = 1e9F;

  Vector values{};     ///< MemoryShape::value_width of them.
  float strength = 1;  ///< Counts as this many copies of the trace.
};

/// A memory in the caller's buffer, sized at run time. Retrieval works in that buffer too, so use
/// a memory from one thread at a time; to share traces, `open` one image once for each thread.
class MemoryRef {
 public:
  /// An empty memory. The buffer, of memory_bytes(shape), must outlive it.
  static Result<MemoryRef> create(const MemoryShape& shape, std::span<std::byte> buffer,
                                  Isa isa = {});

  MemoryRef(const MemoryRef&) = delete;
  MemoryRef& operator=(const MemoryRef&) = delete;
  MemoryRef(MemoryRef&&) = default;
  MemoryRef& operator=(MemoryRef&&) = default;
  ~MemoryRef() = default;

  [[nodiscard]] const MemoryShape& shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Every id is below this.
  [[nodiscard]] std::size_t slots() const { return slots_; }
  [[nodiscard]] bool contains(Id id) const { return id < slots_ && contents_.strengths[id] > 0; }

  /// Takes the lowest free id. A full memory refuses. Labels count from 0.
  Result<Id> store(Vector trace, std::int32_t label = no_label, const Entry& entry = {});
  Status overwrite(Id id, Vector trace, std::int32_t label = no_label, const Entry& entry = {});
  Status forget(Id id);
  /// Multiplies every strength by a factor in (0, 1], down to Entry::weakest.
  Status fade(float factor);

  /// A trace as it is held, with the error of its storage type.
  Status read(Id id, MutableVector trace) const;
  Result<std::int32_t> label(Id id) const;

  /// Settles from `cue` and writes the final state, which may be the cue's own array. Missing
  /// features are left out of the first step, which fills them in.
  Result<Retrieval> retrieve(Vector cue, MutableVector state, const RetrieveOptions& options = {});

  /// One step of the same. Repeating it on its own result settles, a step at a time.
  Result<Retrieval> step(Vector cue, MutableVector state, RetrieveOptions options = {}) {
    options.steps = 1;
    return retrieve(cue, state, options);
  }

  /// A cue for each row. `report(row, result)` is called for each; a bad cue fails alone.
  template <class Report>
  Status retrieve_each(Matrix cues, MutableMatrix states, const RetrieveOptions& options,
                       Report&& report) {
    if (cues.shape()[1] != shape_.width || cues.shape() != states.shape()) {
      return Status::wrong_shape;
    }
    for (std::size_t row = 0; row < cues.size(); ++row) {
      report(row, retrieve(cues[row], states[row], options));
    }
    return Status::ok;
  }

  /// Equation 1: one step that reads out the values stored beside the traces.
  Result<Retrieval> associate(Vector cue, MutableVector values,
                              const RetrieveOptions& options = {});

  /// One step that reads out the labels, which must all be below `probabilities.size()`.
  /// Negative evidence counts as none; with none for any class, the bias decides.
  Result<Decision> classify(Vector cue, MutableVector probabilities,
                            const RetrieveOptions& options = {}, const Choice& choice = {});

  // Byte images: versioned, checksummed, and as large as the slots in use. At most 4 GiB.

  [[nodiscard]] std::uint64_t image_bytes() const;
  /// Returns the bytes written. `image` must be aligned.
  Result<std::size_t> save(std::span<std::byte> image) const;
  /// Replaces the contents with an image's. Only the capacity may differ between the two.
  Status load(std::span<const std::byte> image);
  /// Checks an image and returns its shape.
  static Result<MemoryShape> image_shape(std::span<const std::byte> image);
  /// A read-only memory that uses an image in place, as from flash. The image and the workspace,
  /// of workspace_bytes(image_shape(image)), must outlive it.
  static Result<MemoryRef> open(std::span<const std::byte> image, std::span<std::byte> workspace,
                                Isa isa = {});

 private:
  friend class Search;
  friend class Classifier;

  MemoryRef(const MemoryShape& shape, const memory_layout::Contents& contents,
            const memory_layout::Workspace& workspace, Isa isa)
      : shape_(shape), contents_(contents), workspace_(workspace), isa_(isa) {}

  Status write(Id id, Vector trace, std::int32_t label, const Entry& entry);
  void recount(std::size_t slots);

  MemoryShape shape_;
  memory_layout::Contents contents_;
  memory_layout::Workspace workspace_;
  Isa isa_;
  std::size_t size_ = 0;
  std::size_t slots_ = 0;
  std::size_t first_free_ = 0;  ///< No lower slot is free.
  bool read_only_ = false;
};

/// Bytes that belong to an object, and come before the base class that uses them.
template <std::uint64_t Bytes>
struct InlineBuffer {
  alignas(Arena::step) std::array<std::byte, static_cast<std::size_t>(Bytes)> inline_bytes;
};

/// A memory with all of its storage inside. It cannot be copied or moved; save and load it instead.
template <std::size_t Capacity, std::size_t Width, Storage Type = Storage::f32,
          std::size_t ValueWidth = 0>
class Memory : private InlineBuffer<memory_bytes({Capacity, Width, Type, ValueWidth})>,
               public MemoryRef {
  static_assert(MemoryShape{Capacity, Width, Type, ValueWidth}.check() == Status::ok);

 public:
  explicit Memory(Isa isa = {})
      : MemoryRef(*create({Capacity, Width, Type, ValueWidth}, this->inline_bytes, isa)) {}
  Memory(Memory&&) = delete;
};

}  // namespace ecphor
