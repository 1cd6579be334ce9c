/* OpenSSL's key management. Stock encoders and decoders work through import and export. */
#include <strings.h>

#include "key.h"

/* OpenSSL has a name for this only from 3.6. */
#define SECURITY_CATEGORY "security-category"

#define BYTES(name) OSSL_PARAM_octet_string(name, NULL, 0)
#define PARTS                                                      \
  BYTES(OSSL_PKEY_PARAM_PUB_KEY), BYTES(OSSL_PKEY_PARAM_PRIV_KEY), \
      BYTES(OSSL_PKEY_PARAM_ML_KEM_SEED)

typedef struct {
  const provider_context *provider;
  const parameter_set *set;
  int selection;
  bool seeded;
  uint8_t seed[KYANITE_KEM_SEED_BYTES];
} generator;

static bool selects(int selection, key_part part) {
  return selection &
         (part == PUBLIC ? OSSL_KEYMGMT_SELECT_PUBLIC_KEY : OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

static void free_key(void *key) { key_free(key); }

/* Takes over the key that our decoder has made. */
static void *load(const void *reference, size_t length) {
  key_object **place = (key_object **)reference;
  if (length != sizeof *place) return NULL;
  key_object *key = *place;
  *place = NULL;
  return key;
}

static void *duplicate(const void *key, int selection) {
  return key_copy((key_object *)key, selects(selection, PUBLIC), selects(selection, PRIVATE));
}

static int has(const void *object, int selection) {
  const key_object *key = object;
  return key && (!selects(selection, PUBLIC) || key_has(key, PUBLIC)) &&
         (!selects(selection, PRIVATE) || key_has(key, PRIVATE));
}

/* Every key that is not empty has a public part, which identifies it. */
static int match(const void *first, const void *second, int selection) {
  const key_object *a = first, *b = second;
  if (a->set != b->set) return 0;
  if (!(selection & OSSL_KEYMGMT_SELECT_KEYPAIR)) return 1;
  return a->parts[PUBLIC] && b->parts[PUBLIC] &&
         CRYPTO_memcmp(a->parts[PUBLIC], b->parts[PUBLIC], part_length(a->set, PUBLIC)) == 0;
}

static int validate(const void *object, int selection, int thoroughness) {
  key_object *key = (key_object *)object;
  (void)thoroughness;
  if (!has(key, selection)) {
    return report(key->provider, failure(REASON_MISSING_KEY, "%s check", key->set->name));
  }
  if (key->held && !selects(selection, PRIVATE)) return 1; /* The core made the public key. */
  return !(selection & OSSL_KEYMGMT_SELECT_KEYPAIR) || key_validate(key);
}

static int import_key(void *key, int selection, const OSSL_PARAM params[]) {
  const char *const public_only[PART_COUNT] = {PART_NAMES[PUBLIC]};
  if (!key || !(selection & OSSL_KEYMGMT_SELECT_KEYPAIR)) return 0;
  return key_import(key, params, selects(selection, PRIVATE) ? PART_NAMES : public_only);
}

/* Given only the public half of a held key, another provider would take the operation over. */
static int export_key(void *object, int selection, OSSL_CALLBACK *callback, void *argument) {
  const key_object *key = object;
  OSSL_PARAM params[PART_COUNT + 1], *next = params;
  if (key && key->held && selects(selection, PRIVATE)) return key_refuse_export(key);
  for (key_part part = 0; key && part < PART_COUNT; part++) {
    if (!key->parts[part] || !selects(selection, part)) continue;
    *next++ = OSSL_PARAM_construct_octet_string(PART_NAMES[part], key->parts[part],
                                                part_length(key->set, part));
  }
  *next = OSSL_PARAM_construct_end();
  return next != params && callback(params, argument);
}

static const OSSL_PARAM *part_types(int selection) {
  static const OSSL_PARAM params[] = {PARTS, OSSL_PARAM_END};
  return selection & OSSL_KEYMGMT_SELECT_KEYPAIR ? params : NULL;
}

static int put_part(OSSL_PARAM params[], const char *name, const key_object *key, key_part part) {
  OSSL_PARAM *param = OSSL_PARAM_locate(params, name);
  if (param && key->held && part != PUBLIC) return key_refuse_export(key);
  return !param || !key->parts[part] ||
         OSSL_PARAM_set_octet_string(param, key->parts[part], part_length(key->set, part));
}

/* As the default provider counts them. */
static size_t bits_of(const parameter_set *set) {
  switch (set->scheme) {
    case SCHEME_KEM: return 256 * (set->level + 2);
    case SCHEME_DSA: return 8 * part_length(set, PUBLIC);
    default: return 253;
  }
}

static int get_params(void *object, OSSL_PARAM params[]) {
  const key_object *key = object;
  const parameter_set *set = key->set;
  /* An empty name tells callers to pass the message itself, and no digest of it. */
  OSSL_PARAM *digest = OSSL_PARAM_locate(params, OSSL_PKEY_PARAM_MANDATORY_DIGEST);
  for (key_part part = 0; part < PART_COUNT; part++) {
    if (!put_part(params, PART_NAMES[part], key, part)) return 0;
  }
  return put_part(params, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, key, PUBLIC) &&
         put_number(params, OSSL_PKEY_PARAM_BITS, bits_of(set)) &&
         put_number(params, OSSL_PKEY_PARAM_SECURITY_BITS, set->security_bits) &&
         put_number(params, SECURITY_CATEGORY, set->security_category) &&
         put_number(params, OSSL_PKEY_PARAM_MAX_SIZE, output_length(set)) &&
         (!digest || set->scheme != SCHEME_DSA || OSSL_PARAM_set_utf8_string(digest, ""));
}

static const OSSL_PARAM *gettable_params(void *provider) {
  static const OSSL_PARAM params[] = {
      PARTS,
      BYTES(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, NULL),
      OSSL_PARAM_int(SECURITY_CATEGORY, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_MAX_SIZE, NULL),
      OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_MANDATORY_DIGEST, NULL, 0),
      OSSL_PARAM_END};
  (void)provider;
  return params;
}

/* This is how a TLS server takes in the client's key share. */
static int set_params(void *key, const OSSL_PARAM params[]) {
  const char *const names[PART_COUNT] = {OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY};
  return !OSSL_PARAM_locate_const(params, names[PUBLIC]) || key_import(key, params, names);
}

static const OSSL_PARAM *settable_params(void *provider) {
  static const OSSL_PARAM params[] = {BYTES(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY), OSSL_PARAM_END};
  (void)provider;
  return params;
}

/* HPKE's derived keys need HKDF. To ignore the request would give a key that the peer lacks. */
static int check_x25519_params(const generator *gen, const OSSL_PARAM params[]) {
  const OSSL_PARAM *group = OSSL_PARAM_locate_const(params, OSSL_PKEY_PARAM_GROUP_NAME);
  const char *name = gen->set->name;
  if (group && (!OSSL_PARAM_get_utf8_string_ptr(group, &name) || strcasecmp(name, gen->set->name))) {
    return report(gen->provider, failure(REASON_ARGUMENT, "the group must be X25519"));
  }
  return !locate_filled(params, OSSL_PKEY_PARAM_DHKEM_IKM) ||
         report(gen->provider, failure(REASON_ARGUMENT, "dhkem-ikm needs provider=default"));
}

static int set_generator_params(void *object, const OSSL_PARAM params[]) {
  generator *gen = object;
  if (gen->set->scheme == SCHEME_X25519) return check_x25519_params(gen, params);
  /* As in the default provider, an empty seed means none for ML-DSA, and is wrong for ML-KEM. */
  if (gen->set->scheme == SCHEME_DSA && !locate_filled(params, PART_NAMES[SEED])) return 1;
  return read_exactly(gen->provider, params, PART_NAMES[SEED], gen->seed,
                      part_length(gen->set, SEED), &gen->seeded);
}

/* `properties` says where to fetch SHA-3 from. The core has its own, so it has no effect. */
static const OSSL_PARAM *settable_generator_params(void *gen, void *provider) {
  static const OSSL_PARAM params[] = {BYTES(OSSL_PKEY_PARAM_ML_KEM_SEED),
                                      OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_PROPERTIES, NULL, 0),
                                      OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, NULL, 0),
                                      BYTES(OSSL_PKEY_PARAM_DHKEM_IKM),
                                      OSSL_PARAM_END};
  (void)gen, (void)provider;
  return params;
}

