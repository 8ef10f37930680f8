// A checkpoint, run in floats by the library's own forward pass.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ecphor/trace.hpp"
#include "ecphor/view.hpp"
#include "quantizer/checkpoint.hpp"

namespace ecphor::tools {

/// What each operator wrote: a row for each place, in reading order, and a column for each channel.
struct Outputs {
  std::map<Site, Floats> layers;  ///< After any residual and ReLU.
  std::vector<Floats> norms;
};

/// Each adds to `outputs`. The logits are then at Role::head, the pixels at Role::decoder_pixels.
std::vector<Token> float_encode(const Checkpoint& checkpoint, Image image, Outputs& outputs);
void float_predict(const Checkpoint& checkpoint, std::span<const Token> tokens, Outputs& outputs);
void float_decode(const Checkpoint& checkpoint, std::span<const Token> codes, Outputs& outputs);

/// All three networks on one image. Successive `index`es hide from none to all of its cells.
struct Rehearsal {
  Rehearsal(const Checkpoint& checkpoint, Image image, std::size_t index);

  Outputs outputs;
  std::vector<Token> codes;
  std::vector<Token> tokens;
};

}  // namespace ecphor::tools
