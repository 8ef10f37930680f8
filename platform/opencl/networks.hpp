// An engine's three networks on a device. Only their inputs and outputs cross the bus, and they go
// to and from the engine's arena, where attention and completion find them as ever.
#pragma once

#include "episodic/networks.hpp"
#include "opencl/host_bytes.hpp"
#include "opencl/operators.hpp"

namespace ecphor::opencl {

class DeviceNetworks final : public EngineHelper {
 public:
  /// Context::finish tells whether it is fit for use.
  DeviceNetworks(Context& context, const Model& model);

  Status encode(CpuOperators& host, Token* codes) override;
  Status predict(CpuOperators& host, const Token* tokens, TakeLogits consume) override;
  Status transform(CpuOperators& host, const Token* tokens, std::uint32_t layers,
                   TakeStates consume) override;
  Status decode(CpuOperators& host) override;

 private:
  /// The quads of a map, with the margin before them.
  [[nodiscard]] std::size_t quads_in(const RemoteMap& map) const;
  [[nodiscard]] std::uint64_t staging_bytes() const;

  void send(const Token* tokens);
  void send(const Map& from, const RemoteMap& to, Quad flip);
  /// Waits for the device. So many values from `planes` on are then in the staging buffer.
  template <class T>
  Result<const T*> fetch(Remote<T> planes, std::size_t count);
  /// Gives `consume` each block of some planes in turn, as the host's own operators would have.
  template <class T>
  Status deliver(CpuOperators& host, Remote<T> planes, std::size_t count,
                 Local<T> Activations::Block::*part, T flip,
                 FunctionRef<void(CellRange, Local<T>)> consume);

  Context& context_;
  Shape shape_;
  Canvas canvas_;
  DeviceOperators ops_;
  HostBytes staging_;
};

}  // namespace ecphor::opencl
