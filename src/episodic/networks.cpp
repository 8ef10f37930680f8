#include "episodic/networks.hpp"

#include "ecphor/forward.hpp"

namespace ecphor {

void run_encoder(CpuOperators& ops, Image image, Token* codes) {
  ops.load_pixels(image);
  forward::encode(ops, ops.shape(), codes);
}

void run_transformer(CpuOperators& ops, const Token* tokens,
                     FunctionRef<void(CellRange, Local<std::int16_t>)> consume) {
  forward::predict(ops, ops.shape(), tokens, consume);
}

void run_layers(CpuOperators& ops, const Token* tokens, std::uint32_t layers,
                FunctionRef<void(CellRange, Local<Quad>)> consume) {
  forward::transform(ops, tokens, layers,
                     [consume](CellRange cells, auto& block) { consume(cells, block.normed); });
}

void run_decoder(CpuOperators& ops, const Token* tokens, MutableImage picture) {
  ops.look_up(tokens);
  forward::decode(ops, ops.shape());
  ops.store_pixels(picture);
}

}  // namespace ecphor
