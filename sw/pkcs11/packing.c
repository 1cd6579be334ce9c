/* Attributes as they are stored: a byte for the version, then each one's type, length and value.
 * Every number has 8 bytes, low byte first, so that a backup suits a host of any word size. */
#include <stdlib.h>
#include <string.h>

#include "attributes.h"

#define VERSION 1
#define NUMBER_BYTES 8u

static bool holds_numbers(const kp_rule *rule) {
  return rule->form == KP_NUMBER || rule->form == KP_NUMBERS;
}

static uint8_t *put_number(uint8_t *at, CK_ULONG number) {
  const uint64_t wide = number == CK_UNAVAILABLE_INFORMATION ? UINT64_MAX : number;
  for (unsigned i = 0; i < NUMBER_BYTES; i++) *at++ = (uint8_t)(wide >> 8 * i);
  return at;
}

static CK_ULONG number_at(const uint8_t *at) {
  uint64_t wide = 0;
  for (unsigned i = 0; i < NUMBER_BYTES; i++) wide |= (uint64_t)at[i] << 8 * i;
  return (CK_ULONG)wide;
}

static bool is_packed(const kp_attributes *attributes, size_t row) {
  return attributes->values[row].data && !(kp_rules[row].traits & KP_IN_RECORD);
}

static size_t packed_length(const kp_attributes *attributes, size_t row) {
  const size_t length = attributes->values[row].length;
  return holds_numbers(&kp_rules[row]) ? length / sizeof(CK_ULONG) * NUMBER_BYTES : length;
}

CK_RV kp_pack(const kp_attributes *attributes, kyanite_output *bytes) {
  size_t length = 1;
  for (size_t row = 0; row < KP_RULES; row++) {
    if (is_packed(attributes, row)) length += 2 * NUMBER_BYTES + packed_length(attributes, row);
  }
  uint8_t *at = malloc(length);
  if (!at) return CKR_HOST_MEMORY;
  *bytes = (kyanite_output){at, length};
  *at++ = VERSION;
  for (size_t row = 0; row < KP_RULES; row++) {
    if (!is_packed(attributes, row)) continue;
    const kyanite_output value = attributes->values[row];
    at = put_number(put_number(at, kp_rules[row].type), packed_length(attributes, row));
    if (holds_numbers(&kp_rules[row])) {
      const CK_ULONG *numbers = (const CK_ULONG *)value.data;
      for (size_t i = 0; i < value.length / sizeof *numbers; i++) at = put_number(at, numbers[i]);
    } else {
      at = (uint8_t *)memcpy(at, value.data, value.length) + value.length;
    }
  }
  return CKR_OK;
}

static CK_RV unpack_numbers(kp_attributes *attributes, CK_ULONG type, kyanite_input value) {
  const size_t count = value.length / NUMBER_BYTES;
  CK_ULONG *numbers = calloc(count + 1, sizeof *numbers);
  if (!numbers) return CKR_HOST_MEMORY;
  for (size_t i = 0; i < count; i++) numbers[i] = number_at(value.data + i * NUMBER_BYTES);
  const kyanite_input native = {(const uint8_t *)numbers, count * sizeof *numbers};
  const CK_RV result = kp_set(attributes, KP_REPLACE, type, native);
  free(numbers);
  return result;
}

static CK_RV damaged(void) {
  return kp_explain(CKR_DEVICE_ERROR, "an object's attributes are damaged, or of a later format");
}

CK_RV kp_unpack(kyanite_input bytes, kp_attributes *attributes) {
  if (!bytes.length) return CKR_OK; /* `kyanite token` made it. */
  const uint8_t *at = bytes.data, *end = at + bytes.length;
  if (*at++ != VERSION) return damaged();
  while (at < end) {
    if ((size_t)(end - at) < 2 * NUMBER_BYTES) return damaged();
    const kp_rule *rule = kp_rule_of(attributes->class, number_at(at));
    const kyanite_input value = {at + 2 * NUMBER_BYTES, number_at(at + NUMBER_BYTES)};
    if (!rule || rule->traits & KP_IN_RECORD || value.length > (size_t)(end - value.data)) {
      return damaged();
    }
    KP_TRY(holds_numbers(rule) ? unpack_numbers(attributes, rule->type, value)
                               : kp_set(attributes, KP_REPLACE, rule->type, value));
    if (!kp_has_form(kp_get(attributes, rule->type), rule->form)) return damaged();
    at = value.data + value.length;
  }
  return CKR_OK;
}
