/* Which attributes each class of object has, and what a template may do with them. */
#include <string.h>

#include "algorithms.h"
#include "attributes.h"

enum {
  DATA = 1 << CKO_DATA,
  CERTIFICATE = 1 << CKO_CERTIFICATE,
  PUBLIC = 1 << CKO_PUBLIC_KEY,
  PRIVATE = 1 << CKO_PRIVATE_KEY,
  SECRET = 1 << CKO_SECRET_KEY,
  KEY = PUBLIC | PRIVATE | SECRET,
  ANY = DATA | CERTIFICATE | KEY,
};

const kp_rule kp_rules[] = {
    {CKA_CLASS, ANY, KP_NUMBER, KP_IN_RECORD},
    {CKA_TOKEN, ANY, KP_FLAG, KP_IN_COPY | KP_IN_RECORD},
    {CKA_PRIVATE, ANY, KP_FLAG, KP_IN_COPY | KP_STAYS_ON},
    {CKA_MODIFIABLE, ANY, KP_FLAG, KP_IN_COPY | KP_STAYS_OFF | KP_ON},
    {CKA_COPYABLE, ANY, KP_FLAG, KP_CHANGES | KP_STAYS_OFF | KP_ON},
    {CKA_DESTROYABLE, ANY, KP_FLAG, KP_CHANGES | KP_STAYS_OFF | KP_ON},
    {CKA_LABEL, ANY, KP_BYTES, KP_CHANGES | KP_IN_RECORD},
    {CKA_UNIQUE_ID, ANY, KP_BYTES, KP_COMPUTED | KP_IN_RECORD},
    {CKA_VALUE, ANY & ~DATA, KP_BYTES, KP_IN_RECORD},

    {CKA_VALUE, DATA, KP_BYTES, KP_CHANGES | KP_IN_RECORD},
    {CKA_APPLICATION, DATA, KP_BYTES, KP_CHANGES},
    {CKA_OBJECT_ID, DATA, KP_BYTES, KP_CHANGES},

    {CKA_CERTIFICATE_TYPE, CERTIFICATE, KP_NUMBER, 0},
    {CKA_CERTIFICATE_CATEGORY, CERTIFICATE, KP_NUMBER, 0},
    {CKA_SUBJECT, CERTIFICATE, KP_BYTES, 0},
    {CKA_ISSUER, CERTIFICATE, KP_BYTES, KP_CHANGES},
    {CKA_SERIAL_NUMBER, CERTIFICATE, KP_BYTES, KP_CHANGES},
    {CKA_URL, CERTIFICATE, KP_BYTES, 0},
    {CKA_HASH_OF_SUBJECT_PUBLIC_KEY, CERTIFICATE, KP_BYTES, 0},
    {CKA_HASH_OF_ISSUER_PUBLIC_KEY, CERTIFICATE, KP_BYTES, 0},
    {CKA_NAME_HASH_ALGORITHM, CERTIFICATE, KP_NUMBER, 0},
    {CKA_JAVA_MIDP_SECURITY_DOMAIN, CERTIFICATE, KP_NUMBER, 0},
    {CKA_PUBLIC_KEY_INFO, CERTIFICATE, KP_BYTES, 0},

    {CKA_ID, CERTIFICATE | KEY, KP_BYTES, KP_CHANGES | KP_IN_RECORD},
    {CKA_START_DATE, CERTIFICATE | KEY, KP_DATE, KP_CHANGES},
    {CKA_END_DATE, CERTIFICATE | KEY, KP_DATE, KP_CHANGES},
    {CKA_TRUSTED, CERTIFICATE | PUBLIC | SECRET, KP_FLAG, KP_CHANGES},

    {CKA_KEY_TYPE, KEY, KP_NUMBER, KP_IN_RECORD},
    {CKA_LOCAL, KEY, KP_FLAG, KP_COMPUTED},
    {CKA_KEY_GEN_MECHANISM, KEY, KP_NUMBER, KP_COMPUTED},
    {CKA_ALLOWED_MECHANISMS, KEY, KP_NUMBERS, 0},
    {CKA_DERIVE, KEY, KP_FLAG, KP_CHANGES},
    {CKA_SUBJECT, PUBLIC | PRIVATE, KP_BYTES, KP_CHANGES},
    {CKA_PARAMETER_SET, PUBLIC | PRIVATE, KP_NUMBER, KP_IN_RECORD},
    {CKA_PUBLIC_KEY_INFO, PUBLIC | PRIVATE, KP_BYTES, KP_IN_RECORD},

    {CKA_ENCAPSULATE, PUBLIC, KP_FLAG, KP_CHANGES},
    {CKA_VERIFY_RECOVER, PUBLIC, KP_FLAG, KP_CHANGES},
    {CKA_VERIFY, PUBLIC | SECRET, KP_FLAG, KP_CHANGES},
    {CKA_ENCRYPT, PUBLIC | SECRET, KP_FLAG, KP_CHANGES},
    {CKA_WRAP, PUBLIC | SECRET, KP_FLAG, KP_CHANGES},

    {CKA_SEED, PRIVATE, KP_BYTES, KP_IN_RECORD},
    {CKA_DECAPSULATE, PRIVATE, KP_FLAG, KP_CHANGES},
    {CKA_SIGN_RECOVER, PRIVATE, KP_FLAG, KP_CHANGES},
    {CKA_ALWAYS_AUTHENTICATE, PRIVATE, KP_FLAG, 0},
    {CKA_SIGN, PRIVATE | SECRET, KP_FLAG, KP_CHANGES},
    {CKA_DECRYPT, PRIVATE | SECRET, KP_FLAG, KP_CHANGES},
    {CKA_UNWRAP, PRIVATE | SECRET, KP_FLAG, KP_CHANGES},
    {CKA_SENSITIVE, PRIVATE | SECRET, KP_FLAG, KP_CHANGES | KP_STAYS_ON},
    {CKA_WRAP_WITH_TRUSTED, PRIVATE | SECRET, KP_FLAG, KP_CHANGES | KP_STAYS_ON},
    {CKA_ALWAYS_SENSITIVE, PRIVATE | SECRET, KP_FLAG, KP_COMPUTED},
    {CKA_NEVER_EXTRACTABLE, PRIVATE | SECRET, KP_FLAG, KP_COMPUTED},
    /* A private key's is its right to be backed up, which the core fixes at its birth. */
    {CKA_EXTRACTABLE, PRIVATE, KP_FLAG, KP_IN_RECORD},

    {CKA_EXTRACTABLE, SECRET, KP_FLAG, KP_CHANGES | KP_STAYS_OFF | KP_ON},
    {CKA_VALUE_LEN, SECRET, KP_NUMBER, 0},
};

