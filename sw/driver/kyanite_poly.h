/* ML-KEM's polynomial arithmetic, for software that does the rest of the scheme itself. Only the
 * `poly` profile has it.
 *
 * A polynomial is 256 coefficients in the order of FIPS 203, with no Montgomery factor. Inputs are
 * in [-q, q), or the call fails with KYANITE_ERR_MODULUS. Results are in [0, q). The core reads all
 * inputs before it writes, so `r` may be one of them. A call that fails leaves `r` all zero.
 * The processor must be little-endian. */
#ifndef KYANITE_POLY_H
#define KYANITE_POLY_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_POLY_COEFFICIENTS 256u
#define KYANITE_POLY_MODULUS 3329

/* FIPS 203, algorithms 9 and 10. */
kyanite_status kyanite_poly_ntt(kyanite_device *device, const int16_t *a, int16_t *r);
kyanite_status kyanite_poly_intt(kyanite_device *device, const int16_t *a, int16_t *r);

/* The sum of a[i] * b[i] in the NTT domain. `a` and `b` each hold the set's k polynomials, one
 * after another. */
kyanite_status kyanite_poly_dot(kyanite_device *device, kyanite_kem set, const int16_t *a,
                                const int16_t *b, int16_t *r);

#ifdef __cplusplus
}
#endif

#endif
