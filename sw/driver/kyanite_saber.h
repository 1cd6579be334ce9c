/* Saber, as submitted to the third round of NIST's process. It is not a standard. Only the `saber`
 * and `saber-karatsuba` profiles have it. The rules for buffers are those of kyanite.h. */
#ifndef KYANITE_SABER_H
#define KYANITE_SABER_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The matrix's seed before it is hashed, the secret's seed, and z. */
#define KYANITE_SABER_SEED_BYTES 96u
#define KYANITE_SABER_POLY_BYTES 416u

typedef enum { KYANITE_LIGHTSABER, KYANITE_SABER, KYANITE_FIRESABER } kyanite_saber;

/* Null for a set that does not exist. */
const kyanite_kem_sizes *kyanite_saber_sizes_of(kyanite_saber set);

kyanite_status kyanite_saber_keygen(kyanite_device *device, kyanite_saber set, kyanite_input seed,
                                    kyanite_output ek, kyanite_output dk);

/* `m` is 32 random bytes, which the core hashes. Every `ek` of the right length is a key. */
kyanite_status kyanite_saber_encaps(kyanite_device *device, kyanite_saber set, kyanite_input ek,
                                    kyanite_input m, kyanite_output c, kyanite_output k);

/* Fails with KYANITE_ERR_KEY_RANGE if the secret in `dk` is beyond the set's bound. A ciphertext
 * that is not valid gives the rejection key, with the same status and in the same time. */
kyanite_status kyanite_saber_decaps(kyanite_device *device, kyanite_saber set, kyanite_input dk,
                                    kyanite_input c, kyanite_output k);

/* r = a * s modulo x^256 + 1 and 2^13. Each is packed as a private key's secret is: 13 bits for each
 * coefficient, lowest first. Fails with KYANITE_ERR_KEY_RANGE if `s` is beyond the set's bound. */
kyanite_status kyanite_saber_multiply(kyanite_device *device, kyanite_saber set, kyanite_input a,
                                      kyanite_input s, kyanite_output r);

#ifdef __cplusplus
}
#endif

#endif
