/* Holds the values of an object's attributes. */
#include "attributes.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

kyanite_input kp_get(const kp_attributes *attributes, CK_ULONG type) {
  const kp_rule *rule = kp_rule_of(attributes->class, type);
  if (!rule) return (kyanite_input){NULL, 0};
  const kyanite_output value = attributes->values[rule - kp_rules];
  return (kyanite_input){value.data, value.length};
}

bool kp_is(const kp_attributes *attributes, CK_ULONG type) {
  const kyanite_input value = kp_get(attributes, type);
  return value.length && value.data[0];
}

CK_ULONG kp_number(const kp_attributes *attributes, CK_ULONG type) {
  const kyanite_input value = kp_get(attributes, type);
  CK_ULONG number = CK_UNAVAILABLE_INFORMATION;
  if (value.length == sizeof number) memcpy(&number, value.data, sizeof number);
  return number;
}

bool kp_equal(kyanite_input one, kyanite_input other) {
  return one.length == other.length && CRYPTO_memcmp(one.data, other.data, one.length) == 0;
}

static void wipe(kyanite_output *value) {
  if (value->data) OPENSSL_cleanse(value->data, value->length);
  free(value->data);
  *value = (kyanite_output){NULL, 0};
}

CK_RV kp_set(kp_attributes *attributes, kp_manner manner, CK_ULONG type, kyanite_input value) {
  const kp_rule *rule = kp_rule_of(attributes->class, type);
  if (!rule) return CKR_OK;
  kyanite_output *held = &attributes->values[rule - kp_rules];
  if (held->data && manner != KP_REPLACE) {
    const bool agrees = manner == KP_SUGGEST || kp_equal(kp_get(attributes, type), value);
    return agrees ? CKR_OK : CKR_TEMPLATE_INCONSISTENT;
  }
  uint8_t *copy = malloc(value.length + 1); /* An empty value is set too. */
  if (!copy) return CKR_HOST_MEMORY;
  if (value.length) memcpy(copy, value.data, value.length);
  wipe(held);
  *held = (kyanite_output){copy, value.length};
  return CKR_OK;
}

CK_RV kp_set_flag(kp_attributes *attributes, kp_manner manner, CK_ULONG type, bool value) {
  return kp_set(attributes, manner, type, (kyanite_input){&(CK_BBOOL){value}, sizeof(CK_BBOOL)});
}

CK_RV kp_set_number(kp_attributes *attributes, kp_manner manner, CK_ULONG type, CK_ULONG value) {
  return kp_set(attributes, manner, type, (kyanite_input){(const uint8_t *)&value, sizeof value});
}

void kp_unset(kp_attributes *attributes, CK_ULONG type) {
  const kp_rule *rule = kp_rule_of(attributes->class, type);
  if (rule) wipe(&attributes->values[rule - kp_rules]);
}

void kp_clear(kp_attributes *attributes) {
  for (size_t i = 0; i < KP_RULES; i++) wipe(&attributes->values[i]);
}

CK_RV kp_copy(const kp_attributes *from, kp_attributes *to) {
  to->class = from->class;
  for (size_t i = 0; i < KP_RULES; i++) {
    const kyanite_input value = {from->values[i].data, from->values[i].length};
    if (value.data) KP_TRY(kp_set(to, KP_REPLACE, kp_rules[i].type, value));
  }
  return CKR_OK;
}
