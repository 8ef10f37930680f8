// What memories, classifiers and hierarchies share.
#pragma once

#include "c_api/arguments.hpp"
#include "ecphor/memory.hpp"

ECPHOR_HANDLE(memory, ecphor::MemoryRef);

namespace ecphor::c {

RetrieveOptions read(Arguments& take, const ecphor_retrieve_options* given);
Choice read(Arguments& take, const ecphor_choice* given);
ecphor_status give_decision(std::int32_t* label, ecphor_retrieval* retrieval,
                            const Result<Decision>& decision);

}  // namespace ecphor::c
