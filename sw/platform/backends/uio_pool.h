/* Private: makes a window of a UIO device's second map, for a core with DMA.
 *
 * A process does not know where its own memory lies, so buffers are copied through this pool: the
 * inputs through its first half, the outputs through its second. It is zero between commands. */
#ifndef KYANITE_UIO_POOL_H
#define KYANITE_UIO_POOL_H

#include "kyanite_window.h"
#include "uio_device.h"

typedef struct {
  kyanite_uio_device *device;
  uint32_t half_bytes;
  uint32_t used[2];   /* How much of each half may not be zero. */
  uint32_t described; /* Where the buffer begins whose length is written next. */
} kyanite_uio_pool;

/* Sets the device's fault if the core cannot use the pool. */
void kyanite_uio_pool_init(kyanite_uio_pool *pool, kyanite_uio_device *device,
                           kyanite_window *window);

/* Zeroes all of the second map. */
void kyanite_uio_pool_wipe(const kyanite_uio_device *device);

#endif
