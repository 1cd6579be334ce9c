/* Encapsulates and decapsulates, into secret keys. */
#include "secrets.h"

#include "handles.h"
#include "kyanite_keys.h"

bool kp_is_secret_key(CK_ULONG key_type, CK_ULONG length) {
  switch (key_type) {
    case CKK_GENERIC_SECRET:
    case CKK_HKDF: return length > 0;
    case CKK_AES: return length == 16 || length == 24 || length == 32;
    case CKK_CHACHA20: return length == 32;
    default: return false;
  }
}

/* One encapsulation or decapsulation. */
typedef struct {
  kp_object *key, *secret;
  kyanite_output ciphertext;
  uint8_t shared[KYANITE_SECRET_BYTES];
} exchange;

static void end_exchange(exchange *job) {
  kp_release(&job->key);
  kp_release(&job->secret);
  OPENSSL_cleanse(job->shared, sizeof job->shared);
}

static CK_RV begin_exchange(exchange *job, const CK_MECHANISM *given, CK_FLAGS use,
                            CK_OBJECT_HANDLE which) {
  kp_mechanism mechanism;
  KP_TRY(kp_choose_mechanism(given, use, &mechanism));
  KP_TRY(use == CKF_ENCAPSULATE
             ? kp_look_up_key(which, CKO_PUBLIC_KEY, &mechanism, CKA_ENCAPSULATE, &job->key)
             : kp_look_up_key(which, CKO_PRIVATE_KEY, &mechanism, CKA_DECAPSULATE, &job->key));
  job->ciphertext.length = kyanite_kem_sizes_of(job->key->record->set)->c;
  return CKR_OK;
}

static CK_RV plan_secret(exchange *job, const kp_session *session, const CK_ATTRIBUTE *template,
                         CK_ULONG count) {
  KP_TRY(kp_new_object(&job->secret));
  kp_attributes *secret = &job->secret->attributes;
  KP_TRY(kp_read_template(secret, CKO_SECRET_KEY, template, count));
  KP_TRY(kp_set_number(secret, KP_SUGGEST, CKA_KEY_TYPE, CKK_GENERIC_SECRET));
  KP_TRY(kp_set_number(secret, KP_SUGGEST, CKA_VALUE_LEN, sizeof job->shared));
  const CK_ULONG length = kp_number(secret, CKA_VALUE_LEN);
  if (kp_get(secret, CKA_VALUE).data || length > sizeof job->shared ||
      !kp_is_secret_key(kp_number(secret, CKA_KEY_TYPE), length)) {
    return CKR_TEMPLATE_INCONSISTENT;
  }
  return kp_check_writing(session, secret, NULL);
}

static CK_RV keep_secret(exchange *job, const kp_session *session, CK_OBJECT_HANDLE *made) {
  kp_attributes *secret = &job->secret->attributes;
  const kyanite_input value = {job->shared, kp_number(secret, CKA_VALUE_LEN)};
  KP_TRY(kp_set(secret, KP_REPLACE, CKA_VALUE, value));
  KP_TRY(kp_finish_new(job->secret));
  return kp_publish(session, job->secret, made);
}

static kyanite_status encapsulate(kyanite_device *device, void *context) {
  exchange *job = context;
  const kyanite_token_object *key = job->key->record;
  const kyanite_sink shared = kyanite_to_memory((kyanite_output){job->shared, sizeof job->shared});
  return kyanite_kem_encaps_to(device, key->set, key->value, kyanite_from_entropy(),
                               job->ciphertext, shared);
}

CK_RV C_EncapsulateKey(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                       CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template, CK_ULONG count,
                       CK_BYTE *ciphertext, CK_ULONG *room, CK_OBJECT_HANDLE *made) {
  KP_ENTER_SESSION(handle);
  if (!room || (ciphertext && !made)) return CKR_ARGUMENTS_BAD;
  KP_UNTIL_RETURN(end_exchange) exchange job = {.ciphertext.data = ciphertext};
  KP_TRY(begin_exchange(&job, mechanism, CKF_ENCAPSULATE, which));
  KP_TRY(plan_secret(&job, session, template, count));
  KP_TRY(kp_report_length(ciphertext, room, job.ciphertext.length));
  if (!ciphertext) return CKR_OK;
  KP_TRY(kp_result(kyanite_token_with_core(kp_module.token, encapsulate, &job)));
  return keep_secret(&job, session, made);
}

CK_RV C_DecapsulateKey(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                       CK_OBJECT_HANDLE which, const CK_ATTRIBUTE *template, CK_ULONG count,
                       const CK_BYTE *ciphertext, CK_ULONG length, CK_OBJECT_HANDLE *made) {
  KP_ENTER_SESSION(handle);
  if (!ciphertext || !made) return CKR_ARGUMENTS_BAD;
  KP_UNTIL_RETURN(end_exchange) exchange job = {.key = NULL};
  KP_TRY(begin_exchange(&job, mechanism, CKF_DECAPSULATE, which));
  KP_TRY(plan_secret(&job, session, template, count));
  if (length != job.ciphertext.length) return CKR_ENCRYPTED_DATA_LEN_RANGE;
  KP_TRY(kp_result(kyanite_token_decapsulate(kp_module.token, job.key->record,
                                             (kyanite_input){ciphertext, length},
                                             (kyanite_output){job.shared, sizeof job.shared})));
  return keep_secret(&job, session, made);
}
