/* KMAC, the root key, the KDF and the key wrap. */
#include "kyanite_hsm.h"

#include "kyanite_command.h"
#include "kyanite_masked.h"

/* A wrapped key is its format's version, its attributes, and then what the core gives. Both numbers
 * have two bytes, the lower first. */
#define WRAPPED_VERSION 1u
#define HEADER_BYTES 4u
#define SETS 3u

/* How much of a key one kyanite_split takes, and where in the work buffer the shares of all lie. */
#define PIECE_BYTES KYANITE_SECRET_BYTES
#define SHARE_ROOM 160u

_Static_assert(KYANITE_WRAPPED_BYTES == HEADER_BYTES + KYANITE_WRAP_WRAPPED_BYTES(0), "the table");
_Static_assert(KYANITE_HOLDS_WRAPPING_KEY == KYANITE_SLOT_KIND_WRAPPING_KEY &&
                   KYANITE_HOLDS_ROOT == KYANITE_SLOT_KIND_ROOT,
               "kyanite_contents is the encoding of SLOT.kind");

static bool has_set(kyanite_contents contents) {
  return contents == KYANITE_HOLDS_KEM_SEED || contents == KYANITE_HOLDS_DSA_SEED;
}

/* Whether the KDF or an unwrap could make such a key. */
static bool is_choice(const kyanite_slot_state *key) {
  return key->contents > KYANITE_HOLDS_NOTHING && key->contents <= KYANITE_HOLDS_XWING_SEED &&
         key->contents != KYANITE_HOLDS_ROOT &&
         key->set < (has_set(key->contents) ? SETS : 1) && !(key->rights & ~KYANITE_ALL_RIGHTS);
}

static uint32_t attributes_of(const kyanite_slot_state *key) {
  return key->rights | KYANITE_KEY_KIND(key->contents) | KYANITE_KEY_SET(key->set);
}

/* A call that is refused before it has a command still clears its output. */
static kyanite_status refuse(kyanite_device *device, kyanite_output out, const char *field,
                             kyanite_status status) {
  if (device->job) return KYANITE_ERR_BUSY;
  kyanite_clear(out);
  kyanite_clear_report(&device->last);
  return kyanite_blame(&device->last, field, status);
}

static kyanite_status refuse_length(kyanite_device *device, kyanite_output out, const char *field,
                                    size_t given, size_t needed) {
  if (refuse(device, out, field, KYANITE_ERR_LENGTH) == KYANITE_ERR_BUSY) return KYANITE_ERR_BUSY;
  return kyanite_wrong_length(&device->last, field, given, needed);
}

/* Splits a key of any length, a piece at a time. Each split clears the work buffer. */
static kyanite_status split_key(kyanite_device *device, kyanite_input key,
                                uint8_t shares[2][SHARE_ROOM]) {
  uint8_t piece[PIECE_BYTES], pair[2][PIECE_BYTES];
  kyanite_status status = KYANITE_OK;
  for (size_t at = 0; status == KYANITE_OK && at < key.length; at += PIECE_BYTES) {
    for (size_t i = 0; i < PIECE_BYTES; i++) piece[i] = at + i < key.length ? key.data[at + i] : 0;
    status = kyanite_split(device, (kyanite_input){piece, sizeof piece},
                           (kyanite_output){(uint8_t *)pair, sizeof pair});
    for (size_t s = 0; s < 2; s++) {
      for (size_t i = 0; i < PIECE_BYTES; i++) ((volatile uint8_t *)shares[s])[at + i] = pair[s][i];
    }
  }
  kyanite_clear((kyanite_output){piece, sizeof piece});
  kyanite_clear((kyanite_output){(uint8_t *)pair, sizeof pair});
  return status;
}

