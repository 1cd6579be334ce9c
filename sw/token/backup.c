/* Backups. The record has the hash of the receiver's identity, then for each object a ciphertext
 * and the object's own record. Only a private key has a ciphertext, whose shared secret gives the
 * key that wraps it. One for each key keeps every turn short, however large the token is. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

#include "kyanite_regs.h"
#include "state.h"

#define SET KYANITE_ML_KEM_1024
#define CIPHERTEXT_BYTES 1568u
#define SOURCE "the backup"

/* Without MAY_EXPORT, no secret that is sent to it reaches the host. */
static const kyanite_slot_state identity_key = {KYANITE_HOLDS_KEM_SEED, SET, KYANITE_MAY_USE};
/* MAY_WRAP only marks it as a token's, to be erased if this process dies. */
#define SECRET_RIGHTS (KYANITE_MAY_USE | KYANITE_MAY_WRAP)

static void begin_with_kem(kt_core *core) {
  kt_begin_turn(core);
  kt_survey_slots(core);
  if (core->status != KYANITE_OK || core->device.caps & KYANITE_CAPS_KEM_MASK) return;
  core->status = KYANITE_ERR_UNSUPPORTED;
  core->refusal = "backups travel under ML-KEM, which this core lacks";
}

static kyanite_slot derive_identity(kt_core *core, const kt_root *root) {
  return kt_derive(core, root, "token backup identity", KT_NOTHING, identity_key);
}

static kyanite_slot derive_wrapping_key(kt_core *core, kyanite_slot secret) {
  const kyanite_slot_state wrapping_key = {KYANITE_HOLDS_WRAPPING_KEY, 0, KYANITE_MAY_USE};
  const uint8_t purpose[] = "token backup key";
  const kyanite_message context = {KT_BYTES(purpose), NULL, NULL};
  const kyanite_slot slot = kt_take_slot(core);
  (void)KT_STEP(core, kyanite_kdf(&core->device, secret, &context, slot, wrapping_key));
  kt_drop_slot(core, secret);
  return slot;
}

static kt_status identity_of(kt_core *core, const kt_root *root, kyanite_output ek) {
  begin_with_kem(core);
  const kyanite_slot slot = derive_identity(core, root);
  (void)KT_STEP(core, kyanite_kem_public_key(&core->device, SET, slot, ek));
  return kt_end_turn(core);
}

kt_status kyanite_token_identity(kyanite_token *token, kyanite_output ek) {
  kt_root root;
  kt_enter(token);
  kt_status status = kt_read_root(token, false, &root);
  if (status == KT_OK) status = identity_of(&token->core, &root, ek);
  explicit_bzero(&root, sizeof root);
  return kt_leave(token, status);
}

static kt_status seal_key(kyanite_token *token, kyanite_input ek, kyanite_token_object *key,
                          kyanite_output c, uint8_t wrapped[KYANITE_WRAPPED_BYTES]) {
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  if (!(key->flags & KYANITE_TOKEN_MAY_BACKUP)) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT,
                   "the key %s was not born with the right to be backed up",
                   kt_hex_of(key->name.bytes).text);
  }
  kt_core *core = &token->core;
  begin_with_kem(core);
  const kyanite_slot master = kt_unlock_master(core, &token->login);
  const kyanite_slot slot = kt_unwrap_key(core, master, key);
  kt_drop_slot(core, master);
  const kyanite_slot secret = kt_take_slot(core);
  (void)KT_STEP(core, kyanite_kem_encaps_to(&core->device, SET, ek, kyanite_from_entropy(), c,
                                            kyanite_to_slot(secret, SECRET_RIGHTS)));
  kt_wrap_key(core, derive_wrapping_key(core, secret), slot, key, wrapped);
  return kt_end_key_turn(core, key);
}

static kt_status add_object(kyanite_token *token, kyanite_input ek, kyanite_token_object object,
                            kt_writer *writer) {
  uint8_t c[CIPHERTEXT_BYTES], wrapped[KYANITE_WRAPPED_BYTES];
  const bool is_private = object.kind == KYANITE_TOKEN_PRIVATE_KEY;
  if (is_private) KT_TRY(KT_ALONE(token, seal_key(token, ek, &object, KT_ROOM(c), wrapped)));
  kyanite_output bytes;
  KT_TRY(kt_encode_object(&object, &bytes));
  kt_put(writer, is_private ? KT_BYTES(c) : KT_NOTHING);
  kt_put(writer, kt_readable(bytes));
  kt_discard(&bytes);
  return KT_OK;
}

kt_status kyanite_token_back_up(kyanite_token *token, kyanite_input ek,
                                const kyanite_token_name *names, size_t count,
                                kyanite_output *bytes) {
  *bytes = (kyanite_output){NULL, 0};
  KT_TRY(KT_ALONE(token, kt_require_role(token, KYANITE_TOKEN_USER)));
  if (ek.length != KYANITE_TOKEN_IDENTITY_BYTES) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT,
                   "a device's identity is a public key of ML-KEM-1024");
  }
  uint8_t receiver[KT_DIGEST_BYTES];
  kt_digest(ek, receiver);
  kt_writer writer = kt_start_record(KT_BACKUP_RECORD);
  kt_put(&writer, KT_BYTES(receiver));
  kt_status status = KT_OK;
  for (size_t i = 0; status == KT_OK && i < count; i++) {
    kyanite_token_object *object;
    status = kyanite_token_load(token, &names[i], &object);
    if (status == KT_OK) status = add_object(token, ek, *object, &writer);
    free(object);
  }
  if (status == KT_OK) return kt_finish_record(&writer, bytes);
  kt_discard(&writer.bytes);
  return status;
}

