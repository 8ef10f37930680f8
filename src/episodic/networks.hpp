// The three networks on a CPU. The forward pass is compiled once, behind these.
#pragma once

#include "ecphor/function_ref.hpp"
#include "episodic/operators.hpp"

namespace ecphor {

void run_encoder(CpuOperators& ops, Image image, Token* codes);

void run_transformer(CpuOperators& ops, const Token* tokens,
                     FunctionRef<void(CellRange, Local<std::int16_t> logits)> consume);

void run_layers(CpuOperators& ops, const Token* tokens, std::uint32_t layers,
                FunctionRef<void(CellRange, Local<Quad> states)> consume);

/// Hidden cells keep the latents that they have.
void run_decoder(CpuOperators& ops, const Token* tokens, MutableImage picture);

}  // namespace ecphor
