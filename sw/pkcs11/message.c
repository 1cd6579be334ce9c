#include "message.h"

#include <openssl/buffer.h>
#include <stdlib.h>
#include <string.h>

/* Of a pure message, and of any one part. */
#define LONGEST_MESSAGE ((size_t)1 << 30)

static CK_RV read_parameter(kp_signing *signing, const CK_MECHANISM *given) {
  CK_HASH_SIGN_ADDITIONAL_CONTEXT parameter = {.common.hedge = CKH_HEDGE_PREFERRED};
  const CK_SIGN_ADDITIONAL_CONTEXT *common = &parameter.common;
  const bool names_hash = given->type == CKM_HASH_ML_DSA;
  if (given->length) {
    if (given->length != (names_hash ? sizeof parameter : sizeof *common)) {
      return CKR_MECHANISM_PARAM_INVALID;
    }
    memcpy(&parameter, given->parameter, given->length);
  }
  if (names_hash) signing->hash = kp_hash_of_digest(parameter.hash);
  if ((names_hash && !signing->hash) || common->hedge > CKH_DETERMINISTIC_REQUIRED ||
      common->context_length > sizeof signing->context ||
      (common->context_length && !common->context)) {
    return CKR_MECHANISM_PARAM_INVALID;
  }
  signing->deterministic = common->hedge == CKH_DETERMINISTIC_REQUIRED;
  signing->context_length = common->context_length;
  if (common->context_length) memcpy(signing->context, common->context, common->context_length);
  return CKR_OK;
}

static CK_RV start_hasher(kp_signing *signing) {
  EVP_MD *function = EVP_MD_fetch(kp_module.libcrypto, signing->hash->name, NULL);
  signing->hasher = EVP_MD_CTX_new();
  const bool started =
      function && signing->hasher && EVP_DigestInit_ex(signing->hasher, function, NULL);
  EVP_MD_free(function);
  return started ? CKR_OK : kp_explain(CKR_FUNCTION_FAILED, "libcrypto cannot start the hash");
}

CK_RV kp_begin_signing(kp_signing *signing, const kp_mechanism *mechanism,
                       const CK_MECHANISM *given, kp_object *key) {
  *signing = (kp_signing){.key = kp_share(key), .hash = mechanism->hash};
  CK_RV result = read_parameter(signing, given);
  if (result == CKR_OK && mechanism->hash) result = start_hasher(signing);
  if (result == CKR_OK && !(signing->parts = BUF_MEM_new())) result = CKR_HOST_MEMORY;
  if (result != CKR_OK) kp_end_signing(signing);
  return result;
}

static CK_RV check_part(const kp_signing *signing, kyanite_input part) {
  if (part.length && !part.data) return CKR_ARGUMENTS_BAD;
  return part.length > LONGEST_MESSAGE - signing->parts->length ? CKR_DATA_LEN_RANGE : CKR_OK;
}

static CK_RV refuse_parts(void) {
  return kp_explain(CKR_OPERATION_NOT_INITIALIZED, "CKM_HASH_ML_DSA takes its digest in one part");
}

CK_RV kp_add_part(kp_signing *signing, kyanite_input part) {
  KP_TRY(check_part(signing, part));
  if (signing->hash && !signing->hasher) return refuse_parts();
  signing->in_parts = true;
  if (!part.length) return CKR_OK;
  if (signing->hasher) {
    return EVP_DigestUpdate(signing->hasher, part.data, part.length) ? CKR_OK : CKR_FUNCTION_FAILED;
  }
  const size_t used = signing->parts->length;
  if (!BUF_MEM_grow_clean(signing->parts, used + part.length)) return CKR_HOST_MEMORY;
  memcpy(signing->parts->data + used, part.data, part.length);
  return CKR_OK;
}

static CK_RV find_digest(kp_signing *signing, const kyanite_input *whole, uint8_t *digest) {
  const kp_hash *hash = signing->hash;
  if (!signing->hasher) {
    if (!whole) return refuse_parts();
    if (whole->length != hash->length) return CKR_DATA_LEN_RANGE;
    memcpy(digest, whole->data, hash->length);
    return CKR_OK;
  }
  if (whole) KP_TRY(kp_add_part(signing, *whole));
  const int done = hash->digest ? EVP_DigestFinal_ex(signing->hasher, digest, NULL)
                                : EVP_DigestFinalXOF(signing->hasher, digest, hash->length);
  return done ? CKR_OK : CKR_FUNCTION_FAILED;
}

CK_RV kp_finish_message(kp_signing *signing, const kyanite_input *whole, kyanite_format *format,
                        kyanite_message *message) {
  if (whole && signing->in_parts) return CKR_OPERATION_ACTIVE;
  if (whole) KP_TRY(check_part(signing, *whole));
  const kyanite_input parts = {(const uint8_t *)signing->parts->data, signing->parts->length};
  *format = signing->hash ? KYANITE_PREHASH : KYANITE_PURE;
  *message = (kyanite_message){.head = whole ? *whole : parts};
  if (!signing->hash) return CKR_OK;
  const uint8_t oid[KP_OID_BYTES] = {KP_NIST_OID(KP_HASH_FAMILY, signing->hash->arc)};
  memcpy(signing->prehashed, oid, sizeof oid);
  message->head = (kyanite_input){signing->prehashed, sizeof oid + signing->hash->length};
  return find_digest(signing, whole, signing->prehashed + sizeof oid);
}

void kp_end_signing(kp_signing *signing) {
  kp_release(&signing->key);
  EVP_MD_CTX_free(signing->hasher);
  BUF_MEM_free(signing->parts);
  free(signing->signature.data);
  *signing = (kp_signing){.key = NULL};
}
