/* The provider's core is the device that its settings name, or else the simulator built with it.
 *
 * This folder lies apart, so that a build with a platform.h of its own can take every C file above
 * it. Tokens are here too, as they reach their device by name. */
#include "platform.h"

#include "device.h"
#include "kyanite_platform.h"

static kyanite_platform platform;

const kyanite_transport *platform_open(void) {
  const char *name = device_name();
#ifdef KYANITE_SIM_PROFILE
  if (!name) name = "sim:" KYANITE_SIM_PROFILE;
#endif
  if (!name) {
    return kyanite_platform_fail(&platform, "this provider has no simulator; set KYANITE_DEVICE");
  }
  return kyanite_platform_open(&platform, name) ? platform.transport : NULL;
}

void platform_close(void) { kyanite_platform_close(&platform); }

const char *platform_fault(void) { return kyanite_platform_fault(&platform); }

bool platform_begin(void) { return kyanite_platform_begin(&platform); }

void platform_end(void) { kyanite_platform_end(&platform); }

const char *platform_error(void) { return platform.error; }
