/* What a Kyanite driver needs from its platform. */
#ifndef KYANITE_TRANSPORT_H
#define KYANITE_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two offsets at which a core has no register, and so reads as zero. A transport whose `map` gives
 * no bus address answers at them, since the queue's entries hold addresses that it never sees. */
#define KYANITE_ADAPTER 0xFF8u
#define KYANITE_ADAPTER_COPIES 1u /* It moves the buffers for one command at a time. */
#define KYANITE_ADAPTER_HALVES 2u /* It has KYANITE_ADAPTER_HIGH. */
/* After a write here, the next `map` or `unmap` uses the lower half of the bus address, and this is
 * the upper half. */
#define KYANITE_ADAPTER_HIGH 0xFFCu

typedef enum { KYANITE_TO_DEVICE, KYANITE_FROM_DEVICE } kyanite_direction;

typedef struct {
  /* Passed to every function below. */
  void *context;

  /* One 32-bit access to the register at a byte offset. Accesses take effect in program order. */
  uint32_t (*read)(void *context, uint32_t offset);
  void (*write)(void *context, uint32_t offset, uint32_t value);

  /* Returns true as soon as the interrupt line is high, or false once the core has run for
   * `cycles` without it. A platform with no interrupt may always return true: the driver then
   * polls. */
  bool (*wait)(void *context, uint32_t cycles);

  /* Lends a buffer, never an empty one, to the core's DMA and gives its bus address. Returns false
   * if the core cannot reach it. This is the place to clean caches. A core with no DMA uses neither
   * this nor unmap. */
  bool (*map)(void *context, const void *data, size_t length, kyanite_direction direction,
              uint32_t *address);

  /* Takes a buffer back. Afterwards the processor sees what the core wrote. */
  void (*unmap)(void *context, uint32_t address, size_t length, kyanite_direction direction);
} kyanite_transport;

#endif