static void free_generator(void *gen) { OPENSSL_secure_clear_free(gen, sizeof(generator)); }

static void *new_generator(const provider_context *provider, const parameter_set *set,
                           int selection, const OSSL_PARAM params[]) {
  generator *gen = OPENSSL_secure_malloc(sizeof *gen);
  if (!gen) return NULL;
  *gen = (generator){provider, set, selection, false, {0}};
  if (set_generator_params(gen, params)) return gen;
  free_generator(gen);
  return NULL;
}

/* Generating only parameters gives an empty key. A given seed serves once. */
static void *generate(void *object, OSSL_CALLBACK *progress, void *argument) {
  generator *gen = object;
  key_object *key = key_new(gen->provider, gen->set);
  (void)progress, (void)argument;
  if (!key || !(gen->selection & OSSL_KEYMGMT_SELECT_KEYPAIR)) return key;
  if (!key_generate(key, gen->seeded ? gen->seed : NULL)) {
    key_free(key);
    return NULL;
  }
  OPENSSL_cleanse(gen->seed, sizeof gen->seed);
  gen->seeded = false;
  return key;
}

/* OpenSSL does not tell a constructor which algorithm it was fetched for, so each has its own. */
#define EACH_SET(X) \
  X(ML_KEM_512) X(ML_KEM_768) X(ML_KEM_1024) X(ML_DSA_44) X(ML_DSA_65) X(ML_DSA_87) X(X25519)

