// The work of each golden case. cases.cpp has their checksums.
#pragma once

#include "golden/bench.hpp"

namespace ecphor::golden {

// episodic.cpp

void round_trip(Bench& bench, const char* model);
void every_strategy(Bench& bench, const char* model);
void cell_by_cell(Bench& bench);
void odd_sizes(Bench& bench);
void extreme_operands(Bench& bench);
void largest_sums(Bench& bench);
void frames(Bench& bench);

// associative.cpp

void reproducible_retrieval(Bench& bench);
void denormal_squares(Bench& bench);
void fast_retrieval(Bench& bench);
void batches_and_sweeps(Bench& bench);

// store.cpp

void store_search(Bench& bench, const char* model);
void store_questions(Bench& bench);

}  // namespace ecphor::golden
