/* sim:PROFILE is the RTL in simulation, inside this process. Each one that is opened is a new core.
 *
 * The program is linked with the model of one profile, which KYANITE_SIM_PROFILE names. */
#define _GNU_SOURCE
#include <string.h>

#include "kyanite_platform.h"
#include "kyanite_regs.h"
#include "kyanite_sim.h"

#define POWER_UP_SEED 1

static const kyanite_transport *open_simulator(kyanite_platform *platform, const char *profile) {
  if (strcmp(profile, KYANITE_SIM_PROFILE) != 0) {
    return kyanite_platform_fail(platform, "this program was built with sim:%s, not sim:%.100s",
                                 KYANITE_SIM_PROFILE, profile);
  }
  platform->handle = kyanite_sim_create(KYANITE_REG_COMMAND, POWER_UP_SEED, NULL);
  return kyanite_sim_transport(platform->handle);
}

static const char *find_fault(void *sim) { return kyanite_sim_fault(sim); }

static void close_simulator(void *sim) { kyanite_sim_destroy(sim); }

static void offer_root(void *sim, const uint8_t *root, size_t shares) {
  uint8_t seed[2 * KYANITE_SIM_SEED_BYTES] = {0};
  if (shares) memcpy(seed, root, shares * KYANITE_PLATFORM_ROOT_BYTES);
  kyanite_sim_offer_seed(sim, shares ? seed : NULL);
  explicit_bzero(seed, sizeof seed);
}

const kyanite_backend kyanite_simulator_backend = {.scheme = "sim",
                                                   .open = open_simulator,
                                                   .fault = find_fault,
                                                   .close = close_simulator,
                                                   .offer_root = offer_root};
