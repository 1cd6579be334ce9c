/* Objects and references as records. One in memory is a single allocation: itself, then its record.
 */
#include <stdlib.h>
#include <string.h>

#include "state.h"

#define KEY_FLAGS (KYANITE_TOKEN_MAY_BACKUP | KYANITE_TOKEN_IMPORTED)

kt_hex kt_hex_of(const uint8_t bytes[KYANITE_TOKEN_NAME_BYTES]) {
  kt_hex hex = {""};
  for (size_t i = 0; i < 2 * KYANITE_TOKEN_NAME_BYTES; i++) {
    hex.text[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
  }
  return hex;
}

size_t kt_public_length(kyanite_token_scheme scheme, uint32_t set) {
  const kyanite_kem_sizes *kem = kyanite_kem_sizes_of((kyanite_kem)set);
  const kyanite_dsa_sizes *dsa = kyanite_dsa_sizes_of((kyanite_dsa)set);
  if (scheme == KYANITE_TOKEN_ML_KEM && kem) return kem->ek;
  return scheme == KYANITE_TOKEN_ML_DSA && dsa ? dsa->pk : 0;
}

kyanite_slot_state kt_slot_state_of(const kyanite_token_object *key) {
  const bool kem = key->scheme == KYANITE_TOKEN_ML_KEM;
  /* MAY_EXPORT lets out a decapsulation's shared secret, and never the key. */
  const kyanite_rights rights = KYANITE_MAY_USE | KYANITE_MAY_WRAP |
                                (kem ? KYANITE_MAY_EXPORT : 0) |
                                (key->flags & KYANITE_TOKEN_MAY_BACKUP ? KYANITE_MAY_BACKUP : 0);
  return (kyanite_slot_state){kem ? KYANITE_HOLDS_KEM_SEED : KYANITE_HOLDS_DSA_SEED, key->set,
                              rights};
}

static bool has_public_key(const kyanite_token_object *key) {
  return key->value.length && key->value.length == kt_public_length(key->scheme, key->set);
}

static bool has_wrapped_key(const kyanite_token_object *key) {
  const kyanite_slot_state meant = kt_slot_state_of(key);
  kyanite_slot_state state;
  return kyanite_wrapped_state(key->wrapped, &state) == KYANITE_OK && !(key->flags & ~KEY_FLAGS) &&
         state.contents == meant.contents && state.set == meant.set && state.rights == meant.rights;
}

static bool is_valid(const kyanite_token_object *object) {
  const bool plain = !object->wrapped.length && !object->flags;
  switch (object->kind) {
    case KYANITE_TOKEN_PRIVATE_KEY: return has_public_key(object) && has_wrapped_key(object);
    case KYANITE_TOKEN_PUBLIC_KEY: return has_public_key(object) && plain;
    case KYANITE_TOKEN_CERTIFICATE:
    case KYANITE_TOKEN_DATA: return !object->scheme && !object->set && plain;
    default: return false;
  }
}

kt_status kt_encode_object(const kyanite_token_object *object, kyanite_output *bytes) {
  const uint32_t numbers[] = {object->kind, object->scheme, object->set, object->flags};
  const kyanite_input fields[] = {object->label, object->id, object->value, object->attributes,
                                  object->wrapped};
  kt_writer writer = kt_start_record(KT_OBJECT_RECORD);
  kt_put(&writer, KT_BYTES(object->name.bytes));
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) kt_put_number(&writer, numbers[i]);
  bool fits = true;
  for (size_t i = 0; fits && i < sizeof fields / sizeof *fields; i++) {
    fits = fields[i].length <= KYANITE_TOKEN_MAX_OBJECT_BYTES;
    if (fits) kt_put(&writer, fields[i]);
  }
  KT_TRY(kt_finish_record(&writer, bytes));
  if (fits && bytes->length <= KYANITE_TOKEN_MAX_OBJECT_BYTES) return KT_OK;
  kt_discard(bytes);
  return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "an object has at most %d bytes",
                 KYANITE_TOKEN_MAX_OBJECT_BYTES);
}

/* Gives `head` zeroed bytes, followed by a copy of the record and a zero. */
static void *allocate_with(size_t head, kyanite_input *record) {
  uint8_t *block = calloc(1, head + record->length + 1);
  if (block && record->length) record->data = memcpy(block + head, record->data, record->length);
  return block;
}

static kt_status parse_object(kyanite_input bytes, const char *source,
                              kyanite_token_object *object) {
  kt_reader reader;
  KT_TRY(kt_open_record(bytes, KT_OBJECT_RECORD, source, &reader));
  kt_get_exactly(&reader, KT_ROOM(object->name.bytes));
  object->kind = (kyanite_token_kind)kt_get_number(&reader);
  object->scheme = (kyanite_token_scheme)kt_get_number(&reader);
  object->set = kt_get_number(&reader);
  object->flags = kt_get_number(&reader);
  object->label = kt_get(&reader);
  object->id = kt_get(&reader);
  object->value = kt_get(&reader);
  object->attributes = kt_get(&reader);
  object->wrapped = kt_get(&reader);
  return kt_close_record(&reader, is_valid(object));
}

