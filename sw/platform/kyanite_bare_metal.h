/* A transport for firmware that reaches the core's registers and the memory directly, with no MMU
 * in between. Like the driver, it is freestanding C11 with no allocation and no global state.
 *
 * It has the barriers of RISC-V, Arm and x86. For another processor, compile it with
 * KYANITE_BARRIER() defined as a statement that orders all accesses to memory and to devices. */
#ifndef KYANITE_BARE_METAL_H
#define KYANITE_BARE_METAL_H

#include "kyanite.h"
#include "kyanite_wide.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With no data cache and no interrupt, only `registers` is needed. Leave the rest zero. */
typedef struct {
  volatile void *registers;

  /* The memory that the DMA can reach: `memory_bytes` from `memory` on, which it sees at
   * `bus_address`. Zero bytes means all that fits below 4 GiB on the bus. Above that, the core
   * needs 64-bit addresses. */
  uintptr_t memory;
  size_t memory_bytes;
  uint64_t bus_address;

  /* Passed to the three functions below. */
  void *context;
  /* As in kyanite_transport. If it is null, the driver polls. */
  bool (*wait)(void *context, uint32_t cycles);

  /* For a data cache that does not see the DMA. Both act on each line that the range touches. A
   * cache that writes through needs only `invalidate`. One that writes back needs all of these. */
  void (*invalidate)(void *context, void *data, size_t length);
  void (*clean)(void *context, const void *data, size_t length);
  size_t cache_line; /* In bytes, a power of two. */

  /* Under a write-back cache, an output that does not fill whole lines goes through this memory,
   * which is zero between commands. If there is too little, the command gives KYANITE_ERR_MAP. */
  kyanite_output bounce;
} kyanite_bare_metal_config;

typedef struct {
  kyanite_transport transport; /* For kyanite_init. The other members are private. */
  const kyanite_bare_metal_config *config;
  uintptr_t registers;
  uintptr_t last; /* The last byte that the DMA reaches. */
  uint8_t *pool;
  size_t pool_bytes, pool_used;
  struct {
    uint8_t *owner; /* Null if the entry is free. */
    uint8_t *lines;
    size_t length;
  } bounced[KYANITE_BUFFERS];
  kyanite_wide wide;
} kyanite_bare_metal;

/* Gives KYANITE_ERR_ARGUMENT for a configuration that contradicts itself, and KYANITE_ERR_MAP if
 * the DMA cannot reach `bounce`. Both structures must stay in place while they are in use. */
kyanite_status kyanite_bare_metal_init(kyanite_bare_metal *platform,
                                       const kyanite_bare_metal_config *config);

#ifdef __cplusplus
}
#endif

#endif
