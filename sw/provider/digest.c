/* SHA-3 and SHAKE, for a library context in which no other provider has them.
 *
 * The base provider's decoders and encoders cannot handle an ML-KEM or ML-DSA key without these.
 * The input is collected, and each request for output runs as one command. */
#include <string.h>

#include "device.h"
#include "pieces.h"

/* A squeeze hashes the input again, so it draws enough to serve those that follow. */
#define LEAST_SQUEEZED_BYTES ((size_t)1024)

typedef struct {
  const char *name;
  kyanite_hash_function level;
  size_t block_bytes, digest_bytes; /* A SHAKE has no length until it is given one. */
} hash_function;

typedef struct {
  const provider_context *provider;
  const hash_function *function;
  size_t length;   /* Of the digest. */
  size_t squeezed; /* How much of `output` has been handed out. */
  BUF_MEM *input, *output;
} hasher;

static void free_hasher(void *context) {
  hasher *hash = context;
  if (!hash) return;
  BUF_MEM_free(hash->input);
  BUF_MEM_free(hash->output);
  OPENSSL_free(hash);
}

static hasher *new_hasher(const provider_context *provider, const hash_function *function) {
  hasher *hash = OPENSSL_malloc(sizeof *hash);
  if (!hash) return NULL;
  *hash = (hasher){provider, function, function->digest_bytes, 0, BUF_MEM_new(), BUF_MEM_new()};
  if (hash->input && hash->output) return hash;
  free_hasher(hash);
  return NULL;
}

static void *duplicate(void *context) {
  const hasher *hash = context;
  hasher *copy = new_hasher(hash->provider, hash->function);
  if (!copy || !append(hash->provider, copy->input, contents(hash->input))) {
    free_hasher(copy);
    return NULL;
  }
  copy->length = hash->length;
  copy->squeezed = hash->squeezed;
  return copy;
}

static int set_params(void *context, const OSSL_PARAM params[]) {
  hasher *hash = context;
  const OSSL_PARAM *length = OSSL_PARAM_locate_const(params, OSSL_DIGEST_PARAM_XOFLEN);
  if (!length) length = OSSL_PARAM_locate_const(params, OSSL_DIGEST_PARAM_SIZE);
  return !length || hash->function->digest_bytes || OSSL_PARAM_get_size_t(length, &hash->length);
}

static int get_params(void *context, OSSL_PARAM params[]) {
  const hasher *hash = context;
  return put_number(params, OSSL_DIGEST_PARAM_XOFLEN, hash->length) &&
         put_number(params, OSSL_DIGEST_PARAM_SIZE, hash->length);
}

static const OSSL_PARAM *length_params(void *hash, void *provider) {
  static const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_XOFLEN, NULL),
                                      OSSL_PARAM_size_t(OSSL_DIGEST_PARAM_SIZE, NULL),
                                      OSSL_PARAM_END};
  (void)hash, (void)provider;
  return params;
}

static int start(void *context, const OSSL_PARAM params[]) {
  hasher *hash = context;
  /* Shrinking zeroes the last message and its output, which may be secret. */
  BUF_MEM_grow_clean(hash->input, 0);
  BUF_MEM_grow_clean(hash->output, 0);
  hash->squeezed = 0;
  return set_params(hash, params);
}

static int is_absorbing(const hasher *hash) {
  return !hash->squeezed || report(hash->provider, failure(REASON_ARGUMENT, "output has begun"));
}

static int update(void *context, const uint8_t *data, size_t length) {
  const hasher *hash = context;
  return is_absorbing(hash) && append(hash->provider, hash->input, (kyanite_input){data, length});
}

static int run(const hasher *hash, kyanite_output out) {
  const kyanite_message message = {contents(hash->input), NULL, NULL};
  return report(hash->provider,
                RUN(hash->provider, hash->function, "hash", kyanite_hash, &message, out));
}

static int finish(void *context, uint8_t *out, size_t *length, size_t room) {
  const hasher *hash = context;
  if (hash->length == 0) {
    return report(hash->provider, failure(REASON_ARGUMENT, "a SHAKE needs a length"));
  }
  if (room < hash->length) {
    return report(hash->provider,
                  failure(REASON_SMALL_BUFFER, "%zu bytes are needed", hash->length));
  }
  *length = hash->length;
  return is_absorbing(hash) && run(hash, (kyanite_output){out, hash->length});
}

