/* How the provider reaches a core. One file implements this, and calls to it never overlap. */
#ifndef KYANITE_PROVIDER_PLATFORM_H
#define KYANITE_PROVIDER_PLATFORM_H

#include "kyanite_transport.h"

/* Opens the core. Returns null if there is none. */
const kyanite_transport *platform_open(void);

/* Stops the core's DMA and gives the core up. It may be opened again. */
void platform_close(void);

/* Describes a fault that the driver cannot see, or returns null. It is asked after each command. */
const char *platform_fault(void);

/* The rest are optional. A core that processes share needs the first two round each command, as in
 * kyanite_platform.h. platform_fault explains a false from the first. */
bool platform_begin(void);
void platform_end(void);

/* Why platform_open gave null. */
const char *platform_error(void);

#endif
