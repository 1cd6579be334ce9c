/* Runs many requests with one call, through the core's command queue. The rules of kyanite.h hold,
 * but that an output may be the input of a later item that waits.
 *
 * Where the queue cannot be used, the items run one by one, with the same results: on a core that
 * has none, through a kyanite_window, and for a message in fragments. */
#ifndef KYANITE_QUEUE_H
#define KYANITE_QUEUE_H

#include "kyanite_request.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  kyanite_request request;
  kyanite_input image; /* Of the loaded program, for KYANITE_OPERATION_RUN_PROGRAM. Else empty. */
  bool waits;          /* It reads nothing until the earlier items' outputs are in memory. */
  /* The call sets these two. */
  kyanite_status status;
  kyanite_report report;
} kyanite_item;

#define KYANITE_QUEUE_ENTRY_BYTES 128u
#define KYANITE_QUEUE_COMPLETION_BYTES 8u
#define KYANITE_QUEUE_MAX_ENTRIES 128u

/* Room for the rings of that many items. A longer batch runs in rounds. */
#define KYANITE_BATCH_WORK_BYTES(items)                                     \
  ((items) * (KYANITE_QUEUE_ENTRY_BYTES + KYANITE_QUEUE_COMPLETION_BYTES) + \
   2 * KYANITE_MAX_CACHE_LINE)

bool kyanite_has_queue(const kyanite_device *device);

/* Runs the items in order, and gives KYANITE_OK only if each did. The DMA must reach `work`, which
 * has any alignment and never holds a secret.
 *
 * An item that fails has its outputs cleared, and the others go on. An abort, a zeroize, a time-out
 * or a fault of the rings stops the batch. That is then the call's result, and each item that never
 * started has KYANITE_ERR_NOT_RUN. Otherwise the result is that of the first item that failed. */
kyanite_status kyanite_run_batch(kyanite_device *device, kyanite_item *items, size_t count,
                                 kyanite_output work);

#ifdef __cplusplus
}
#endif

#endif