_Static_assert(KP_COUNT(kp_rules) == KP_RULES, "KP_RULES counts the rows");

static bool applies(const kp_rule *rule, CK_ULONG class) {
  return class <= CKO_SECRET_KEY && rule->classes >> class & 1;
}

const kp_rule *kp_rule_of(CK_ULONG class, CK_ULONG type) {
  for (const kp_rule *rule = kp_rules; rule < kp_rules + KP_RULES; rule++) {
    if (rule->type == type && applies(rule, class)) return rule;
  }
  return NULL;
}

bool kp_is_sensitive(const kp_attributes *attributes, CK_ULONG type) {
  if (attributes->class == CKO_PRIVATE_KEY) return type == CKA_VALUE || type == CKA_SEED;
  return attributes->class == CKO_SECRET_KEY && type == CKA_VALUE &&
         (kp_is(attributes, CKA_SENSITIVE) || !kp_is(attributes, CKA_EXTRACTABLE));
}

CK_RV kp_check_template(const CK_ATTRIBUTE *template, CK_ULONG count) {
  /* A longer one must repeat itself many times, so its count is more likely a mistake. */
  if ((count && !template) || count > KP_LONGEST_TEMPLATE) return CKR_ARGUMENTS_BAD;
  for (const CK_ATTRIBUTE *each = template; count--; each++) {
    if ((each->length && !each->value) || each->length > KYANITE_TOKEN_MAX_OBJECT_BYTES) {
      return CKR_ATTRIBUTE_VALUE_INVALID;
    }
  }
  return CKR_OK;
}

static bool is_date(kyanite_input value) {
  for (size_t i = 0; i < value.length; i++) {
    if (value.data[i] < '0' || value.data[i] > '9') return false;
  }
  return value.length == 0 || value.length == strlen("YYYYMMDD");
}

bool kp_has_form(kyanite_input value, kp_form form) {
  switch (form) {
    case KP_FLAG: return value.length == sizeof(CK_BBOOL) && value.data[0] <= 1;
    case KP_NUMBER: return value.length == sizeof(CK_ULONG);
    case KP_NUMBERS: return value.length % sizeof(CK_ULONG) == 0;
    case KP_DATE: return is_date(value);
    default: return true;
  }
}

static CK_RV find_number(const CK_ATTRIBUTE *template, CK_ULONG count, CK_ULONG type,
                         CK_ULONG *number) {
  for (const CK_ATTRIBUTE *each = template; count--; each++) {
    if (each->type != type) continue;
    if (each->length != sizeof *number) return CKR_ATTRIBUTE_VALUE_INVALID;
    memcpy(number, each->value, sizeof *number);
    return CKR_OK;
  }
  return CKR_TEMPLATE_INCOMPLETE;
}

