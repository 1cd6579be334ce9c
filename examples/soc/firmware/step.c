#include "step.h"

#include "console.h"
#include "platform.h"

static uint32_t began, total;

void step_begin(void) {
  began = platform_cycles();
  platform_wake_core();
}

kyanite_status step_end(const char *name, kyanite_status status) {
  platform_rest_core();
  const uint32_t cycles = platform_cycles() - began;
  total += cycles;
  step_print(name, cycles);
  return status;
}

uint32_t step_total(void) { return total; }

void step_print(const char *name, uint32_t cycles) {
  console_print("  %-36s %9u cycles\n", name, cycles);
}
