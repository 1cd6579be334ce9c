/* Signs and verifies. A call that fails ends the operation, unless it only lacked room. */
#include <stdlib.h>
#include <string.h>

#include "handles.h"

static size_t signature_length_of(const kp_signing *signing) {
  return kyanite_dsa_sizes_of(signing->key->record->set)->sig;
}

static kyanite_input context_of(const kp_signing *signing) {
  return (kyanite_input){signing->context, signing->context_length};
}

static CK_RV end(kp_signing *signing, CK_RV result) {
  kp_end_signing(signing);
  return result;
}

static CK_RV begin(kp_signing *signing, const CK_MECHANISM *given, CK_OBJECT_HANDLE which,
                   CK_FLAGS use) {
  if (!given && signing->key) return end(signing, CKR_OK); /* So 3.0 cancels one. */
  if (signing->key) return CKR_OPERATION_ACTIVE;
  kp_mechanism mechanism;
  KP_TRY(kp_choose_mechanism(given, use, &mechanism));
  KP_OBJECT(key);
  KP_TRY(use == CKF_SIGN ? kp_look_up_key(which, CKO_PRIVATE_KEY, &mechanism, CKA_SIGN, &key)
                         : kp_look_up_key(which, CKO_PUBLIC_KEY, &mechanism, CKA_VERIFY, &key));
  return kp_begin_signing(signing, &mechanism, given, key);
}

/* C_VerifySignatureInit and C_VerifyInit each start an operation that only their own kind go on. */
static CK_RV require_active(const kp_signing *signing, bool has_signature) {
  const bool active = signing->key && has_signature == (signing->signature.data != NULL);
  return active ? CKR_OK : CKR_OPERATION_NOT_INITIALIZED;
}

static CK_RV update(kp_signing *signing, bool has_signature, kyanite_input part) {
  KP_TRY(require_active(signing, has_signature));
  const CK_RV result = kp_add_part(signing, part);
  return result == CKR_OK ? result : end(signing, result);
}

static CK_RV sign_on_core(kp_signing *signing, const kyanite_input *whole, kyanite_output output) {
  kyanite_format format;
  kyanite_message message;
  KP_TRY(kp_finish_message(signing, whole, &format, &message));
  /* The client may sign in place, but the driver's buffers must not overlap. */
  const kyanite_output signature = {malloc(output.length), output.length};
  if (!signature.data) return CKR_HOST_MEMORY;
  const CK_RV result =
      kp_result(kyanite_token_sign(kp_module.token, signing->key->record, signing->deterministic,
                                   format, context_of(signing), &message, signature));
  if (result == CKR_OK) memcpy(output.data, signature.data, signature.length);
  free(signature.data);
  return result;
}

static CK_RV sign(kp_signing *signing, const kyanite_input *whole, CK_BYTE *signature,
                  CK_ULONG *room) {
  KP_TRY(require_active(signing, false));
  if (!room) return end(signing, CKR_ARGUMENTS_BAD);
  KP_TRY(kp_report_length(signature, room, signature_length_of(signing)));
  if (!signature) return CKR_OK;
  return end(signing, sign_on_core(signing, whole, (kyanite_output){signature, *room}));
}

typedef struct {
  const kp_signing *signing;
  kyanite_input signature;
  kyanite_format format;
  kyanite_message message;
} verification;

static kyanite_status run_verification(kyanite_device *device, void *context) {
  const verification *job = context;
  const kyanite_token_object *key = job->signing->key->record;
  return kyanite_dsa_verify(device, key->set, key->value, job->signature, job->format,
                            context_of(job->signing), &job->message);
}

static CK_RV check_signature(const kp_signing *signing, kyanite_input signature) {
  if (signature.length && !signature.data) return CKR_ARGUMENTS_BAD;
  return signature.length == signature_length_of(signing) ? CKR_OK : CKR_SIGNATURE_LEN_RANGE;
}

/* A null `signature` means the one that the operation began with. */
static CK_RV verify(kp_signing *signing, const kyanite_input *whole,
                    const kyanite_input *signature) {
  KP_TRY(require_active(signing, !signature));
  const kyanite_input kept = {signing->signature.data, signing->signature.length};
  verification job = {.signing = signing, .signature = signature ? *signature : kept};
  CK_RV result = kp_finish_message(signing, whole, &job.format, &job.message);
  if (result == CKR_OK) result = check_signature(signing, job.signature);
  if (result != CKR_OK) return end(signing, result);
  return end(signing, kp_result(kyanite_token_with_core(kp_module.token, run_verification, &job)));
}

CK_RV C_SignInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
  KP_ENTER_SESSION(handle);
  return begin(&session->signing, mechanism, key, CKF_SIGN);
}

CK_RV C_Sign(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length, CK_BYTE *signature,
             CK_ULONG *room) {
  KP_ENTER_SESSION(handle);
  return sign(&session->signing, &(kyanite_input){data, length}, signature, room);
}

CK_RV C_SignUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  return update(&session->signing, false, (kyanite_input){data, length});
}

CK_RV C_SignFinal(CK_SESSION_HANDLE handle, CK_BYTE *signature, CK_ULONG *room) {
  KP_ENTER_SESSION(handle);
  return sign(&session->signing, NULL, signature, room);
}

CK_RV C_VerifyInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key) {
  KP_ENTER_SESSION(handle);
  return begin(&session->verifying, mechanism, key, CKF_VERIFY);
}

CK_RV C_Verify(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length,
               const CK_BYTE *signature, CK_ULONG signature_length) {
  KP_ENTER_SESSION(handle);
  return verify(&session->verifying, &(kyanite_input){data, length},
                &(kyanite_input){signature, signature_length});
}

CK_RV C_VerifyUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  return update(&session->verifying, false, (kyanite_input){data, length});
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE handle, const CK_BYTE *signature, CK_ULONG signature_length) {
  KP_ENTER_SESSION(handle);
  return verify(&session->verifying, NULL, &(kyanite_input){signature, signature_length});
}

CK_RV C_VerifySignatureInit(CK_SESSION_HANDLE handle, const CK_MECHANISM *mechanism,
                            CK_OBJECT_HANDLE key, const CK_BYTE *signature,
                            CK_ULONG signature_length) {
  KP_ENTER_SESSION(handle);
  kp_signing *verifying = &session->verifying;
  KP_TRY(begin(verifying, mechanism, key, CKF_VERIFY));
  if (!mechanism) return CKR_OK;
  const CK_RV result = check_signature(verifying, (kyanite_input){signature, signature_length});
  if (result != CKR_OK) return end(verifying, result);
  verifying->signature = (kyanite_output){malloc(signature_length), signature_length};
  if (!verifying->signature.data) return end(verifying, CKR_HOST_MEMORY);
  memcpy(verifying->signature.data, signature, signature_length);
  return CKR_OK;
}

CK_RV C_VerifySignature(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  return verify(&session->verifying, &(kyanite_input){data, length}, NULL);
}

CK_RV C_VerifySignatureUpdate(CK_SESSION_HANDLE handle, const CK_BYTE *data, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  return update(&session->verifying, true, (kyanite_input){data, length});
}

CK_RV C_VerifySignatureFinal(CK_SESSION_HANDLE handle) {
  KP_ENTER_SESSION(handle);
  return verify(&session->verifying, NULL, NULL);
}