/* A key of another algorithm is refused for its type, and not for the attributes that go with it. */
static CK_RV find_class(const CK_ATTRIBUTE *template, CK_ULONG count, CK_ULONG *class) {
  KP_TRY(find_number(template, count, CKA_CLASS, class));
  if (*class > CKO_SECRET_KEY) return CKR_ATTRIBUTE_VALUE_INVALID;
  if (*class != CKO_PUBLIC_KEY && *class != CKO_PRIVATE_KEY) return CKR_OK;
  CK_ULONG key_type;
  KP_TRY(find_number(template, count, CKA_KEY_TYPE, &key_type));
  if (kp_scheme_of_type(key_type)) return CKR_OK;
  return kp_explain(CKR_ATTRIBUTE_VALUE_INVALID, "a token holds only keys of ML-KEM and ML-DSA");
}

CK_RV kp_read_template(kp_attributes *attributes, CK_ULONG class, const CK_ATTRIBUTE *template,
                       CK_ULONG count) {
  KP_TRY(kp_check_template(template, count));
  if (class == CK_UNAVAILABLE_INFORMATION) KP_TRY(find_class(template, count, &class));
  attributes->class = class;
  KP_TRY(kp_set_number(attributes, KP_REPLACE, CKA_CLASS, class));
  for (const CK_ATTRIBUTE *each = template; count--; each++) {
    const kp_rule *rule = kp_rule_of(class, each->type);
    const kyanite_input value = {each->value, each->length};
    if (!rule) return CKR_ATTRIBUTE_TYPE_INVALID;
    if (rule->traits & KP_COMPUTED) return CKR_ATTRIBUTE_READ_ONLY;
    if (!kp_has_form(value, rule->form)) return CKR_ATTRIBUTE_VALUE_INVALID;
    KP_TRY(kp_set(attributes, KP_INSIST, each->type, value));
  }
  return CKR_OK;
}

CK_RV kp_apply_changes(kp_attributes *attributes, bool copy, const CK_ATTRIBUTE *template,
                       CK_ULONG count) {
  KP_TRY(kp_check_template(template, count));
  const bool modifiable = kp_is(attributes, CKA_MODIFIABLE);
  const unsigned allowed = (modifiable ? KP_CHANGES : 0) | (copy ? KP_IN_COPY : 0);
  for (const CK_ATTRIBUTE *each = template; count--; each++) {
    const kp_rule *rule = kp_rule_of(attributes->class, each->type);
    const kyanite_input value = {each->value, each->length};
    if (!rule) return CKR_ATTRIBUTE_TYPE_INVALID;
    if (!(rule->traits & allowed)) return CKR_ATTRIBUTE_READ_ONLY;
    if (!kp_has_form(value, rule->form)) return CKR_ATTRIBUTE_VALUE_INVALID;
    const bool stuck = rule->traits & (kp_is(attributes, each->type) ? KP_STAYS_ON : KP_STAYS_OFF);
    if (stuck && !kp_equal(value, kp_get(attributes, each->type))) return CKR_ATTRIBUTE_READ_ONLY;
    KP_TRY(kp_set(attributes, KP_REPLACE, each->type, value));
  }
  return CKR_OK;
}

CK_RV kp_fill_defaults(kp_attributes *attributes) {
  const CK_ULONG key_type = kp_number(attributes, CKA_KEY_TYPE);
  const bool private_key = attributes->class == CKO_PRIVATE_KEY;
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_PRIVATE, private_key));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_SENSITIVE, private_key));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_SIGN, key_type == CKK_ML_DSA));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_VERIFY, key_type == CKK_ML_DSA));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_ENCAPSULATE, key_type == CKK_ML_KEM));
  KP_TRY(kp_set_flag(attributes, KP_SUGGEST, CKA_DECAPSULATE, key_type == CKK_ML_KEM));
  KP_TRY(kp_set_number(attributes, KP_SUGGEST, CKA_KEY_GEN_MECHANISM, CK_UNAVAILABLE_INFORMATION));
  KP_TRY(kp_set_number(attributes, KP_SUGGEST, CKA_NAME_HASH_ALGORITHM, CKM_SHA_1));
  for (const kp_rule *rule = kp_rules; rule < kp_rules + KP_RULES; rule++) {
    if (!applies(rule, attributes->class) || rule->traits & KP_IN_RECORD) continue;
    const CK_ULONG type = rule->type;
    KP_TRY(rule->form == KP_FLAG ? kp_set_flag(attributes, KP_SUGGEST, type, rule->traits & KP_ON)
           : rule->form == KP_NUMBER
               ? kp_set_number(attributes, KP_SUGGEST, type, 0)
               : kp_set(attributes, KP_SUGGEST, type, (kyanite_input){NULL, 0}));
  }
  return CKR_OK;
}
