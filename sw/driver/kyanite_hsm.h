/* KMAC, and keys that outlast their slots: the root key, the KDF and the key wrap.
 *
 * The rules of kyanite_keys.h hold. A core that lacks these gives KYANITE_ERR_UNSUPPORTED.
 * docs/integrate/hsm.md says which keys may be derived from and wrapped under which. */
#ifndef KYANITE_HSM_H
#define KYANITE_HSM_H

#include "kyanite_keys.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KYANITE_KMAC128, KYANITE_KMAC256 } kyanite_kmac_function;

#define KYANITE_WRAPPED_BYTES 100u

/* Fills `out`, which is not empty, with KMAC (SP 800-185). `custom` has at most 255 bytes.
 *
 * `key` comes from memory, or from a slot's secret that has KYANITE_MAY_EXPORT. In memory it has up
 * to 8,191 bytes, and so has `out`. From a slot, or on a masked core, `out` has up to 136. A masked
 * core takes 32 bytes in shares, or with kyanite_lend_work up to 131 plain ones. */
kyanite_status kyanite_kmac(kyanite_device *device, kyanite_kmac_function function,
                            kyanite_source key, kyanite_input custom,
                            const kyanite_message *message, kyanite_output out);

/* Fills an empty slot with a 32-byte secret, from memory or entropy. */
kyanite_status kyanite_secret_store(kyanite_device *device, kyanite_source secret,
                                    kyanite_slot slot, kyanite_rights rights);

/* Fills an empty slot with the root key, from the sideload input. The core fixes its rights. */
kyanite_status kyanite_root_store(kyanite_device *device, kyanite_slot slot);

/* Until a reset, the core takes nothing but the root key from the sideload input. */
kyanite_status kyanite_reserve_sideload(kyanite_device *device);

/* Derives a key into the empty slot `target`, from the secret or the root in `source` and from
 * `context`. Another kind, set or choice of rights gives an unrelated key, and KYANITE_LOCKED does
 * not. The core sets KYANITE_ROOTED itself, and denies a right that the source cannot pass on. */
kyanite_status kyanite_kdf(kyanite_device *device, kyanite_slot source,
                           const kyanite_message *context, kyanite_slot target,
                           kyanite_slot_state key);

/* Encrypts the key in `slot` into KYANITE_WRAPPED_BYTES. `bound` is not in them, but is
 * authenticated with them. The same key, rights and `bound` always give the same bytes. */
kyanite_status kyanite_wrap(kyanite_device *device, kyanite_slot wrapping_key, kyanite_slot slot,
                            kyanite_input bound, kyanite_output wrapped);

/* Restores a wrapped key into an empty slot, with the kind and rights that it had, and no lock.
 * KYANITE_ERR_WRAPPED means that the bytes, `bound` or the wrapping key are not those of the wrap. */
kyanite_status kyanite_unwrap(kyanite_device *device, kyanite_slot wrapping_key,
                              kyanite_input wrapped, kyanite_input bound, kyanite_slot slot);

/* What a wrapped key claims to be. Only kyanite_unwrap shows that the claim is true. */
kyanite_status kyanite_wrapped_state(kyanite_input wrapped, kyanite_slot_state *state);

#ifdef __cplusplus
}
#endif

#endif
