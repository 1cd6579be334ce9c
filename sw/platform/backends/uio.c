/* uio:PATH is a core behind Linux's userspace I/O: one with a window, or with DMA and a pool. */
#include <stdlib.h>

#include "uio_pool.h"

typedef struct {
  kyanite_uio_device device;
  kyanite_uio_pool pool;
  kyanite_window window;
  bool has_dma;
} uio;

static kyanite_window_port port_of(uio *self) {
  return (kyanite_window_port){.context = &self->device,
                               .read = kyanite_uio_read,
                               .write = kyanite_uio_write,
                               .wait = kyanite_uio_wait};
}

static void close_uio(void *handle) {
  kyanite_uio_close(&((uio *)handle)->device);
  free(handle);
}

static const kyanite_transport *open_uio(kyanite_platform *platform, const char *path) {
  uio *self = malloc(sizeof *self);
  if (!self) return kyanite_platform_fail(platform, "out of memory");
  if (!kyanite_uio_open(&self->device, platform, path)) {
    close_uio(self);
    return NULL;
  }
  const kyanite_window_port port = port_of(self);
  kyanite_window_init_with(&self->window, &port, &(kyanite_window_layout){0});
  platform->handle = self;
  return &self->window.transport;
}

/* This only reads, since the hardware may be anything. The platform says so if it is no core. */
static void begin_turn(void *handle) {
  uio *self = handle;
  const kyanite_window_port port = port_of(self);
  self->device.fault[0] = '\0';
  self->has_dma = kyanite_window_init(&self->window, &port) == KYANITE_ERR_UNSUPPORTED;
  if (self->has_dma) kyanite_uio_pool_init(&self->pool, &self->device, &self->window);
}

/* A window needs nothing more, as the platform's abort has wiped it. */
static void wipe(void *handle) {
  const uio *self = handle;
  if (self->has_dma) kyanite_uio_pool_wipe(&self->device);
}

static const char *find_fault(void *handle) {
  const char *fault = ((uio *)handle)->device.fault;
  return fault[0] ? fault : NULL;
}

const kyanite_backend kyanite_uio_backend = {.scheme = "uio",
                                             .open = open_uio,
                                             .fault = find_fault,
                                             .close = close_uio,
                                             .begin = begin_turn,
                                             .wipe = wipe};
