// All of ecphor that runs anywhere. posix.hpp adds files.
#pragma once

#include "ecphor/classifier.hpp"
#include "ecphor/engine.hpp"
#include "ecphor/frame.hpp"
#include "ecphor/hierarchy.hpp"
#include "ecphor/log.hpp"
#include "ecphor/memory.hpp"
#include "ecphor/models.hpp"
#include "ecphor/xtensor.hpp"