kt_status kt_decode_object(kyanite_input bytes, const char *source, kyanite_token_object **object) {
  kyanite_token_object *made = allocate_with(sizeof *made, &bytes);
  const kt_status status = made ? parse_object(bytes, source, made) : kt_fail_memory();
  if (status != KT_OK) free(made);
  *object = status == KT_OK ? made : NULL;
  return status;
}

kt_status kt_clone_object(const kyanite_token_object *model, kyanite_token_object **object) {
  *object = NULL;
  if (!is_valid(model)) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT,
                   "the object's kind, algorithm and value do not agree");
  }
  kyanite_output bytes;
  KT_TRY(kt_encode_object(model, &bytes));
  const kt_status status = kt_decode_object(kt_readable(bytes), "the object", object);
  kt_discard(&bytes);
  return status;
}

kt_status kt_tag_of(const kyanite_token_object *object, uint8_t tag[KT_DIGEST_BYTES]) {
  kyanite_output bytes;
  KT_TRY(kt_encode_object(object, &bytes));
  memcpy(tag, bytes.data + bytes.length - KT_DIGEST_BYTES, KT_DIGEST_BYTES);
  kt_discard(&bytes);
  return KT_OK;
}

kt_status kt_binding_of(const kyanite_token_object *key, uint8_t binding[KT_DIGEST_BYTES]) {
  kyanite_token_object bare = *key;
  bare.wrapped = KT_NOTHING;
  return kt_tag_of(&bare, binding);
}

kt_status kyanite_token_create(const kyanite_token_object *model, kyanite_token_object **object) {
  kyanite_token_object made = *model;
  made.wrapped = KT_NOTHING;
  *object = NULL;
  KT_TRY(kt_random(KT_ROOM(made.name.bytes)));
  return kt_clone_object(&made, object);
}

kt_status kyanite_token_write_reference(kyanite_token *token, const kyanite_token_object *key,
                                        kyanite_output *bytes) {
  *bytes = (kyanite_output){NULL, 0};
  KT_TRY(kt_require_folder(token));
  if (key->kind != KYANITE_TOKEN_PRIVATE_KEY) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "only a private key has a reference file");
  }
  kt_writer writer = kt_start_record(KT_REFERENCE_RECORD);
  kt_put(&writer, KT_BYTES(key->name.bytes));
  kt_put_number(&writer, key->scheme);
  kt_put_number(&writer, key->set);
  kt_put(&writer, key->label);
  kt_put(&writer, key->value);
  kt_put(&writer, (kyanite_input){(const uint8_t *)token->folder, strlen(token->folder) + 1});
  return kt_finish_record(&writer, bytes);
}

static kt_status parse_reference(kyanite_input bytes, kyanite_token_reference *reference) {
  kyanite_token_object *key = &reference->key;
  kt_reader reader;
  KT_TRY(kt_open_record(bytes, KT_REFERENCE_RECORD, "the key's file", &reader));
  kt_get_exactly(&reader, KT_ROOM(key->name.bytes));
  key->kind = KYANITE_TOKEN_PRIVATE_KEY;
  key->scheme = (kyanite_token_scheme)kt_get_number(&reader);
  key->set = kt_get_number(&reader);
  key->label = kt_get(&reader);
  key->value = kt_get(&reader);
  const kyanite_input folder = kt_get(&reader);
  reference->folder = (const char *)folder.data;
  const bool is_path = folder.length && folder.data[0] == '/' &&
                       memchr(folder.data, 0, folder.length) == folder.data + folder.length - 1;
  return kt_close_record(&reader, is_path && has_public_key(key));
}

kt_status kyanite_token_read_reference(kyanite_input bytes, kyanite_token_reference **reference) {
  kyanite_token_reference *made = allocate_with(sizeof *made, &bytes);
  const kt_status status = made ? parse_reference(bytes, made) : kt_fail_memory();
  if (status != KT_OK) free(made);
  *reference = status == KT_OK ? made : NULL;
  return status;
}

kt_status kyanite_token_resolve(kyanite_token *token, const kyanite_token_reference *reference,
                                kyanite_token_object **key) {
  const kyanite_token_object *meant = &reference->key;
  const kt_status status = kyanite_token_load(token, &meant->name, key);
  if (status == KYANITE_TOKEN_ERR_NO_OBJECT) {
    return kt_fail(status, "the token in %s lacks this key: it was deleted, or is another token's",
                   token->folder);
  }
  if (status != KT_OK) return status;
  if ((*key)->kind == meant->kind && kt_equal((*key)->value, meant->value)) return KT_OK;
  free(*key);
  *key = NULL;
  return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s/objects/%s is not the key that the reference names",
                 token->folder, kt_hex_of(meant->name.bytes).text);
}
