/* The named calls of X25519 and X-Wing, as requests. */
#include "kyanite_x25519.h"

#include "kyanite_command.h"

_Static_assert(KYANITE_X25519_BYTES == KYANITE_X25519_SHARED_PK_BYTES(0) &&
                   KYANITE_XWING_EK_BYTES == KYANITE_XWING_KEYGEN_EK_BYTES(0) &&
                   KYANITE_XWING_DK_BYTES == KYANITE_XWING_KEYGEN_DK_BYTES(0) &&
                   KYANITE_XWING_M_BYTES == KYANITE_XWING_ENCAPS_M_BYTES(0) &&
                   KYANITE_XWING_C_BYTES == KYANITE_XWING_ENCAPS_C_BYTES(0),
               "the constants of kyanite_x25519.h agree with the table");
_Static_assert(KYANITE_HOLDS_X25519_KEY == KYANITE_SLOT_KIND_X25519_KEY &&
                   KYANITE_HOLDS_XWING_SEED == KYANITE_SLOT_KIND_XWING_SEED,
               "kyanite_contents is the encoding of SLOT.kind");

/* Both schemes keep a key's parts in the same buffers. `private_key` is null for a slot's. */
static kyanite_status make_key(kyanite_device *device, uint32_t operation,
                               const kyanite_source *seed, kyanite_output public_key,
                               const kyanite_output *private_key) {
  kyanite_request r;
  kyanite_begin(&r, operation, 0);
  r.in[KYANITE_BUFFER_SEED] = *seed;
  kyanite_writes(&r, KYANITE_BUFFER_PUBLIC_KEY, public_key);
  if (private_key) kyanite_writes(&r, KYANITE_BUFFER_PRIVATE_KEY, *private_key);
  return kyanite_run(device, &r);
}

static kyanite_status store(kyanite_device *device, uint32_t operation, const kyanite_source *seed,
                            kyanite_slot slot, kyanite_rights rights) {
  kyanite_request r;
  kyanite_begin(&r, operation, 0);
  r.in[KYANITE_BUFFER_SEED] = *seed;
  r.out[KYANITE_BUFFER_OUTPUT] = kyanite_to_slot(slot, rights);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_x25519_keygen(kyanite_device *device, kyanite_source seed, kyanite_output pk,
                                     kyanite_output sk) {
  return make_key(device, KYANITE_OPERATION_X25519_KEYGEN, &seed, pk, &sk);
}

kyanite_status kyanite_xwing_keygen(kyanite_device *device, kyanite_source seed, kyanite_output ek,
                                    kyanite_output dk) {
  return make_key(device, KYANITE_OPERATION_XWING_KEYGEN, &seed, ek, &dk);
}

kyanite_status kyanite_x25519_store(kyanite_device *device, kyanite_source seed, kyanite_slot slot,
                                    kyanite_rights rights) {
  return store(device, KYANITE_OPERATION_X25519_STORE, &seed, slot, rights);
}

kyanite_status kyanite_xwing_store(kyanite_device *device, kyanite_source seed, kyanite_slot slot,
                                   kyanite_rights rights) {
  return store(device, KYANITE_OPERATION_XWING_STORE, &seed, slot, rights);
}

kyanite_status kyanite_x25519_public_key(kyanite_device *device, kyanite_slot slot,
                                         kyanite_output pk) {
  const kyanite_source seed = kyanite_from_slot(slot);
  return make_key(device, KYANITE_OPERATION_X25519_KEYGEN, &seed, pk, NULL);
}

kyanite_status kyanite_xwing_public_key(kyanite_device *device, kyanite_slot slot,
                                        kyanite_output ek) {
  const kyanite_source seed = kyanite_from_slot(slot);
  return make_key(device, KYANITE_OPERATION_XWING_KEYGEN, &seed, ek, NULL);
}

kyanite_status kyanite_x25519_shared(kyanite_device *device, kyanite_source sk, kyanite_input pk,
                                     kyanite_sink k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_X25519_SHARED, 0);
  r.in[KYANITE_X25519_SHARED_SK] = sk;
  kyanite_reads(&r, KYANITE_X25519_SHARED_PK, pk);
  r.out[KYANITE_X25519_SHARED_K] = k;
  return kyanite_run(device, &r);
}

kyanite_status kyanite_x25519_ephemeral(kyanite_device *device, kyanite_source sk, kyanite_input pk,
                                        kyanite_output own_pk, kyanite_sink k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_X25519_EPHEMERAL, 0);
  r.in[KYANITE_X25519_EPHEMERAL_SK] = sk;
  kyanite_reads(&r, KYANITE_X25519_EPHEMERAL_PK, pk);
  kyanite_writes(&r, KYANITE_X25519_EPHEMERAL_OWN_PK, own_pk);
  r.out[KYANITE_X25519_EPHEMERAL_K] = k;
  return kyanite_run(device, &r);
}

kyanite_status kyanite_xwing_encaps(kyanite_device *device, kyanite_input ek, kyanite_source m,
                                    kyanite_output c, kyanite_sink k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_XWING_ENCAPS, 0);
  kyanite_reads(&r, KYANITE_XWING_ENCAPS_EK, ek);
  r.in[KYANITE_XWING_ENCAPS_M] = m;
  kyanite_writes(&r, KYANITE_XWING_ENCAPS_C, c);
  r.out[KYANITE_XWING_ENCAPS_K] = k;
  return kyanite_run(device, &r);
}

kyanite_status kyanite_xwing_decaps(kyanite_device *device, kyanite_source dk, kyanite_input c,
                                    kyanite_sink k) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_XWING_DECAPS, 0);
  r.in[KYANITE_XWING_DECAPS_DK] = dk;
  kyanite_reads(&r, KYANITE_XWING_DECAPS_C, c);
  r.out[KYANITE_XWING_DECAPS_K] = k;
  return kyanite_run(device, &r);
}
