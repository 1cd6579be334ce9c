/* ML-DSA signing and verification. The key decides the parameter set. */
#include <stdlib.h>

#include "device.h"
#include "key.h"
#include "pieces.h"

typedef struct {
  const provider_context *provider;
  key_object *key;
  int deterministic, encode_message, message_is_mu;
  bool rnd_is_given;
  uint8_t rnd[KYANITE_SEED_BYTES];
  uint8_t context[KYANITE_MAX_CONTEXT_BYTES];
  size_t context_length;
  BUF_MEM *message;   /* The pieces so far. */
  BUF_MEM *signature; /* What they are to be verified against. */
} signer;

static void free_signer(void *context) {
  signer *dsa = context;
  if (!dsa) return;
  BUF_MEM_free(dsa->message);
  BUF_MEM_free(dsa->signature);
  OPENSSL_clear_free(dsa, sizeof *dsa);
}

/* A copy of `settings` with empty buffers of its own. */
static signer *signer_like(const signer *settings) {
  signer *dsa = OPENSSL_memdup(settings, sizeof *settings);
  if (!dsa) return NULL;
  dsa->message = BUF_MEM_new();
  dsa->signature = BUF_MEM_new();
  if (dsa->message && dsa->signature) return dsa;
  free_signer(dsa);
  return NULL;
}

static void *new_signer(void *provider, const char *properties) {
  (void)properties;
  return signer_like(&(signer){.provider = provider, .encode_message = 1});
}

static void *duplicate(void *context) {
  const signer *dsa = context;
  signer *copy = signer_like(dsa);
  if (copy && append(dsa->provider, copy->message, contents(dsa->message)) &&
      append(dsa->provider, copy->signature, contents(dsa->signature))) {
    return copy;
  }
  free_signer(copy);
  return NULL;
}

static int read_flag(const OSSL_PARAM params[], const char *name, int *flag) {
  const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);
  return !param || OSSL_PARAM_get_int(param, flag);
}

static int read_context(signer *dsa, const OSSL_PARAM *param) {
  void *context = dsa->context;
  if (param->data_size > sizeof dsa->context) {
    return report(dsa->provider,
                  failure(KYANITE_ERR_CONTEXT_LENGTH, "it has %zu bytes, and the limit is %zu",
                          param->data_size, sizeof dsa->context));
  }
  dsa->context_length = 0;
  return param->data_size == 0 ||
         OSSL_PARAM_get_octet_string(param, &context, sizeof dsa->context, &dsa->context_length);
}

static int read_signature(signer *dsa, const OSSL_PARAM *param) {
  const void *data = NULL;
  size_t length = 0;
  dsa->signature->length = 0;
  return OSSL_PARAM_get_octet_string_ptr(param, &data, &length) &&
         append(dsa->provider, dsa->signature, (kyanite_input){data, length});
}

static int set_params(void *object, const OSSL_PARAM params[]) {
  signer *dsa = object;
  const OSSL_PARAM *context = OSSL_PARAM_locate_const(params, OSSL_SIGNATURE_PARAM_CONTEXT_STRING);
  const OSSL_PARAM *signature = OSSL_PARAM_locate_const(params, OSSL_SIGNATURE_PARAM_SIGNATURE);
  return (!context || read_context(dsa, context)) &&
         (!signature || read_signature(dsa, signature)) &&
         read_flag(params, OSSL_SIGNATURE_PARAM_DETERMINISTIC, &dsa->deterministic) &&
         read_flag(params, OSSL_SIGNATURE_PARAM_MESSAGE_ENCODING, &dsa->encode_message) &&
         read_flag(params, OSSL_SIGNATURE_PARAM_MU, &dsa->message_is_mu) &&
         read_exactly(dsa->provider, params, OSSL_SIGNATURE_PARAM_TEST_ENTROPY, dsa->rnd,
                      sizeof dsa->rnd, &dsa->rnd_is_given);
}

static const OSSL_PARAM *settable_params(void *dsa, void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_SIGNATURE, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_TEST_ENTROPY, NULL, 0),
      OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, NULL),
      OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_MESSAGE_ENCODING, NULL),
      OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_MU, NULL),
      OSSL_PARAM_END};
  (void)dsa, (void)provider;
  return params;
}