static int squeeze(void *context, uint8_t *out, size_t *length, size_t wanted) {
  hasher *hash = context;
  if (hash->function->digest_bytes) {
    return report(hash->provider, failure(REASON_ARGUMENT, "only a SHAKE can be squeezed"));
  }
  if (wanted > MAX_COLLECTED_BYTES - hash->squeezed) {
    return report(hash->provider, failure(REASON_LONG_MESSAGE, "the output exceeds 1 GiB"));
  }
  const size_t end = hash->squeezed + wanted;
  if (end > hash->output->length) {
    const size_t drawn = end + hash->squeezed + LEAST_SQUEEZED_BYTES;
    if (!BUF_MEM_grow_clean(hash->output, drawn) ||
        !run(hash, (kyanite_output){(uint8_t *)hash->output->data, drawn})) {
      hash->output->length = 0;
      return 0;
    }
  }
  if (wanted) memcpy(out, hash->output->data + hash->squeezed, wanted);
  hash->squeezed = end;
  *length = wanted;
  return 1;
}

static int describe(const hash_function *function, OSSL_PARAM params[]) {
  return put_number(params, OSSL_DIGEST_PARAM_BLOCK_SIZE, function->block_bytes) &&
         put_number(params, OSSL_DIGEST_PARAM_SIZE, function->digest_bytes) &&
         put_number(params, OSSL_DIGEST_PARAM_XOF, function->digest_bytes == 0) &&
         put_number(params, OSSL_DIGEST_PARAM_ALGID_ABSENT, 1);
}

/* The block is what the capacity, twice the strength, leaves of Keccak's 200 bytes. */
#define DEFINE(id, name, strength_bits, digest_bytes)                                           \
  static const hash_function id = {name, KYANITE_##id, 200 - strength_bits / 4, digest_bytes}; \
  static void *new_##id(void *provider) { return new_hasher(provider, &id); }                   \
  static int describe_##id(OSSL_PARAM params[]) { return describe(&id, params); }               \
  static const OSSL_DISPATCH id##_FUNCTIONS[] = {                                               \
      FUNCTION(DIGEST_NEWCTX, new_##id),                                                        \
      FUNCTION(DIGEST_FREECTX, free_hasher),                                                    \
      FUNCTION(DIGEST_DUPCTX, duplicate),                                                       \
      FUNCTION(DIGEST_INIT, start),                                                             \
      FUNCTION(DIGEST_UPDATE, update),                                                          \
      FUNCTION(DIGEST_FINAL, finish),                                                           \
      FUNCTION(DIGEST_SQUEEZE, squeeze),                                                        \
      FUNCTION(DIGEST_GET_PARAMS, describe_##id),                                               \
      FUNCTION(DIGEST_SET_CTX_PARAMS, set_params),                                              \
      FUNCTION(DIGEST_SETTABLE_CTX_PARAMS, length_params),                                      \
      FUNCTION(DIGEST_GET_CTX_PARAMS, get_params),                                              \
      FUNCTION(DIGEST_GETTABLE_CTX_PARAMS, length_params),                                      \
      OSSL_DISPATCH_END};

DEFINE(SHA3_256, "SHA3-256", 256, 32)
DEFINE(SHA3_512, "SHA3-512", 512, 64)
DEFINE(SHAKE128, "SHAKE128", 128, 0)
DEFINE(SHAKE256, "SHAKE256", 256, 0)

#define HASH_OID(arc) "2.16.840.1.101.3.4.2." #arc

const OSSL_ALGORITHM DIGESTS[] = {
    {"SHA3-256:" HASH_OID(8), PROPERTIES, SHA3_256_FUNCTIONS, "Kyanite SHA3-256 implementation"},
    {"SHA3-512:" HASH_OID(10), PROPERTIES, SHA3_512_FUNCTIONS, "Kyanite SHA3-512 implementation"},
    {"SHAKE-128:SHAKE128:" HASH_OID(11), PROPERTIES, SHAKE128_FUNCTIONS,
     "Kyanite SHAKE128 implementation"},
    {"SHAKE-256:SHAKE256:" HASH_OID(12), PROPERTIES, SHAKE256_FUNCTIONS,
     "Kyanite SHAKE256 implementation"},
    {0}};
