/* The platform is the RTL in simulation, inside this process. */
#include "kyanite_regs.h"
#include "kyanite_sim.h"
#include "platform.h"

#define POWER_UP_SEED 1

static kyanite_sim *sim;

const kyanite_transport *platform_open(void) {
  sim = kyanite_sim_create(KYANITE_REG_COMMAND, POWER_UP_SEED, NULL);
  return kyanite_sim_transport(sim);
}

void platform_close(void) {
  kyanite_sim_destroy(sim);
  sim = NULL;
}

const char *platform_fault(void) { return kyanite_sim_fault(sim); }
