/* Makes objects from templates, and generates key pairs. */
#include "handles.h"
#include "secrets.h"

static CK_RV require(const kp_attributes *attributes, CK_ULONG type) {
  return kp_get(attributes, type).data ? CKR_OK : CKR_TEMPLATE_INCOMPLETE;
}

static CK_RV check_certificate(kp_attributes *certificate) {
  KP_TRY(require(certificate, CKA_CERTIFICATE_TYPE));
  if (kp_number(certificate, CKA_CERTIFICATE_TYPE) != CKC_X_509) return CKR_ATTRIBUTE_VALUE_INVALID;
  KP_TRY(require(certificate, CKA_VALUE));
  if (!kp_get(certificate, CKA_VALUE).length && !kp_get(certificate, CKA_URL).length) {
    return CKR_ATTRIBUTE_VALUE_INVALID;
  }
  KP_TRY(kp_describe_certificate(certificate));
  return require(certificate, CKA_SUBJECT);
}

static CK_RV check_secret_key(kp_attributes *key) {
  KP_TRY(require(key, CKA_KEY_TYPE));
  KP_TRY(require(key, CKA_VALUE));
  const size_t length = kp_get(key, CKA_VALUE).length;
  if (!kp_is_secret_key(kp_number(key, CKA_KEY_TYPE), length)) return CKR_ATTRIBUTE_VALUE_INVALID;
  return kp_set_number(key, KP_INSIST, CKA_VALUE_LEN, length);
}

/* What holds for each half of a pair, whether it is generated or imported. */
static CK_RV check_half(kp_attributes *key) {
  KP_TRY(require(key, CKA_KEY_TYPE));
  const kp_scheme *scheme = kp_scheme_of_type(kp_number(key, CKA_KEY_TYPE));
  if (!scheme || !(kp_module.caps & scheme->cap)) return CKR_ATTRIBUTE_VALUE_INVALID;
  KP_TRY(require(key, CKA_PARAMETER_SET));
  if (kp_number(key, CKA_PARAMETER_SET) - KP_FIRST_SET >= KP_SETS) {
    return CKR_PARAMETER_SET_NOT_SUPPORTED;
  }
  if (kp_is(key, CKA_ALWAYS_AUTHENTICATE)) {
    return kp_explain(CKR_ATTRIBUTE_VALUE_INVALID, "no key can ask for the PIN at each use");
  }
  KP_TRY(kp_set_flag(key, KP_SUGGEST, CKA_SENSITIVE, true));
  if (kp_is(key, CKA_SENSITIVE) || !kp_is(key, CKA_EXTRACTABLE)) return CKR_OK;
  return kp_explain(CKR_TEMPLATE_INCONSISTENT, "no private key can be read");
}

/* A key that the client brings, for the core to check. */
typedef struct {
  bool is_kem;
  uint32_t set;
  kyanite_input value, seed;
  bool is_sound;
} import;

static kyanite_status check_modulus(kyanite_device *device, void *context) {
  import *key = context;
  const kyanite_status status = kyanite_kem_check_ek(device, key->set, key->value);
  key->is_sound = status == KYANITE_OK;
  return status == KYANITE_ERR_MODULUS ? KYANITE_OK : status;
}

static kyanite_status check_expansion(kyanite_device *device, void *context) {
  import *key = context;
  uint8_t public_bytes[KP_LONGEST_PUBLIC_KEY], private_bytes[KP_LONGEST_EXPANDED_KEY];
  const kyanite_kem_sizes *kem = kyanite_kem_sizes_of(key->set);
  const kyanite_dsa_sizes *dsa = kyanite_dsa_sizes_of(key->set);
  const kyanite_output public_key = {public_bytes, key->is_kem ? kem->ek : dsa->pk};
  const kyanite_output expanded = {private_bytes, key->is_kem ? kem->dk : dsa->sk};
  const kyanite_status status =
      key->is_kem ? kyanite_kem_keygen(device, key->set, key->seed, public_key, expanded)
                  : kyanite_dsa_keygen(device, key->set, key->seed, public_key, expanded);
  key->is_sound = kp_equal(key->value, (kyanite_input){expanded.data, expanded.length});
  OPENSSL_cleanse(private_bytes, sizeof private_bytes);
  return status;
}

static CK_RV check_imported_half(kp_attributes *attributes) {
  KP_TRY(check_half(attributes));
  const kp_scheme *scheme = kp_scheme_of_type(kp_number(attributes, CKA_KEY_TYPE));
  import key = {scheme->scheme == KYANITE_TOKEN_ML_KEM,
                (uint32_t)kp_number(attributes, CKA_PARAMETER_SET) - KP_FIRST_SET,
                kp_get(attributes, CKA_VALUE), kp_get(attributes, CKA_SEED), true};
  if (attributes->class == CKO_PUBLIC_KEY) {
    KP_TRY(require(attributes, CKA_VALUE));
    if (key.value.length != kp_public_length(scheme, key.set)) return CKR_ATTRIBUTE_VALUE_INVALID;
    if (key.is_kem) KP_TRY(kp_result(kyanite_token_with_core(kp_module.token, check_modulus, &key)));
    return key.is_sound ? CKR_OK : CKR_ATTRIBUTE_VALUE_INVALID;
  }
  if (!key.seed.data) {
    return kp_explain(CKR_TEMPLATE_INCOMPLETE, "a private key is imported from its CKA_SEED");
  }
  if (key.seed.length != scheme->seed_bytes) return CKR_ATTRIBUTE_VALUE_INVALID;
  if (!key.value.data) return CKR_OK;
  KP_TRY(kp_result(kyanite_token_with_core(kp_module.token, check_expansion, &key)));
  return key.is_sound ? CKR_OK : CKR_TEMPLATE_INCONSISTENT;
}

