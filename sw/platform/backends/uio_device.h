/* Private: a UIO device, as the kernel offers it. Its first map holds the core's registers. */
#ifndef KYANITE_UIO_DEVICE_H
#define KYANITE_UIO_DEVICE_H

#include "kyanite_platform.h"

typedef struct {
  volatile uint32_t *words; /* Null if the device has no such map. */
  uint64_t address;         /* The physical one. */
  size_t bytes, page_offset;
} kyanite_uio_map;

typedef struct {
  int file;
  kyanite_uio_map registers, memory;
  uint32_t timeout_ms;
  char fault[KYANITE_PLATFORM_ERROR_BYTES]; /* Empty unless there is one. */
} kyanite_uio_device;

/* Sets platform->error if it fails. Close the device in either case. */
bool kyanite_uio_open(kyanite_uio_device *device, kyanite_platform *platform, const char *path);
void kyanite_uio_close(kyanite_uio_device *device);

/* Keeps the first fault. */
__attribute__((format(printf, 2, 3))) void kyanite_uio_fail(kyanite_uio_device *device,
                                                            const char *format, ...);

/* As in a kyanite_transport, whose context is the device. */
uint32_t kyanite_uio_read(void *device, uint32_t offset);
void kyanite_uio_write(void *device, uint32_t offset, uint32_t value);
bool kyanite_uio_wait(void *device, uint32_t cycles);

#endif