#define CONSTRUCTORS(set)                                                                      \
  static void *new_key_##set(void *provider) { return key_new(provider, &SETS[set]); }         \
  static void *new_generator_##set(void *provider, int selection, const OSSL_PARAM params[]) { \
    return new_generator(provider, &SETS[set], selection, params);                             \
  }

#define FUNCTIONS(set)                                                       \
  [set] = {FUNCTION(KEYMGMT_NEW, new_key_##set),                             \
           FUNCTION(KEYMGMT_FREE, free_key),                                 \
           FUNCTION(KEYMGMT_LOAD, load),                                     \
           FUNCTION(KEYMGMT_DUP, duplicate),                                 \
           FUNCTION(KEYMGMT_HAS, has),                                       \
           FUNCTION(KEYMGMT_MATCH, match),                                   \
           FUNCTION(KEYMGMT_VALIDATE, validate),                             \
           FUNCTION(KEYMGMT_IMPORT, import_key),                             \
           FUNCTION(KEYMGMT_IMPORT_TYPES, part_types),                       \
           FUNCTION(KEYMGMT_EXPORT, export_key),                             \
           FUNCTION(KEYMGMT_EXPORT_TYPES, part_types),                       \
           FUNCTION(KEYMGMT_GET_PARAMS, get_params),                         \
           FUNCTION(KEYMGMT_GETTABLE_PARAMS, gettable_params),               \
           FUNCTION(KEYMGMT_SET_PARAMS, set_params),                         \
           FUNCTION(KEYMGMT_SETTABLE_PARAMS, settable_params),               \
           FUNCTION(KEYMGMT_GEN_INIT, new_generator_##set),                  \
           FUNCTION(KEYMGMT_GEN_SET_PARAMS, set_generator_params),           \
           FUNCTION(KEYMGMT_GEN_SETTABLE_PARAMS, settable_generator_params), \
           FUNCTION(KEYMGMT_GEN, generate),                                  \
           FUNCTION(KEYMGMT_GEN_CLEANUP, free_generator),                    \
           OSSL_DISPATCH_END},

EACH_SET(CONSTRUCTORS)

const OSSL_DISPATCH KEYMGMT_FUNCTIONS[SET_COUNT][KEYMGMT_FUNCTION_COUNT] = {EACH_SET(FUNCTIONS)};