/* The AlgorithmIdentifier that goes into a certificate: the OID, and no parameters. It is spelled
 * out because libcrypto's functions for OIDs load the configuration: see host.h. */
static int get_params(void *context, OSSL_PARAM params[]) {
  const signer *dsa = context;
  OSSL_PARAM *param = OSSL_PARAM_locate(params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID);
  if (!param) return 1;
  if (!dsa->key) return 0;
  const uint8_t arc = (uint8_t)atoi(strrchr(dsa->key->set->oid, '.') + 1);
  /* SEQUENCE { OBJECT IDENTIFIER 2.16.840.1.101.3.4.3.arc } */
  const uint8_t der[] = {0x30, 11, 6, 9, 2 * 40 + 16, 0x80 | 840 / 128, 840 % 128, 1, 101, 3, 4, 3,
                         arc};
  return OSSL_PARAM_set_octet_string(param, der, sizeof der);
}

static const OSSL_PARAM *gettable_params(void *dsa, void *provider) {
  static const OSSL_PARAM params[] = {
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0), OSSL_PARAM_END};
  (void)dsa, (void)provider;
  return params;
}

/* With no key, the context starts again with the one that it has. */
static int start(signer *dsa, const char *digest, key_object *key, key_part needed,
                 const OSSL_PARAM params[]) {
  if (digest && *digest) {
    return report(dsa->provider, failure(REASON_ARGUMENT, "ML-DSA takes no digest: %s", digest));
  }
  if (!key) key = dsa->key;
  if (!key_has(key, needed)) {
    return report(dsa->provider, failure(REASON_MISSING_KEY, "%s", PART_NAMES[needed]));
  }
  dsa->key = key;
  dsa->message_is_mu = 0;
  dsa->message->length = dsa->signature->length = 0;
  return set_params(dsa, params);
}

static int start_signing(void *dsa, void *key, const OSSL_PARAM params[]) {
  return start(dsa, NULL, key, PRIVATE, params);
}

static int start_verifying(void *dsa, void *key, const OSSL_PARAM params[]) {
  return start(dsa, NULL, key, PUBLIC, params);
}

static int start_digest_signing(void *dsa, const char *digest, void *key,
                                const OSSL_PARAM params[]) {
  return start(dsa, digest, key, PRIVATE, params);
}

static int start_digest_verifying(void *dsa, const char *digest, void *key,
                                  const OSSL_PARAM params[]) {
  return start(dsa, digest, key, PUBLIC, params);
}

static kyanite_format format_of(const signer *dsa) {
  return dsa->message_is_mu ? KYANITE_MU : dsa->encode_message ? KYANITE_PURE : KYANITE_INTERNAL;
}

static outcome sign_in_token(const signer *dsa, const kyanite_message *message,
                             kyanite_output sig) {
  if (dsa->rnd_is_given) {
    return failure(REASON_ARGUMENT, "a token's key takes no " OSSL_SIGNATURE_PARAM_TEST_ENTROPY);
  }
  return dsa->key->held->sign(dsa->key, dsa->deterministic, format_of(dsa),
                              (kyanite_input){dsa->context, dsa->context_length}, message, sig);
}

static outcome sign_from_memory(const signer *dsa, const kyanite_message *message,
                                kyanite_output sig) {
  const parameter_set *set = dsa->key->set;
  uint8_t fresh[KYANITE_SEED_BYTES] = {0};
  const kyanite_input sk = {dsa->key->parts[PRIVATE], part_length(set, PRIVATE)},
                      rnd = {dsa->rnd_is_given ? dsa->rnd : fresh, sizeof fresh},
                      context = {dsa->context, dsa->context_length};
  outcome result = dsa->deterministic ? SUCCESS : random_bytes(dsa->provider, fresh, sizeof fresh);
  if (result.reason == KYANITE_OK) {
    result = RUN(dsa->provider, set, "sign", kyanite_dsa_sign, sk, rnd, format_of(dsa), context,
                 message, sig);
  }
  OPENSSL_cleanse(fresh, sizeof fresh);
  return result;
}

