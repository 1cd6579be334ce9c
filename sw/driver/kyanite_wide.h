/* Bus addresses of 64 bits. A kyanite_transport has only 32, so this makes one of a wider port. */
#ifndef KYANITE_WIDE_H
#define KYANITE_WIDE_H

#include "kyanite_operations.h"
#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As kyanite_transport, but for the width of an address. */
typedef struct {
  void *context;
  uint32_t (*read)(void *context, uint32_t offset);
  void (*write)(void *context, uint32_t offset, uint32_t value);
  bool (*wait)(void *context, uint32_t cycles);
  bool (*map)(void *context, const void *data, size_t length, kyanite_direction direction,
              uint64_t *address);
  void (*unmap)(void *context, uint64_t address, size_t length, kyanite_direction direction);
} kyanite_wide_port;

typedef struct {
  kyanite_transport transport; /* For kyanite_init. The other members are private. */
  kyanite_wide_port port;
  uint64_t addresses[KYANITE_BUFFERS];
  uint32_t lent; /* A bit for each of those that is in force. */
  bool by_halves; /* The next loan is not among them: its upper half is `high`. */
  uint32_t high;
} kyanite_wide;

/* The transport refuses a buffer that crosses a multiple of 4 GiB, and on a core with 32-bit
 * addresses any that lies above the first. `wide` must stay in place while it is in use. It is
 * written while buffers are lent, so it must not share a cache line with an output. */
void kyanite_wide_init(kyanite_wide *wide, const kyanite_wide_port *port);

#ifdef __cplusplus
}
#endif

#endif
