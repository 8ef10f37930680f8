// What engines, cues and stores share.
#pragma once

#include "c_api/arguments.hpp"
#include "ecphor/engine.hpp"
#include "ecphor/frame.hpp"

ECPHOR_HANDLE(engine, ecphor::Engine);

namespace ecphor::c {

MemorizeOptions read(Arguments& take, const ecphor_memorize_options* given);
RecallOptions read(Arguments& take, const ecphor_recall_options* given);

inline Region read(const ecphor_region& region) {
  return {region.x, region.y, region.width, region.height};
}

/// A flat array as an image of this engine's shape.
template <class T>
View<T, 3> image_for(Arguments& take, const Engine* engine, T* pixels, std::uint32_t count) {
  take.pointers(pixels);
  if (!take) return {};
  const auto shape = engine->model().shape().image();
  take.require(count == shape[0] * shape[1] * shape[2], ECPHOR_WRONG_SHAPE);
  return {pixels, shape};
}

}  // namespace ecphor::c
