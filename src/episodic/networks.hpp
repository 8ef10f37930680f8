// The three networks. They run on the calling thread, unless the engine has a helper.
#pragma once

#include "ecphor/function_ref.hpp"
#include "episodic/operators.hpp"

namespace ecphor {

// Each is called for one block of cells after another, on the calling thread. A network that fails
// calls it for none.
using TakeLogits = FunctionRef<void(CellRange, Local<std::int16_t> logits)>;
using TakeStates = FunctionRef<void(CellRange, Local<Quad> states)>;

/// Threads or a device. An engine reaches them only through this, so a program that has neither
/// links none of their code. Inputs and outputs are the host's maps.
class EngineHelper {
 public:
  virtual Status encode(CpuOperators& host, Token* codes) = 0;
  virtual Status predict(CpuOperators& host, const Token* tokens, TakeLogits consume) = 0;
  /// The same, for a helper that may gain from the cache.
  virtual Status revise(CpuOperators& host, FirstLayer&, const Token* tokens, TakeLogits consume) {
    return predict(host, tokens, consume);
  }
  virtual Status transform(CpuOperators& host, const Token* tokens, std::uint32_t layers,
                           TakeStates consume) = 0;
  virtual Status decode(CpuOperators& host) = 0;

  /// Its threads, and an engine for each. A device has the calling thread alone, and no engine.
  struct Crew {
    Executor executor;
    Engine* engines = nullptr;
  };
  [[nodiscard]] const Crew& crew() const { return crew_; }

  void serve(Engine& engine) { engine.helper_ = this; }

 protected:
  EngineHelper() = default;
  explicit EngineHelper(const Crew& crew) : crew_(crew) {}
  ~EngineHelper() = default;

 private:
  Crew crew_{};
};

/// The forward pass is compiled once for a lone CPU, behind these.
class Networks : public CpuOperators {
 public:
  Networks(const Model& model, Isa isa, Arena arena, EngineHelper* helper)
      : CpuOperators(model, isa, arena), helper_(helper) {}

  Status run_encoder(Image image, Token* codes);
  /// Has the one pass that follows give its logits in this order, which must outlive that. Helpers,
  /// and the cache of a lone layer, know only reading order, so for them it is changed to that.
  void prefer(HiddenFirst& order) {
    if (helper_ != nullptr || shape().layers == 1) order.want_all();
    follow(order);
  }
  /// A cache pays only if one token has changed since it was last given.
  Status run_transformer(const Token* tokens, TakeLogits consume, FirstLayer* cache = nullptr);
  Status run_layers(const Token* tokens, std::uint32_t layers, TakeStates consume);
  /// Hidden cells keep the latents that they have.
  Status run_decoder(const Token* tokens, MutableImage picture);

 private:
  EngineHelper* helper_;
};

}  // namespace ecphor
