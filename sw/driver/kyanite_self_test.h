/* The self-tests of FIPS 140-3: known answers, and the pairwise consistency of a new key.
 *
 * The core makes every comparison. A wrong result latches its alert, which erases the slots and
 * refuses every command until a reset; the call then gives KYANITE_ERR_ALERT. Any other error, such
 * as a bus fault, means that the test did not finish. Only KYANITE_OK is a pass.
 *
 * `work` is at least KYANITE_SELF_TEST_BYTES within the DMA's reach. It is zero afterwards. */
#ifndef KYANITE_SELF_TEST_H
#define KYANITE_SELF_TEST_H

#include "kyanite_keys.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_SELF_TEST_BYTES 9600u

/* SHA-3, SHAKE, and whichever of ML-KEM, ML-DSA, Saber, X25519 and X-Wing the core has. It uses no
 * slot and no port, but a masked core needs its entropy port and kyanite_lend_work. */
kyanite_status kyanite_self_test(kyanite_device *device, kyanite_output work);

/* Call these straight after key generation, never on a key from outside: a bad pair is fatal. The
 * private key comes from memory, or from a slot that has KYANITE_MAY_USE. `m` is random, from
 * memory or entropy.
 *
 * ML-KEM's test encapsulates, decapsulates and compares the two keys. A slot that lacks
 * KYANITE_MAY_EXPORT cannot give its key, and gets the test of kyanite_kem_pairwise instead. */
kyanite_status kyanite_kem_test_new_key(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                        kyanite_source dk, kyanite_source m, kyanite_output work);
kyanite_status kyanite_dsa_test_new_key(kyanite_device *device, kyanite_dsa set, kyanite_input pk,
                                        kyanite_source sk, kyanite_output work);

/* Whether the alert is latched. */
bool kyanite_alerted(const kyanite_device *device);

#ifdef __cplusplus
}
#endif

#endif
