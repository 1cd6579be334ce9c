/* Keys and secrets that stay off the bus: the key slots, the entropy port and the sideload ports.
 *
 * The rules of kyanite.h hold. The core decides what a slot's state and rights allow, and answers
 * KYANITE_ERR_DENIED otherwise. A slot, a right or a place that a call cannot take gives
 * KYANITE_ERR_ARGUMENT. A call that fails leaves its target slot empty, if it was. Only after
 * KYANITE_ERR_BUSY or KYANITE_ERR_TIMEOUT may the command have ended well: query the slot. */
#ifndef KYANITE_KEYS_H
#define KYANITE_KEYS_H

#include "kyanite_places.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  KYANITE_HOLDS_NOTHING,
  KYANITE_HOLDS_KEM_SEED,
  KYANITE_HOLDS_DSA_SEED,
  KYANITE_HOLDS_SECRET,
  KYANITE_HOLDS_WRAPPING_KEY,
  KYANITE_HOLDS_ROOT,
  KYANITE_HOLDS_X25519_KEY,
  KYANITE_HOLDS_XWING_SEED
} kyanite_contents;

typedef struct {
  kyanite_contents contents;
  uint32_t set; /* The kyanite_kem or kyanite_dsa of a seed. */
  kyanite_rights rights;
} kyanite_slot_state;

#define KYANITE_SECRET_BYTES 32u
#define KYANITE_MAX_PORT_TIMEOUT 0xFFFFFu

uint32_t kyanite_slot_count(const kyanite_device *device);
kyanite_status kyanite_slot_query(kyanite_device *device, kyanite_slot slot,
                                  kyanite_slot_state *state);
/* Takes away each right that `rights` leaves out. KYANITE_LOCKED locks, and nothing unlocks. */
kyanite_status kyanite_slot_restrict(kyanite_device *device, kyanite_slot slot,
                                     kyanite_rights rights);
/* Returns once the contents are overwritten. */
kyanite_status kyanite_slot_erase(kyanite_device *device, kyanite_slot slot);

/* How long a command waits for each beat from the entropy port or the sideload input before it
 * fails with KYANITE_ERR_STARVED. From 2 to KYANITE_MAX_PORT_TIMEOUT; 65,535 after a reset. */
kyanite_status kyanite_set_port_timeout(kyanite_device *device, uint32_t cycles);

/* Fills an empty slot with a key's `seed`: from memory, entropy or sideload. */
kyanite_status kyanite_kem_store(kyanite_device *device, kyanite_kem set, kyanite_source seed,
                                 kyanite_slot slot, kyanite_rights rights);
kyanite_status kyanite_dsa_store(kyanite_device *device, kyanite_dsa set, kyanite_source seed,
                                 kyanite_slot slot, kyanite_rights rights);

/* These need no right. */
kyanite_status kyanite_kem_public_key(kyanite_device *device, kyanite_kem set, kyanite_slot slot,
                                      kyanite_output ek);
kyanite_status kyanite_dsa_public_key(kyanite_device *device, kyanite_dsa set, kyanite_slot slot,
                                      kyanite_output pk);

/* A key pair in memory, with its seed from the entropy port. */
kyanite_status kyanite_kem_generate(kyanite_device *device, kyanite_kem set, kyanite_output ek,
                                    kyanite_output dk);
kyanite_status kyanite_dsa_generate(kyanite_device *device, kyanite_dsa set, kyanite_output pk,
                                    kyanite_output sk);

/* `dk` and `sk` come from memory or a slot; `m` and `rnd` from memory or entropy. */
kyanite_status kyanite_kem_encaps_to(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                     kyanite_source m, kyanite_output c, kyanite_sink k);
kyanite_status kyanite_kem_decaps_to(kyanite_device *device, kyanite_kem set, kyanite_source dk,
                                     kyanite_input c, kyanite_sink k);
kyanite_status kyanite_kem_pairwise_with(kyanite_device *device, kyanite_kem set, kyanite_source dk,
                                         kyanite_source m);
kyanite_status kyanite_dsa_sign_with(kyanite_device *device, kyanite_dsa set, kyanite_source sk,
                                     kyanite_source rnd, kyanite_format format, kyanite_input ctx,
                                     const kyanite_message *message, kyanite_output sig);

/* 32 bytes of SHAKE256(secret || message). `secret` comes from memory, a slot or entropy. */
kyanite_status kyanite_derive(kyanite_device *device, kyanite_source secret,
                              const kyanite_message *message, kyanite_sink out);

#ifdef __cplusplus
}
#endif

#endif
