/* Making and using private keys. A seed passes from slot to slot, and leaves only wrapped. */
#define _GNU_SOURCE
#include <string.h>

#include "kyanite_regs.h"
#include "kyanite_self_test.h"
#include "state.h"

static bool is_kem(const kyanite_token_object *key) { return key->scheme == KYANITE_TOKEN_ML_KEM; }

kt_status kt_end_key_turn(kt_core *core, const kyanite_token_object *key) {
  const bool offered =
      core->device.caps & (is_kem(key) ? KYANITE_CAPS_KEM_MASK : KYANITE_CAPS_DSA_MASK);
  const bool explained = core->refusal || !core->has_driver;
  const kt_status status = kt_end_turn(core);
  if (status == KYANITE_TOKEN_ERR_DAMAGED) {
    return kt_fail(status, "the key %s does not unwrap: it was changed, or is another token's",
                   kt_hex_of(key->name.bytes).text);
  }
  if (status == KT_OK || offered || explained) return status;
  return kt_fail(KYANITE_TOKEN_ERR_UNSUPPORTED, "%s has no %s", core->name,
                 is_kem(key) ? "ML-KEM" : "ML-DSA");
}

void kt_public_key_of(kt_core *core, const kyanite_token_object *key, kyanite_slot slot,
                      kyanite_output public_key) {
  kyanite_device *device = &core->device;
  (void)KT_STEP(core, is_kem(key) ? kyanite_kem_public_key(device, key->set, slot, public_key)
                                  : kyanite_dsa_public_key(device, key->set, slot, public_key));
}

static kyanite_status compute_binding(const kyanite_token_object *key,
                                      uint8_t binding[KT_DIGEST_BYTES]) {
  return kt_binding_of(key, binding) == KT_OK ? KYANITE_OK : KYANITE_ERR_ARGUMENT;
}

void kt_wrap_key(kt_core *core, kyanite_slot wrapping_key, kyanite_slot slot,
                 kyanite_token_object *key, uint8_t wrapped[KYANITE_WRAPPED_BYTES]) {
  uint8_t binding[KT_DIGEST_BYTES];
  (void)KT_STEP(core, compute_binding(key, binding));
  (void)KT_STEP(core, kyanite_wrap(&core->device, wrapping_key, slot, KT_BYTES(binding),
                                   (kyanite_output){wrapped, KYANITE_WRAPPED_BYTES}));
  key->wrapped = (kyanite_input){wrapped, KYANITE_WRAPPED_BYTES};
}

kyanite_slot kt_unwrap_key(kt_core *core, kyanite_slot wrapping_key,
                           const kyanite_token_object *key) {
  uint8_t binding[KT_DIGEST_BYTES];
  const kyanite_slot slot = kt_take_slot(core);
  (void)KT_STEP(core, compute_binding(key, binding));
  (void)KT_STEP(core,
                kyanite_unwrap(&core->device, wrapping_key, key->wrapped, KT_BYTES(binding), slot));
  return slot;
}

static void test_pair(kt_core *core, const kyanite_token_object *key, kyanite_slot slot) {
  uint8_t work[KYANITE_SELF_TEST_BYTES];
  kyanite_device *device = &core->device;
  const kyanite_source private_key = kyanite_from_slot(slot);
  (void)KT_STEP(core, is_kem(key)
                          ? kyanite_kem_test_new_key(device, key->set, key->value, private_key,
                                                     kyanite_from_entropy(), KT_ROOM(work))
                          : kyanite_dsa_test_new_key(device, key->set, key->value, private_key,
                                                     KT_ROOM(work)));
}

static kt_status make_key(kyanite_token *token, const kyanite_token_object *model,
                          kyanite_source seed, kyanite_token_object **made) {
  uint8_t public_key[KT_MOST_PUBLIC_BYTES] = {0}, wrapped[KYANITE_WRAPPED_BYTES] = {0};
  uint8_t tag[KT_DIGEST_BYTES];
  kyanite_token_object key = *model;
  key.kind = KYANITE_TOKEN_PRIVATE_KEY;
  key.flags &= KYANITE_TOKEN_MAY_BACKUP;
  if (seed.place == KYANITE_PLACE_MEMORY) key.flags |= KYANITE_TOKEN_IMPORTED;
  key.value = (kyanite_input){public_key, kt_public_length(key.scheme, key.set)};
  key.wrapped = KT_BYTES(wrapped);
  *made = NULL;
  if (!key.value.length) return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "there is no such algorithm");
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  KT_TRY(kt_random(KT_ROOM(key.name.bytes)));
  KT_TRY(kt_tag_of(&key, tag)); /* It refuses a key too large to store. */

  kt_core *core = &token->core;
  const kyanite_rights rights = kt_slot_state_of(&key).rights;
  kt_begin_turn(core);
  kt_survey_slots(core);
  const kyanite_slot master = kt_unlock_master(core, &token->login), slot = kt_take_slot(core);
  (void)KT_STEP(core, is_kem(&key) ? kyanite_kem_store(&core->device, key.set, seed, slot, rights)
                                   : kyanite_dsa_store(&core->device, key.set, seed, slot, rights));
  kt_public_key_of(core, &key, slot, (kyanite_output){public_key, key.value.length});
  if (core->status == KYANITE_OK) kt_report()->cycles = core->device.last.cycles;
  test_pair(core, &key, slot);
  kt_wrap_key(core, master, slot, &key, wrapped);
  KT_TRY(kt_end_key_turn(core, &key));
  return kt_clone_object(&key, made);
}