/* With no `sig`, this only gives its length. */
static int sign(void *object, uint8_t *sig, size_t *sig_length, size_t room, const uint8_t *data,
                size_t length) {
  const signer *dsa = object;
  const provider_context *provider = dsa->provider;
  const parameter_set *set = dsa->key->set;
  const kyanite_output out = {sig, output_length(set)};
  if (sig) {
    if (room < out.length) {
      return report(provider, failure(REASON_SMALL_BUFFER, "%zu bytes are needed", out.length));
    }
    const kyanite_message message = {{data, length}, NULL, NULL};
    if (!key_prepare(dsa->key) ||
        !report(provider, dsa->key->held ? sign_in_token(dsa, &message, out)
                                         : sign_from_memory(dsa, &message, out))) {
      OPENSSL_cleanse(out.data, out.length);
      return 0;
    }
  }
  if (sig_length) *sig_length = out.length;
  return 1;
}

/* A device error gives 0 too, as some callers take any other result for a good signature. */
static int verify(void *object, const uint8_t *sig, size_t sig_length, const uint8_t *data,
                  size_t length) {
  const signer *dsa = object;
  const parameter_set *set = dsa->key->set;
  const kyanite_input pk = {dsa->key->parts[PUBLIC], part_length(set, PUBLIC)},
                      signature = {sig, sig_length}, context = {dsa->context, dsa->context_length};
  const kyanite_message message = {{data, length}, NULL, NULL};
  return key_prepare(dsa->key) &&
         report(dsa->provider, RUN(dsa->provider, set, "verify", kyanite_dsa_verify, pk, signature,
                                   format_of(dsa), context, &message));
}

static int update(void *object, const uint8_t *data, size_t length) {
  const signer *dsa = object;
  return append(dsa->provider, dsa->message, (kyanite_input){data, length});
}

static int finish_signing(void *dsa, uint8_t *sig, size_t *sig_length, size_t room) {
  const kyanite_input message = contents(((signer *)dsa)->message);
  return sign(dsa, sig, sig_length, room, message.data, message.length);
}

static int finish_digest_verifying(void *dsa, const uint8_t *sig, size_t sig_length) {
  const kyanite_input message = contents(((signer *)dsa)->message);
  return verify(dsa, sig, sig_length, message.data, message.length);
}

static int finish_verifying(void *dsa) {
  const kyanite_input signature = contents(((signer *)dsa)->signature);
  return finish_digest_verifying(dsa, signature.data, signature.length);
}

const OSSL_DISPATCH SIGNATURE_FUNCTIONS[] = {
    FUNCTION(SIGNATURE_NEWCTX, new_signer),
    FUNCTION(SIGNATURE_FREECTX, free_signer),
    FUNCTION(SIGNATURE_DUPCTX, duplicate),
    FUNCTION(SIGNATURE_SET_CTX_PARAMS, set_params),
    FUNCTION(SIGNATURE_SETTABLE_CTX_PARAMS, settable_params),
    FUNCTION(SIGNATURE_GET_CTX_PARAMS, get_params),
    FUNCTION(SIGNATURE_GETTABLE_CTX_PARAMS, gettable_params),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_INIT, start_signing),
    FUNCTION(SIGNATURE_SIGN, sign),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_UPDATE, update),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_FINAL, finish_signing),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_INIT, start_verifying),
    FUNCTION(SIGNATURE_VERIFY, verify),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_UPDATE, update),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_FINAL, finish_verifying),
    FUNCTION(SIGNATURE_DIGEST_SIGN_INIT, start_digest_signing),
    FUNCTION(SIGNATURE_DIGEST_SIGN, sign),
    FUNCTION(SIGNATURE_DIGEST_SIGN_UPDATE, update),
    FUNCTION(SIGNATURE_DIGEST_SIGN_FINAL, finish_signing),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_INIT, start_digest_verifying),
    FUNCTION(SIGNATURE_DIGEST_VERIFY, verify),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_UPDATE, update),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_FINAL, finish_digest_verifying),
    OSSL_DISPATCH_END};
