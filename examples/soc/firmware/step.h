/* Wakes the core for a driver call, times it from the processor's side, and prints a line. */
#ifndef STEP_H
#define STEP_H

#include "kyanite.h"

/* Gives the call's status. The time runs until the core has wiped itself. */
#define STEP(name, call) (step_begin(), step_end(name, call))

void step_begin(void);
kyanite_status step_end(const char *name, kyanite_status status);

/* The cycles of all steps so far. */
uint32_t step_total(void);

void step_print(const char *name, uint32_t cycles);

#endif
