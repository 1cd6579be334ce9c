/* The driver of the Kyanite K-163 processor: freestanding C11, with no allocation and no global
 * state.
 *
 * Calls block, and calls on one device must not overlap. Numbers are big-endian. Every call ends by
 * wiping the core, and one that fails leaves its output all zero. An output may be an input too. */
#ifndef KYANITE_K163_H
#define KYANITE_K163_H

#include "kyanite_transport.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_K163_BYTES 21

/* Zero is not success, so a status that was never set, or was wiped, accepts nothing. */
typedef enum {
  KYANITE_K163_OK = 0x5A,
  KYANITE_K163_ERR_NO_DEVICE = 1,
  KYANITE_K163_ERR_SCALAR_RANGE,
  KYANITE_K163_ERR_POINT_RANGE,
  KYANITE_K163_ERR_NOT_ON_CURVE,
  KYANITE_K163_ERR_SUBGROUP,
  KYANITE_K163_ERR_TIMEOUT,
  KYANITE_K163_ERR_DEVICE
} kyanite_k163_status;

typedef struct {
  uint8_t x[KYANITE_K163_BYTES];
  uint8_t y[KYANITE_K163_BYTES];
} kyanite_k163_point;

typedef struct {
  const kyanite_transport *transport;
  uint32_t timeout_cycles; /* The limit on each wait for the core. */
  uint32_t cycles;         /* Of the last command, */
  uint32_t wipe_cycles;    /* and of the zeroize after it. */
} kyanite_k163_device;

/* Finds the core, enables its interrupt and wipes it. `transport` must outlive `device`. */
kyanite_k163_status kyanite_k163_init(kyanite_k163_device *device,
                                      const kyanite_transport *transport);

/* The public key of a scalar from 1 to n - 1. To draw one uniformly, clear the top five bits of 21
 * random bytes, and draw again after KYANITE_K163_ERR_SCALAR_RANGE. */
kyanite_k163_status kyanite_k163_keygen(kyanite_k163_device *device,
                                        const uint8_t scalar[KYANITE_K163_BYTES],
                                        kyanite_k163_point *public_key);

/* Validates the peer's point, and gives the x of scalar times that point. */
kyanite_k163_status kyanite_k163_ecdh(kyanite_k163_device *device,
                                      const uint8_t scalar[KYANITE_K163_BYTES],
                                      const kyanite_k163_point *peer,
                                      uint8_t secret[KYANITE_K163_BYTES]);

/* Validates a point and multiplies it, in the same time for every scalar. */
kyanite_k163_status kyanite_k163_multiply(kyanite_k163_device *device,
                                          const uint8_t scalar[KYANITE_K163_BYTES],
                                          const kyanite_k163_point *point,
                                          kyanite_k163_point *product);

/* The same by the tau-NAF, whose time depends on the scalar. Never give it a secret. */
kyanite_k163_status kyanite_k163_multiply_public(kyanite_k163_device *device,
                                                 const uint8_t public_scalar[KYANITE_K163_BYTES],
                                                 const kyanite_k163_point *point,
                                                 kyanite_k163_point *product);

/* Full public-key validation. */
kyanite_k163_status kyanite_k163_validate(kyanite_k163_device *device,
                                          const kyanite_k163_point *point);

/* Aborts any command, and returns once the core is wiped. */
kyanite_k163_status kyanite_k163_zeroize(kyanite_k163_device *device);

/* A sentence about a status, in static storage. */
const char *kyanite_k163_describe(kyanite_k163_status status);

#ifdef __cplusplus
}
#endif

#endif
