// From a float checkpoint to an int8 model file.
#pragma once

#include "quantizer/calibration.hpp"
#include "quantizer/checkpoint.hpp"
#include "readers/files.hpp"

namespace ecphor::tools {

Bytes quantize(const Checkpoint& checkpoint, const Calibration& calibration);

}  // namespace ecphor::tools
