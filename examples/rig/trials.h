/* Where the rig's trials come from. A real rig has its acquisition system in place of this. */
#pragma once

#include <stdint.h>

enum { most_neurons = 256, most_classes = 16, most_trials = 2000 };

typedef struct {
  int32_t stimulus;
  float counts[most_neurons];
} Trial;

typedef struct {
  uint32_t neurons, classes, length;
  Trial trials[most_trials];
} Recording;

/** Tuned neurons that fire at random, and whose rates drift. */
void simulate(Recording* recording);

/** A CSV file with a header, in shuffled order. Its first column names the stimulus, `skip` more
 * are passed over, and the rest are counts. Returns NULL, or else what is wrong. */
const char* read_table(const char* path, int skip, Recording* recording);
