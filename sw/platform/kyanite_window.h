/* A transport for a core whose buffers lie behind a window: one with no DMA, and two RAMs.
 *
 * It copies a command's inputs in, feeds a long message in fragments, drains a long output, copies
 * the results out and has the RAMs wiped, so that the driver's calls work as on any other core.
 * Like the driver, it is freestanding C11 with no allocation and no global state. */
#ifndef KYANITE_WINDOW_H
#define KYANITE_WINDOW_H

#include "kyanite.h"
#include "kyanite_operations.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How to reach the core. Offsets count bytes from its first register. Accesses must take effect in
 * order, but a write may be held back until the next read or wait. */
typedef struct {
  void *context;
  uint32_t (*read)(void *context, uint32_t offset);
  void (*write)(void *context, uint32_t offset, uint32_t value);
  /* As in kyanite_transport. If it is null, STATUS is polled. */
  bool (*wait)(void *context, uint32_t cycles);

  /* If these are null, the RAMs are reached word by word. `offset` and `length` are multiples of 4,
   * `length` is not 0, `data` has any alignment, and words are little-endian. */
  void (*read_block)(void *context, uint32_t offset, uint8_t *data, size_t length);
  void (*write_block)(void *context, uint32_t offset, const uint8_t *data, size_t length);

  /* For a slow port, the least number of the core's cycles that one read takes. The wait for a core
   * that is stuck then ends after as many cycles as on a fast port, not after as many reads. */
  uint32_t read_cycles;
} kyanite_window_port;

typedef struct {
  uint32_t base, bytes; /* Both are multiples of 4. */
} kyanite_window_ram;

typedef struct {
  kyanite_window_ram input, output;
  bool drains; /* A hash's output may be longer than the RAM. */
} kyanite_window_layout;

/* Private: what has yet to be copied of a buffer, and where that goes in its RAM. */
typedef struct {
  uint8_t *data;
  size_t length;
  bool output;
  uint32_t offset;
} kyanite_window_buffer;

typedef struct {
  kyanite_transport transport; /* For kyanite_init. The other members are private. */
  kyanite_window_port port;
  kyanite_window_layout layout;
  kyanite_window_buffer loans[KYANITE_BUFFERS], buffers[KYANITE_BUFFERS];
  uint8_t state;
  bool more;                    /* The driver has fragments beyond the one that it has lent. */
  bool lost;                    /* The RAMs were wiped before the results were out. */
  uint32_t busy_cycles;         /* For how long STATUS has been polled in vain. */
  uint32_t status, repeats_due; /* What it last read as, and how often to answer with that. */
} kyanite_window;

/* Gives KYANITE_ERR_NO_DEVICE if no core answers, and KYANITE_ERR_UNSUPPORTED for one with DMA. The
 * transport then still reaches the registers, but refuses every buffer.
 *
 * It only reads what the core is, and may be called again whenever no job is open. It copies the
 * port. `window` must stay in place while it is in use. */
kyanite_status kyanite_window_init(kyanite_window *window, const kyanite_window_port *port);

/* The same with no access to the core, for a port that makes a window of some other memory. */
void kyanite_window_init_with(kyanite_window *window, const kyanite_window_port *port,
                              const kyanite_window_layout *layout);

#ifdef __cplusplus
}
#endif

#endif
