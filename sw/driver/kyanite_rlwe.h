/* The driver of the Kyanite R-LWE multiplier: freestanding C11, with no allocation and no global
 * state. Calls block, and calls on one device must not overlap. */
#ifndef KYANITE_RLWE_H
#define KYANITE_RLWE_H

#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_RLWE_N 256
#define KYANITE_RLWE_Q 7681
#define KYANITE_RLWE_SMALL_BOUND 31

/* Zero is not success, so a status that was never set accepts nothing. */
typedef enum {
  KYANITE_RLWE_OK = 0x5A,
  KYANITE_RLWE_ERR_NO_DEVICE = 1,
  KYANITE_RLWE_ERR_A_RANGE,
  KYANITE_RLWE_ERR_B_RANGE,
  KYANITE_RLWE_ERR_TIMEOUT,
  KYANITE_RLWE_ERR_DEVICE
} kyanite_rlwe_status;

typedef struct {
  const kyanite_transport *transport;
  uint32_t timeout_cycles; /* The limit on each wait for the core. */
  uint32_t cycles;         /* Of the last product, */
  uint32_t wipe_cycles;    /* and of the zeroize after it. */
} kyanite_rlwe_device;

/* Finds the core, enables its interrupt and wipes it. `transport` must outlive `device`. */
kyanite_rlwe_status kyanite_rlwe_init(kyanite_rlwe_device *device,
                                      const kyanite_transport *transport);

/* r = a * b mod (x^256 + 1, 7681), for a in [0, 7681) and b in [-31, 31]. The core checks both
 * ranges, and is wiped afterwards. r may be a. A failure leaves r all zero. */
kyanite_rlwe_status kyanite_rlwe_multiply(kyanite_rlwe_device *device,
                                          const uint16_t a[KYANITE_RLWE_N],
                                          const int16_t b[KYANITE_RLWE_N],
                                          uint16_t r[KYANITE_RLWE_N]);

/* Aborts any product, and returns once the core is wiped. */
kyanite_rlwe_status kyanite_rlwe_zeroize(kyanite_rlwe_device *device);

/* A sentence about a status, in static storage. */
const char *kyanite_rlwe_describe(kyanite_rlwe_status status);

#ifdef __cplusplus
}
#endif

#endif
