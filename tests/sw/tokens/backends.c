/* watched: is sim:mid with its handle on show. fused: is the same, but takes no root from the host.
 */
#include "harness.h"
#include "kyanite_platform.h"

char folder[32];
kyanite_token *token;
kyanite_sim *sim;

extern const kyanite_backend kyanite_simulator_backend;

static kyanite_backend watched, fused;
const kyanite_backend *const kyanite_backends[] = {&watched, &fused, NULL};

static const kyanite_transport *open_watched(kyanite_platform *platform, const char *argument) {
  (void)argument;
  const kyanite_transport *transport =
      kyanite_simulator_backend.open(platform, KYANITE_SIM_PROFILE);
  sim = platform->handle;
  return transport;
}

__attribute__((constructor)) static void copy_the_simulators(void) {
  watched = kyanite_simulator_backend;
  watched.scheme = "watched";
  watched.open = open_watched;
  fused = watched;
  fused.scheme = "fused";
  fused.offer_root = NULL;
}
