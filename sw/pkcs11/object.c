/* Turns attributes into a token's record, and back. */
#include "object.h"

#include <stdio.h>
#include <stdlib.h>

#include "algorithms.h"

static const kyanite_token_kind kinds[] = {
    [CKO_DATA] = KYANITE_TOKEN_DATA,
    [CKO_CERTIFICATE] = KYANITE_TOKEN_CERTIFICATE,
    [CKO_PUBLIC_KEY] = KYANITE_TOKEN_PUBLIC_KEY,
    [CKO_PRIVATE_KEY] = KYANITE_TOKEN_PRIVATE_KEY,
    [CKO_SECRET_KEY] = KYANITE_TOKEN_DATA,
};

/* What a record needs beside its fields, with room to spare. */
#define RECORD_OVERHEAD_BYTES 4096u

CK_RV kp_new_object(kp_object **object) {
  *object = calloc(1, sizeof **object);
  return *object && kp_share(*object) ? CKR_OK : CKR_HOST_MEMORY;
}

kp_object *kp_share(kp_object *object) {
  object->references++;
  return object;
}

void kp_release(kp_object **object) {
  if (*object && --(*object)->references == 0) {
    kp_clear(&(*object)->attributes);
    kyanite_token_free((*object)->record);
    free(*object);
  }
  *object = NULL;
}

static bool has_public_value(CK_ULONG class) {
  return class != CKO_PRIVATE_KEY && class != CKO_SECRET_KEY;
}

static CK_RV describe_private_key(kp_attributes *key, const kyanite_token_object *record) {
  const bool local = !(record->flags & KYANITE_TOKEN_IMPORTED);
  const bool may_leave = record->flags & KYANITE_TOKEN_MAY_BACKUP;
  KP_TRY(kp_set_flag(key, KP_REPLACE, CKA_LOCAL, local));
  KP_TRY(kp_set_flag(key, KP_SUGGEST, CKA_ALWAYS_SENSITIVE, local));
  KP_TRY(kp_set_flag(key, KP_REPLACE, CKA_EXTRACTABLE, may_leave));
  KP_TRY(kp_set_flag(key, KP_REPLACE, CKA_NEVER_EXTRACTABLE, local && !may_leave));
  return kp_set_number(key, KP_REPLACE, CKA_KEY_GEN_MECHANISM,
                       local ? kp_scheme_of(record)->generator : CK_UNAVAILABLE_INFORMATION);
}

static CK_RV describe(kp_object *object) {
  const kyanite_token_object *record = object->record;
  const kp_scheme *scheme = kp_scheme_of(record);
  kp_attributes *attributes = &object->attributes;
  char name[2 * KYANITE_TOKEN_NAME_BYTES + 1];
  for (size_t i = 0; i < KYANITE_TOKEN_NAME_BYTES; i++) {
    sprintf(name + 2 * i, "%02x", record->name.bytes[i]);
  }
  const kyanite_input unique = {(const uint8_t *)name, sizeof name - 1};
  KP_TRY(kp_set(attributes, KP_REPLACE, CKA_UNIQUE_ID, unique));
  KP_TRY(kp_set_number(attributes, KP_SUGGEST, CKA_CLASS, attributes->class));
  KP_TRY(kp_set(attributes, KP_SUGGEST, CKA_LABEL, record->label));
  KP_TRY(kp_set(attributes, KP_SUGGEST, CKA_ID, record->id));
  if (has_public_value(attributes->class)) {
    KP_TRY(kp_set(attributes, KP_SUGGEST, CKA_VALUE, record->value));
  }
  if (attributes->class == CKO_CERTIFICATE) return kp_describe_certificate(attributes);
  if (!scheme) return CKR_OK;
  KP_TRY(kp_set_number(attributes, KP_SUGGEST, CKA_KEY_TYPE, scheme->key_type));
  KP_TRY(kp_set_number(attributes, KP_SUGGEST, CKA_PARAMETER_SET, KP_FIRST_SET + record->set));
  KP_TRY(kp_describe_public_key(attributes, record));
  return attributes->class == CKO_PRIVATE_KEY ? describe_private_key(attributes, record) : CKR_OK;
}