kt_status kyanite_token_generate(kyanite_token *token, const kyanite_token_object *model,
                                 kyanite_token_object **key) {
  return KT_ALONE(token, make_key(token, model, kyanite_from_entropy(), key));
}

kt_status kyanite_token_import(kyanite_token *token, const kyanite_token_object *model,
                               kyanite_input seed, kyanite_token_object **key) {
  return KT_ALONE(token, make_key(token, model, kyanite_from_memory(seed), key));
}

static kt_status rebind(kyanite_token *token, const kyanite_token_object *old,
                        kyanite_token_object *key, uint8_t wrapped[KYANITE_WRAPPED_BYTES]) {
  uint8_t tag[KT_DIGEST_BYTES];
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  KT_TRY(kt_tag_of(key, tag));
  kt_core *core = &token->core;
  kt_begin_turn(core);
  kt_survey_slots(core);
  const kyanite_slot master = kt_unlock_master(core, &token->login);
  kt_wrap_key(core, master, kt_unwrap_key(core, master, old), key, wrapped);
  return kt_end_key_turn(core, old);
}

kt_status kyanite_token_revise(kyanite_token *token, const kyanite_token_object *old,
                               const kyanite_token_object *model, bool copy,
                               kyanite_token_object **object) {
  uint8_t wrapped[KYANITE_WRAPPED_BYTES];
  kyanite_token_object revised = *old;
  revised.label = model->label;
  revised.id = model->id;
  revised.attributes = model->attributes;
  *object = NULL;
  if (copy) KT_TRY(kt_random(KT_ROOM(revised.name.bytes)));
  if (old->kind == KYANITE_TOKEN_PRIVATE_KEY) {
    KT_TRY(KT_ALONE(token, rebind(token, old, &revised, wrapped)));
  }
  return kt_clone_object(&revised, object);
}

/* Begins a turn with the key in a slot, unless it fails. */
static kt_status begin_using(kyanite_token *token, const kyanite_token_object *key,
                             kyanite_token_scheme scheme, kyanite_slot *slot) {
  if (key->kind != KYANITE_TOKEN_PRIVATE_KEY || key->scheme != scheme) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "this needs a private key of %s",
                   scheme == KYANITE_TOKEN_ML_KEM ? "ML-KEM" : "ML-DSA");
  }
  uint8_t tag[KT_DIGEST_BYTES];
  KT_TRY(kt_require_role(token, KYANITE_TOKEN_USER));
  KT_TRY(kt_tag_of(key, tag));
  kt_core *core = &token->core;
  kt_begin_turn(core);
  if (kt_find_cached(core, tag, slot)) return KT_OK;
  kt_survey_slots(core);
  const kyanite_slot master = kt_unlock_master(core, &token->login);
  *slot = kt_unwrap_key(core, master, key);
  kt_drop_slot(core, master);
  kt_keep_slot(core, tag, *slot);
  return core->status == KYANITE_OK ? KT_OK : kt_end_key_turn(core, key);
}

static kt_status end_using(kyanite_token *token, const kyanite_token_object *key,
                           kyanite_status status) {
  token->core.status = status;
  kt_report()->cycles = token->core.device.last.cycles;
  return kt_end_key_turn(&token->core, key);
}

static kt_status clear_on_failure(kt_status status, kyanite_output output) {
  if (status != KT_OK && output.data) explicit_bzero(output.data, output.length);
  return status;
}

kt_status kyanite_token_sign(kyanite_token *token, const kyanite_token_object *key,
                             bool deterministic, kyanite_format format, kyanite_input ctx,
                             const kyanite_message *message, kyanite_output sig) {
  const uint8_t zeros[KYANITE_SEED_BYTES] = {0};
  const kyanite_source rnd =
      deterministic ? kyanite_from_memory(KT_BYTES(zeros)) : kyanite_from_entropy();
  kyanite_slot slot = 0;
  kt_enter(token);
  kt_status status = begin_using(token, key, KYANITE_TOKEN_ML_DSA, &slot);
  if (status == KT_OK) {
    status = end_using(token, key,
                       kyanite_dsa_sign_with(&token->core.device, key->set, kyanite_from_slot(slot),
                                             rnd, format, ctx, message, sig));
  }
  return kt_leave(token, clear_on_failure(status, sig));
}

kt_status kyanite_token_decapsulate(kyanite_token *token, const kyanite_token_object *key,
                                    kyanite_input c, kyanite_output k) {
  kyanite_slot slot = 0;
  kt_enter(token);
  kt_status status = begin_using(token, key, KYANITE_TOKEN_ML_KEM, &slot);
  if (status == KT_OK) {
    status = end_using(token, key,
                       kyanite_kem_decaps_to(&token->core.device, key->set, kyanite_from_slot(slot),
                                             c, kyanite_to_memory(k)));
  }
  return kt_leave(token, clear_on_failure(status, k));
}
