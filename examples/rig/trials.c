#include "trials.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t random_below(uint32_t bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33U) % bound;
}

void simulate(Recording* recording) {
  enum { neurons = 96, classes = 8, milliseconds = 200 };
  uint32_t hertz[classes][neurons];
  for (int neuron = 0; neuron < neurons; ++neuron) {
    const uint32_t resting = 5 + random_below(20);
    for (int stimulus = 0; stimulus < classes; ++stimulus) {
      hertz[stimulus][neuron] = resting + random_below(16);
    }
  }
  recording->neurons = neurons;
  recording->classes = classes;
  recording->length = most_trials;
  for (uint32_t i = 0; i < most_trials; ++i) {
    Trial* const trial = &recording->trials[i];
    trial->stimulus = (int32_t)random_below(classes);
    for (int neuron = 0; neuron < neurons; ++neuron) {
      const uint32_t drift = neuron % 3 == 0 ? 20 * i / most_trials : 0;
      int spikes = 0;
      for (int bin = 0; bin < milliseconds; ++bin) {
        spikes += random_below(1000) < hertz[trial->stimulus][neuron] + drift;
      }
      trial->counts[neuron] = (float)spikes;
    }
  }
}

static const char* add_row(char* line, int skip, Recording* recording) {
  static char names[most_classes][64];
  const char* const name = strtok(line, ",\r\n");
  if (name == NULL) return NULL;
  if (recording->length == most_trials) return "too many trials";

  uint32_t stimulus = 0;
  while (stimulus < recording->classes && strcmp(names[stimulus], name) != 0) ++stimulus;
  if (stimulus == most_classes || strlen(name) >= sizeof *names)
    return "too many or too long names";
  if (stimulus == recording->classes)
    snprintf(names[recording->classes++], sizeof *names, "%s", name);

  Trial trial = {.stimulus = (int32_t)stimulus};
  uint32_t neurons = 0;
  for (char* cell = strtok(NULL, ",\r\n"); cell != NULL; cell = strtok(NULL, ",\r\n")) {
    if (skip-- > 0) continue;
    if (neurons == most_neurons) return "too many neurons";
    trial.counts[neurons++] = strtof(cell, &cell);
    if (*cell != '\0') return "a count is not a number; --skip passes over columns";
  }
  if (recording->length > 0 && neurons != recording->neurons) return "the rows differ in length";
  recording->neurons = neurons;

  const uint32_t place = random_below(recording->length + 1);
  recording->trials[recording->length++] = recording->trials[place];
  recording->trials[place] = trial;
  return NULL;
}

const char* read_table(const char* path, int skip, Recording* recording) {
  FILE* const file = fopen(path, "r");
  if (file == NULL) return strerror(errno);
  const char* fault = NULL;
  char* line = NULL;
  size_t room = 0;
  for (int row = 0; fault == NULL && getline(&line, &room, file) > 0; ++row) {
    if (row > 0) fault = add_row(line, skip, recording);
  }
  free(line);
  fclose(file);
  return fault == NULL && recording->length == 0 ? "it has no trials" : fault;
}
