// What stores and store files share.
#pragma once

#include "c_api/arguments.hpp"
#include "ecphor/medium.hpp"

ECPHOR_HANDLE(medium, ecphor::Medium*);