static kyanite_status run_on_shares(kyanite_device *device, kyanite_request *request,
                                    kyanite_input key) {
  const kyanite_output out = request->out[KYANITE_KMAC_SHARES_OUT].bytes;
  const size_t longest = kyanite_operation_of(request->operation)->arguments->layouts[0]->max_length;
  if (key.length > longest) return refuse_length(device, out, "key", key.length, longest);
  if (key.length && !key.data) return refuse(device, out, "key", KYANITE_ERR_MAP);
  if (device->job || !device->work) return refuse(device, out, NULL, KYANITE_ERR_NO_WORK);

  uint8_t shares[2][SHARE_ROOM];
  kyanite_status status = split_key(device, key, shares);
  if (status == KYANITE_OK) {
    volatile uint8_t *work = device->work;
    for (size_t i = 0; i < key.length; i++) work[i] = shares[0][i];
    for (size_t i = 0; i < key.length; i++) work[SHARE_ROOM + i] = shares[1][i];
    kyanite_reads(request, KYANITE_KMAC_SHARES_SHARE0, (kyanite_input){device->work, key.length});
    kyanite_reads(request, KYANITE_KMAC_SHARES_SHARE1,
                  (kyanite_input){device->work + SHARE_ROOM, key.length});
    status = kyanite_run(device, request);
  } else {
    kyanite_clear(out);
  }
  kyanite_clear((kyanite_output){device->work, sizeof shares});
  kyanite_clear((kyanite_output){(uint8_t *)shares, sizeof shares});
  return status;
}

kyanite_status kyanite_kmac(kyanite_device *device, kyanite_kmac_function function,
                            kyanite_source key, kyanite_input custom,
                            const kyanite_message *message, kyanite_output out) {
  /* Any two empty tags would compare equal. */
  if (out.length == 0) return refuse_length(device, out, "out", 0, 1);
  uint32_t operation = KYANITE_OPERATION_KMAC;
  if (key.place == KYANITE_PLACE_MEMORY && key.bytes.length != KYANITE_SECRET_BYTES) {
    operation = KYANITE_OPERATION_KMAC_SHARES;
  }
  if (key.place == KYANITE_PLACE_MEMORY && !kyanite_is_masked(device)) {
    operation = KYANITE_OPERATION_KMAC_ANY_KEY;
  }

  kyanite_request r;
  kyanite_begin(&r, operation, function);
  kyanite_reads(&r, KYANITE_KMAC_CUSTOM, custom);
  kyanite_reads_message(&r, message);
  kyanite_writes(&r, KYANITE_KMAC_OUT, out);
  if (operation == KYANITE_OPERATION_KMAC_SHARES) return run_on_shares(device, &r, key.bytes);
  r.in[KYANITE_KMAC_KEY] = key;
  return kyanite_run(device, &r);
}

kyanite_status kyanite_secret_store(kyanite_device *device, kyanite_source secret,
                                    kyanite_slot slot, kyanite_rights rights) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_SECRET_STORE, 0);
  r.in[KYANITE_SECRET_STORE_SEED] = secret;
  r.out[KYANITE_SECRET_STORE_SLOT] = kyanite_to_slot(slot, rights);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_root_store(kyanite_device *device, kyanite_slot slot) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_ROOT_STORE, 0);
  r.in[KYANITE_ROOT_STORE_SEED] = kyanite_from_sideload();
  r.out[KYANITE_ROOT_STORE_SLOT] = kyanite_to_slot(slot, 0);
  return kyanite_run(device, &r);
}

kyanite_status kyanite_reserve_sideload(kyanite_device *device) {
  if (!kyanite_has_operation(device, KYANITE_OPERATION_ROOT_STORE)) return KYANITE_ERR_UNSUPPORTED;
  if (device->job) return KYANITE_ERR_BUSY;
  kyanite_put(device, KYANITE_REG_SIDELOAD, KYANITE_SIDELOAD_ROOT_ONLY_MASK);
  const bool set = kyanite_get(device, KYANITE_REG_SIDELOAD) & KYANITE_SIDELOAD_ROOT_ONLY_MASK;
  return set ? KYANITE_OK : KYANITE_ERR_DEVICE;
}