CK_RV kp_load_object(const kyanite_token_name *name, kp_object **object) {
  KP_OBJECT(loaded);
  KP_TRY(kp_new_object(&loaded));
  KP_TRY(kp_result(kyanite_token_load(kp_module.token, name, &loaded->record)));
  kp_attributes *attributes = &loaded->attributes;
  while (kinds[attributes->class] != loaded->record->kind) attributes->class++;
  KP_TRY(kp_unpack(loaded->record->attributes, attributes));
  KP_TRY(kp_set_flag(attributes, KP_REPLACE, CKA_TOKEN, true));
  KP_TRY(describe(loaded));
  KP_TRY(kp_fill_defaults(attributes));
  *object = kp_share(loaded);
  return CKR_OK;
}

static void free_bytes(kyanite_output *bytes) { free(bytes->data); }

/* The record that the attributes call for. It points into them, and into `packed`. */
static CK_RV draw_model(kp_attributes *attributes, kyanite_output *packed,
                        kyanite_token_object *model) {
  const kp_scheme *scheme = kp_scheme_of_type(kp_number(attributes, CKA_KEY_TYPE));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_TOKEN, false));
  KP_TRY(kp_fill_defaults(attributes));
  KP_TRY(kp_pack(attributes, packed));
  *model = (kyanite_token_object){.kind = kinds[attributes->class],
                                  .label = kp_get(attributes, CKA_LABEL),
                                  .id = kp_get(attributes, CKA_ID),
                                  .attributes = {packed->data, packed->length}};
  if (has_public_value(attributes->class)) model->value = kp_get(attributes, CKA_VALUE);
  if (scheme) {
    model->scheme = scheme->scheme;
    model->set = (uint32_t)kp_number(attributes, CKA_PARAMETER_SET) - KP_FIRST_SET;
  }
  if (scheme && kp_is(attributes, CKA_EXTRACTABLE)) model->flags = KYANITE_TOKEN_MAY_BACKUP;
  const size_t size = model->label.length + model->id.length + model->value.length + packed->length;
  return size > KYANITE_TOKEN_MAX_OBJECT_BYTES - RECORD_OVERHEAD_BYTES ? CKR_DEVICE_MEMORY : CKR_OK;
}

CK_RV kp_finish_new(kp_object *object) {
  KP_UNTIL_RETURN(free_bytes) kyanite_output packed = {NULL, 0};
  kp_attributes *attributes = &object->attributes;
  kyanite_token_object model;
  KP_TRY(draw_model(attributes, &packed, &model));
  const kyanite_input seed = kp_get(attributes, CKA_SEED);
  if (attributes->class != CKO_PRIVATE_KEY) {
    KP_TRY(kp_result(kyanite_token_create(&model, &object->record)));
  } else if (seed.data) {
    KP_TRY(kp_result(kyanite_token_import(kp_module.token, &model, seed, &object->record)));
    kp_unset(attributes, CKA_SEED);
    kp_unset(attributes, CKA_VALUE);
  } else {
    KP_TRY(kp_result(kyanite_token_generate(kp_module.token, &model, &object->record)));
  }
  return describe(object);
}

CK_RV kp_finish_revised(kp_object *object, const kp_object *old, bool copy) {
  KP_UNTIL_RETURN(free_bytes) kyanite_output packed = {NULL, 0};
  kyanite_token_object model, before = *old->record;
  KP_TRY(draw_model(&object->attributes, &packed, &model));
  if (object->attributes.class == CKO_DATA) before.value = model.value;
  KP_TRY(kp_result(kyanite_token_revise(kp_module.token, &before, &model, copy, &object->record)));
  return describe(object);
}
