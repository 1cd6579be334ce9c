/* ML-KEM encapsulation and decapsulation. The key decides the parameter set. */
#include "device.h"
#include "key.h"

typedef struct {
  const provider_context *provider;
  key_object *key;
  bool m_is_given;
  uint8_t m[KYANITE_SEED_BYTES];
} kem_context;

static void *new_context(void *provider) {
  kem_context *kem = OPENSSL_zalloc(sizeof *kem);
  if (kem) kem->provider = provider;
  return kem;
}

static void free_context(void *kem) { OPENSSL_clear_free(kem, sizeof(kem_context)); }

static void *duplicate(void *kem) { return OPENSSL_memdup(kem, sizeof(kem_context)); }

static int set_params(void *context, const OSSL_PARAM params[]) {
  kem_context *kem = context;
  return read_exactly(kem->provider, params, OSSL_KEM_PARAM_IKME, kem->m, sizeof kem->m,
                      &kem->m_is_given);
}

static const OSSL_PARAM *settable_params(void *context, void *provider) {
  static const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_KEM_PARAM_IKME, NULL, 0),
                                      OSSL_PARAM_END};
  (void)context, (void)provider;
  return params;
}

static int start(kem_context *kem, key_object *key, key_part needed, const OSSL_PARAM params[]) {
  if (!key_has(key, needed)) {
    return report(kem->provider, failure(REASON_MISSING_KEY, "%s", PART_NAMES[needed]));
  }
  kem->key = key;
  return set_params(kem, params);
}

static int start_encapsulating(void *kem, void *key, const OSSL_PARAM params[]) {
  return start(kem, key, PUBLIC, params);
}

static int start_decapsulating(void *kem, void *key, const OSSL_PARAM params[]) {
  return start(kem, key, PRIVATE, params);
}

static int has_room(const kem_context *kem, const uint8_t *buffer, const size_t *room,
                    size_t needed) {
  if (buffer && room && *room >= needed) return 1;
  return report(kem->provider, failure(REASON_SMALL_BUFFER, "%zu bytes are needed", needed));
}

/* With no `c`, this only gives the lengths. A given m serves once. */
static int encapsulate(void *context, uint8_t *c, size_t *c_length, uint8_t *k, size_t *k_length) {
  kem_context *kem = context;
  const parameter_set *set = kem->key->set;
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set->level);
  if (c) {
    if (!has_room(kem, c, c_length, sizes->c) || !has_room(kem, k, k_length, sizes->k)) return 0;
    const kyanite_input ek = {kem->key->parts[PUBLIC], sizes->ek}, m = {kem->m, sizeof kem->m};
    const int ok =
        key_prepare(kem->key) &&
        (kem->m_is_given || report(kem->provider, random_bytes(kem->provider, kem->m, m.length))) &&
        report(kem->provider, RUN(kem->provider, set, "encaps", kyanite_kem_encaps, ek, m,
                                  (kyanite_output){c, sizes->c}, (kyanite_output){k, sizes->k}));
    OPENSSL_cleanse(kem->m, sizeof kem->m);
    kem->m_is_given = false;
    if (!ok) {
      OPENSSL_cleanse(k, sizes->k);
      return 0;
    }
  }
  if (c_length) *c_length = sizes->c;
  if (k_length) *k_length = sizes->k;
  return c_length || k_length;
}

static outcome run_decapsulation(const key_object *key, kyanite_input c, kyanite_output k) {
  if (key->held) return key->held->decapsulate(key, c, k);
  const kyanite_input dk = {key->parts[PRIVATE], part_length(key->set, PRIVATE)};
  return RUN(key->provider, key->set, "decaps", kyanite_kem_decaps, dk, c, k);
}

/* With no `k`, this only gives its length. */
static int decapsulate(void *context, uint8_t *k, size_t *k_length, const uint8_t *c,
                       size_t c_length) {
  const kem_context *kem = context;
  const parameter_set *set = kem->key->set;
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set->level);
  if (k) {
    /* OpenSSL lets a caller leave the length out. */
    if (k_length && !has_room(kem, k, k_length, sizes->k)) return 0;
    if (!key_prepare(kem->key) ||
        !report(kem->provider, run_decapsulation(kem->key, (kyanite_input){c, c_length},
                                                 (kyanite_output){k, sizes->k}))) {
      OPENSSL_cleanse(k, sizes->k);
      return 0;
    }
  }
  if (k_length) *k_length = sizes->k;
  return k || k_length;
}

const OSSL_DISPATCH KEM_FUNCTIONS[] = {FUNCTION(KEM_NEWCTX, new_context),
                                       FUNCTION(KEM_FREECTX, free_context),
                                       FUNCTION(KEM_DUPCTX, duplicate),
                                       FUNCTION(KEM_ENCAPSULATE_INIT, start_encapsulating),
                                       FUNCTION(KEM_ENCAPSULATE, encapsulate),
                                       FUNCTION(KEM_DECAPSULATE_INIT, start_decapsulating),
                                       FUNCTION(KEM_DECAPSULATE, decapsulate),
                                       FUNCTION(KEM_SET_CTX_PARAMS, set_params),
                                       FUNCTION(KEM_SETTABLE_CTX_PARAMS, settable_params),
                                       OSSL_DISPATCH_END};
