/* How the provider reaches a core. One file implements this, and calls to it never overlap. */
#ifndef KYANITE_PROVIDER_PLATFORM_H
#define KYANITE_PROVIDER_PLATFORM_H

#include "kyanite_transport.h"

/* Claims the core and resets it. Returns null if there is none. */
const kyanite_transport *platform_open(void);

/* Stops the core's DMA and gives the core up. It may be opened again. */
void platform_close(void);

/* Describes a fault that the driver cannot see, or returns null. It is asked after each command. */
const char *platform_fault(void);

#endif
