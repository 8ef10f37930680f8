// What a memory can hand work to. It reaches them only through these, so a program that has no
// threads and no device links none of their code.
#pragma once

#include <cstddef>

#include "ecphor/memory.hpp"

namespace ecphor {

class Pass;

/// The arguments of `retrieve_each`, whose shapes have been checked.
struct Batch {
  Matrix cues;
  MutableMatrix states;
  const RetrieveOptions& options;
};

class MemoryTeam {
 public:
  [[nodiscard]] virtual std::size_t threads() const = 0;
  /// Works on all parts that are ready, and merges them.
  virtual void share_wave(Pass& pass) = 0;
  virtual void each(const MemoryRef& memory, std::size_t count, MemoryRef::Job job) = 0;
  virtual void retrieve_each(const MemoryRef& memory, const Batch& batch,
                             MemoryRef::Report report) = 0;

 protected:
  ~MemoryTeam() = default;
};

class MemoryDevice {
 public:
  virtual void retrieve_each(const MemoryRef& memory, const Batch& batch,
                             MemoryRef::Report report) = 0;

  void serve(MemoryRef& memory) { memory.device_ = this; }

 protected:
  ~MemoryDevice() = default;

  static const memory_layout::Contents& contents(const MemoryRef& of) { return of.contents_; }
  static std::size_t revision(const MemoryRef& of) { return of.revision_; }
};

}  // namespace ecphor