static CK_RV check_contents(kp_attributes *attributes) {
  switch (attributes->class) {
    case CKO_DATA: return CKR_OK;
    case CKO_CERTIFICATE: return check_certificate(attributes);
    case CKO_SECRET_KEY: return check_secret_key(attributes);
    default: return check_imported_half(attributes);
  }
}

CK_RV C_CreateObject(CK_SESSION_HANDLE handle, const CK_ATTRIBUTE *template, CK_ULONG count,
                     CK_OBJECT_HANDLE *made) {
  KP_ENTER_SESSION(handle);
  if (!made) return CKR_ARGUMENTS_BAD;
  KP_OBJECT(object);
  KP_TRY(kp_new_object(&object));
  KP_TRY(kp_read_template(&object->attributes, CK_UNAVAILABLE_INFORMATION, template, count));
  KP_TRY(kp_check_writing(session, &object->attributes, NULL));
  KP_TRY(check_contents(&object->attributes));
  KP_TRY(kp_finish_new(object));
  return kp_publish(session, object, made);
}

static CK_RV plan_half(const kp_session *session, const kp_scheme *scheme, CK_ULONG class,
                       const CK_ATTRIBUTE *template, CK_ULONG count, kp_object **half) {
  KP_TRY(kp_new_object(half));
  kp_attributes *key = &(*half)->attributes;
  KP_TRY(kp_read_template(key, class, template, count));
  KP_TRY(kp_check_writing(session, key, NULL));
  if (kp_get(key, CKA_VALUE).data || kp_get(key, CKA_SEED).data ||
      kp_get(key, CKA_PUBLIC_KEY_INFO).length) {
    return CKR_TEMPLATE_INCONSISTENT;
  }
  KP_TRY(kp_set_flag(key, KP_REPLACE, CKA_LOCAL, true));
  KP_TRY(kp_set_number(key, KP_REPLACE, CKA_KEY_GEN_MECHANISM, scheme->generator));
  return kp_set_number(key, KP_INSIST, CKA_KEY_TYPE, scheme->key_type);
}

/* Either template may name the set. */
static CK_RV pass_set(const kp_attributes *from, kp_attributes *to) {
  const kyanite_input set = kp_get(from, CKA_PARAMETER_SET);
  return set.data ? kp_set(to, KP_INSIST, CKA_PARAMETER_SET, set) : CKR_OK;
}

CK_RV C_GenerateKeyPair(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                        const CK_ATTRIBUTE *public_template, CK_ULONG public_count,
                        const CK_ATTRIBUTE *private_template, CK_ULONG private_count,
                        CK_OBJECT_HANDLE *public_handle, CK_OBJECT_HANDLE *private_handle) {
  KP_ENTER_SESSION(handle);
  if (!public_handle || !private_handle) return CKR_ARGUMENTS_BAD;
  kp_mechanism chosen;
  KP_TRY(kp_choose_mechanism(mechanism, CKF_GENERATE_KEY_PAIR, &chosen));
  const kp_scheme *scheme = chosen.scheme;
  KP_OBJECT(public);
  KP_OBJECT(private);
  KP_TRY(plan_half(session, scheme, CKO_PUBLIC_KEY, public_template, public_count, &public));
  KP_TRY(plan_half(session, scheme, CKO_PRIVATE_KEY, private_template, private_count, &private));
  KP_TRY(pass_set(&public->attributes, &private->attributes));
  KP_TRY(pass_set(&private->attributes, &public->attributes));
  KP_TRY(check_half(&private->attributes));
  KP_TRY(kp_set_flag(&private->attributes, KP_REPLACE, CKA_ALWAYS_SENSITIVE,
                     kp_is(&private->attributes, CKA_SENSITIVE)));

  KP_TRY(kp_finish_new(private));
  KP_TRY(kp_set(&public->attributes, KP_REPLACE, CKA_VALUE, private->record->value));
  KP_TRY(kp_finish_new(public));
  /* The private key goes first: it has the public one too, should a crash come between. */
  KP_TRY(kp_publish(session, private, private_handle));
  const CK_RV result = kp_publish(session, public, public_handle);
  if (result == CKR_OK) return result;
  kp_destroy(private, *private_handle);
  *private_handle = CK_INVALID_HANDLE;
  return result;
}
