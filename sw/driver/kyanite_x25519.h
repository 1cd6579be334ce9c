/* X25519 (RFC 7748), and X-Wing (draft-connolly-cfrg-xwing-kem-10), which joins it to ML-KEM-768.
 * Only the `hybrid` profile has them. The rules of kyanite_keys.h hold.
 *
 * A private key of either is its 32 random bytes. So key generation gives its seed back as the key,
 * which matters when that seed came from the entropy port. */
#ifndef KYANITE_X25519_H
#define KYANITE_X25519_H

#include "kyanite_keys.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_X25519_BYTES 32u /* A private key, a public key or a shared secret. */

#define KYANITE_XWING_EK_BYTES 1216u
#define KYANITE_XWING_DK_BYTES 32u
#define KYANITE_XWING_M_BYTES 64u
#define KYANITE_XWING_C_BYTES 1120u

/* `seed` comes from memory or entropy. */
kyanite_status kyanite_x25519_keygen(kyanite_device *device, kyanite_source seed, kyanite_output pk,
                                     kyanite_output sk);
kyanite_status kyanite_xwing_keygen(kyanite_device *device, kyanite_source seed, kyanite_output ek,
                                    kyanite_output dk);

/* Fills an empty slot with a private key: from memory, entropy or sideload. */
kyanite_status kyanite_x25519_store(kyanite_device *device, kyanite_source seed, kyanite_slot slot,
                                    kyanite_rights rights);
kyanite_status kyanite_xwing_store(kyanite_device *device, kyanite_source seed, kyanite_slot slot,
                                   kyanite_rights rights);

/* These need no right. */
kyanite_status kyanite_x25519_public_key(kyanite_device *device, kyanite_slot slot,
                                         kyanite_output pk);
kyanite_status kyanite_xwing_public_key(kyanite_device *device, kyanite_slot slot,
                                        kyanite_output ek);

/* `sk` comes from memory or a slot, and `pk` is the peer's. Fails with KYANITE_ERR_LOW_ORDER if the
 * secret is zero. */
kyanite_status kyanite_x25519_shared(kyanite_device *device, kyanite_source sk, kyanite_input pk,
                                     kyanite_sink k);
/* The same with an `sk` from memory or entropy, whose public key it gives too. One from entropy is
 * gone when the command ends. */
kyanite_status kyanite_x25519_ephemeral(kyanite_device *device, kyanite_source sk, kyanite_input pk,
                                        kyanite_output own_pk, kyanite_sink k);

/* `m` comes from memory or entropy, and `dk` from memory or a slot. As the draft says, neither call
 * refuses a point of low order. */
kyanite_status kyanite_xwing_encaps(kyanite_device *device, kyanite_input ek, kyanite_source m,
                                    kyanite_output c, kyanite_sink k);
kyanite_status kyanite_xwing_decaps(kyanite_device *device, kyanite_source dk, kyanite_input c,
                                    kyanite_sink k);

#ifdef __cplusplus
}
#endif

#endif