/* Anyone can make a backup for this device, so the public key that it claims is checked. */
static kt_status unseal_key(kyanite_token *token, kyanite_input c, kyanite_token_object *key,
                            uint8_t wrapped[KYANITE_WRAPPED_BYTES]) {
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  uint8_t public_key[KT_MOST_PUBLIC_BYTES];
  kt_core *core = &token->core;
  begin_with_kem(core);
  const kyanite_slot identity = derive_identity(core, &token->login.root),
                     secret = kt_take_slot(core);
  (void)KT_STEP(core, kyanite_kem_decaps_to(&core->device, SET, kyanite_from_slot(identity), c,
                                            kyanite_to_slot(secret, SECRET_RIGHTS)));
  kt_drop_slot(core, identity);
  const kyanite_slot outer = derive_wrapping_key(core, secret),
                     slot = kt_unwrap_key(core, outer, key);
  kt_drop_slot(core, outer);
  kt_public_key_of(core, key, slot, (kyanite_output){public_key, key->value.length});
  kt_wrap_key(core, kt_unlock_master(core, &token->login), slot, key, wrapped);
  KT_TRY(kt_end_key_turn(core, key));
  if (memcmp(public_key, key->value.data, key->value.length) == 0) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "the key %s in " SOURCE " has another's public key",
                 kt_hex_of(key->name.bytes).text);
}

static kt_status restore_object(kyanite_token *token, kyanite_input c, kyanite_token_object object,
                                kyanite_token_name *names, size_t *count) {
  kyanite_token_object *present;
  const kt_status found = kyanite_token_load(token, &object.name, &present);
  free(present);
  const bool damaged = found == KYANITE_TOKEN_ERR_DAMAGED;
  if (!damaged && found != KYANITE_TOKEN_ERR_NO_OBJECT) return found;
  uint8_t wrapped[KYANITE_WRAPPED_BYTES];
  if (c.length) KT_TRY(KT_ALONE(token, unseal_key(token, c, &object, wrapped)));
  KT_TRY(kyanite_token_store(token, &object, damaged));
  names[(*count)++] = object.name;
  return KT_OK;
}

/* With no `names` it only checks each object's form, and counts them. */
static kt_status go_through(kyanite_token *token, kt_reader reader, kyanite_token_name *names,
                            size_t *count) {
  *count = 0;
  while (!reader.failed && reader.rest.length) {
    const kyanite_input c = kt_get(&reader);
    kyanite_token_object *object;
    KT_TRY(kt_decode_object(kt_get(&reader), "an object in " SOURCE, &object));
    const bool is_private = object->kind == KYANITE_TOKEN_PRIVATE_KEY;
    reader.failed =
        is_private ? c.length != CIPHERTEXT_BYTES || !(object->flags & KYANITE_TOKEN_MAY_BACKUP)
                   : c.length != 0;
    const kt_status status = names ? restore_object(token, c, *object, names, count) : KT_OK;
    *count += !names;
    free(object);
    KT_TRY(status);
  }
  return kt_close_record(&reader, true);
}

static kt_status require_receiver(kyanite_token *token, const uint8_t receiver[KT_DIGEST_BYTES]) {
  uint8_t ek[KYANITE_TOKEN_IDENTITY_BYTES], ours[KT_DIGEST_BYTES];
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  KT_TRY(identity_of(&token->core, &token->login.root, KT_ROOM(ek)));
  kt_digest(KT_BYTES(ek), ours);
  if (memcmp(ours, receiver, sizeof ours) == 0) return KT_OK;
  return kt_fail(KYANITE_TOKEN_ERR_ROOT,
                 SOURCE
                 " was made for the device with fingerprint %s%s, not for "
                 "this one",
                 kt_hex_of(receiver).text, kt_hex_of(receiver + KYANITE_TOKEN_NAME_BYTES).text);
}

kt_status kyanite_token_restore(kyanite_token *token, kyanite_input bytes,
                                kyanite_token_name **names, size_t *count) {
  *names = NULL;
  *count = 0;
  uint8_t receiver[KT_DIGEST_BYTES];
  size_t most;
  kt_reader reader;
  KT_TRY(kt_open_record(bytes, KT_BACKUP_RECORD, SOURCE, &reader));
  kt_get_exactly(&reader, KT_ROOM(receiver));
  KT_TRY(go_through(token, reader, NULL, &most));
  KT_TRY(KT_ALONE(token, require_receiver(token, receiver)));
  if (!(*names = calloc(most + 1, sizeof **names))) return kt_fail_memory();
  const kt_status status = go_through(token, reader, *names, count);
  if (status == KT_OK) return KT_OK;
  free(*names);
  *names = NULL;
  *count = 0;
  return status;
}