kyanite_status kyanite_kdf(kyanite_device *device, kyanite_slot source,
                           const kyanite_message *context, kyanite_slot target,
                           kyanite_slot_state key) {
  if (!is_choice(&key)) return refuse(device, (kyanite_output){NULL, 0}, "key", KYANITE_ERR_ARGUMENT);
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_KDF, 0);
  r.in[KYANITE_KDF_SECRET] = kyanite_from_slot(source);
  kyanite_reads_message(&r, context);
  r.out[KYANITE_KDF_KEY] = kyanite_to_slot(target, attributes_of(&key));
  return kyanite_run(device, &r);
}

kyanite_status kyanite_wrap(kyanite_device *device, kyanite_slot wrapping_key, kyanite_slot slot,
                            kyanite_input bound, kyanite_output wrapped) {
  if (wrapped.length != KYANITE_WRAPPED_BYTES) {
    return refuse_length(device, wrapped, "wrapped", wrapped.length, KYANITE_WRAPPED_BYTES);
  }
  if (!wrapped.data) return refuse(device, wrapped, "wrapped", KYANITE_ERR_MAP);
  kyanite_slot_state key;
  kyanite_status status = kyanite_slot_query(device, slot, &key);
  if (status != KYANITE_OK) {
    return refuse(device, wrapped, status == KYANITE_ERR_ARGUMENT ? "slot" : NULL, status);
  }

  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_WRAP, 0);
  r.in[KYANITE_WRAP_WRAPPING_KEY] = kyanite_from_slot(wrapping_key);
  r.in[KYANITE_WRAP_KEY] = kyanite_from_slot(slot);
  kyanite_reads(&r, KYANITE_WRAP_MSG, bound);
  kyanite_writes(&r, KYANITE_WRAP_WRAPPED,
                 (kyanite_output){wrapped.data + HEADER_BYTES, wrapped.length - HEADER_BYTES});
  status = kyanite_run(device, &r);

  key.rights &= ~KYANITE_LOCKED;
  const uint32_t header = status == KYANITE_OK ? WRAPPED_VERSION | attributes_of(&key) << 16 : 0;
  for (size_t i = 0; i < HEADER_BYTES; i++) wrapped.data[i] = (uint8_t)(header >> 8 * i);
  return status;
}

kyanite_status kyanite_wrapped_state(kyanite_input wrapped, kyanite_slot_state *state) {
  state->contents = KYANITE_HOLDS_NOTHING;
  state->set = state->rights = 0;
  if (!wrapped.data || wrapped.length != KYANITE_WRAPPED_BYTES) return KYANITE_ERR_WRAPPED;
  const uint8_t *header = wrapped.data;
  const kyanite_slot_state key = {(kyanite_contents)(header[3] & 0xF), header[3] >> 4, header[2]};
  /* Each key has one header, so no changed bit can pass. */
  if (header[0] != WRAPPED_VERSION || header[1] || !is_choice(&key) ||
      (key.rights & KYANITE_LOCKED)) {
    return KYANITE_ERR_WRAPPED;
  }
  state->contents = key.contents;
  state->set = key.set;
  state->rights = key.rights;
  return KYANITE_OK;
}

kyanite_status kyanite_unwrap(kyanite_device *device, kyanite_slot wrapping_key,
                              kyanite_input wrapped, kyanite_input bound, kyanite_slot slot) {
  kyanite_slot_state key;
  if (kyanite_wrapped_state(wrapped, &key) != KYANITE_OK) {
    return refuse(device, (kyanite_output){NULL, 0}, "wrapped", KYANITE_ERR_WRAPPED);
  }
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_UNWRAP, 0);
  r.in[KYANITE_UNWRAP_WRAPPING_KEY] = kyanite_from_slot(wrapping_key);
  kyanite_reads(&r, KYANITE_UNWRAP_WRAPPED,
                (kyanite_input){wrapped.data + HEADER_BYTES, wrapped.length - HEADER_BYTES});
  kyanite_reads(&r, KYANITE_UNWRAP_MSG, bound);
  r.out[KYANITE_UNWRAP_KEY] = kyanite_to_slot(slot, attributes_of(&key));
  const kyanite_status status = kyanite_run(device, &r);
  return status == KYANITE_ERR_DIGEST ? kyanite_blame(&device->last, "wrapped", KYANITE_ERR_WRAPPED)
                                      : status;
}
