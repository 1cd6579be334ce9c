#include "key.h"

#include <string.h>

#include "device.h"
#include "kyanite_x25519.h"

#define IN(key, part) ((kyanite_input){(key)->parts[part], part_length((key)->set, part)})
#define OUT(key, part) ((kyanite_output){(key)->parts[part], part_length((key)->set, part)})

/* dk ends with ek, H(ek) and z: FIPS 203, algorithm 16. */
#define BYTES_AFTER_EK 64u

const char *const PART_NAMES[PART_COUNT] = {OSSL_PKEY_PARAM_PUB_KEY, OSSL_PKEY_PARAM_PRIV_KEY,
                                            OSSL_PKEY_PARAM_ML_KEM_SEED /* and ML-DSA's */};

size_t part_length(const parameter_set *set, key_part part) {
  if (set->scheme == SCHEME_X25519) return part == SEED ? 0 : KYANITE_X25519_BYTES;
  if (set->scheme == SCHEME_KEM) {
    const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set->level);
    return part == PUBLIC ? sizes->ek : part == PRIVATE ? sizes->dk : KYANITE_KEM_SEED_BYTES;
  }
  const kyanite_dsa_sizes *sizes = kyanite_dsa_sizes_of(set->level);
  return part == PUBLIC ? sizes->pk : part == PRIVATE ? sizes->sk : KYANITE_SEED_BYTES;
}

size_t output_length(const parameter_set *set) {
  switch (set->scheme) {
    case SCHEME_KEM: return kyanite_kem_sizes_of(set->level)->c;
    case SCHEME_DSA: return kyanite_dsa_sizes_of(set->level)->sig;
    default: return KYANITE_X25519_BYTES;
  }
}

/* Secrets go on the secure heap, if the program has one. OpenSSL reports a lack of memory. */
static bool allocate(key_object *key, key_part part) {
  const size_t length = part_length(key->set, part);
  key->parts[part] = part == PUBLIC ? OPENSSL_zalloc(length) : OPENSSL_secure_zalloc(length);
  return key->parts[part] != NULL;
}

static void empty(key_object *key) {
  for (key_part part = 0; part < PART_COUNT; part++) {
    OPENSSL_secure_clear_free(key->parts[part], part_length(key->set, part));
    key->parts[part] = NULL;
  }
}

key_object *key_new(const provider_context *provider, const parameter_set *set) {
  key_object *key = OPENSSL_malloc(sizeof *key);
  if (key) *key = (key_object){provider, set, {NULL}, NULL, false, SUCCESS};
  return key;
}

static void hold(key_object *key, held_key *held) {
  key->held = held;
  held->users++;
}

key_object *key_new_held(const provider_context *provider, const parameter_set *set,
                         const uint8_t *public_key, held_key *held) {
  key_object *key = key_new(provider, set);
  if (!key || !allocate(key, PUBLIC)) {
    key_free(key);
    return NULL;
  }
  memcpy(key->parts[PUBLIC], public_key, part_length(set, PUBLIC));
  key->checked = true; /* The token tested the pair, and its wrap binds the halves. */
  hold(key, held);
  return key;
}

void key_free(key_object *key) {
  if (!key) return;
  if (key->held && --key->held->users == 0) key->held->destroy(key->held);
  empty(key);
  OPENSSL_free(key);
}

key_object *key_copy(key_object *key, bool with_public, bool with_private) {
  key_object *copy = key_new(key->provider, key->set);
  if (!copy) return NULL;
  for (key_part part = 0; part < PART_COUNT; part++) {
    if (!key->parts[part] || !(with_private || (with_public && part == PUBLIC))) continue;
    if (!allocate(copy, part)) {
      key_free(copy);
      return NULL;
    }
    memcpy(copy->parts[part], key->parts[part], part_length(key->set, part));
  }
  if (key->held && with_private) hold(copy, key->held);
  copy->checked = key->checked;
  return copy;
}

bool key_has(const key_object *key, key_part part) {
  return key && (key->parts[part] || (part == PRIVATE && key->held));
}

int key_refuse_export(const key_object *key) {
  return report(key->provider, failure(REASON_STAYS_IN_TOKEN,
                                       "%s: only its public key can be written or given to "
                                       "another provider",
                                       key->set->name));
}

static outcome derive_x25519(const key_object *key, key_object *derived) {
  const kyanite_source seed = kyanite_from_memory(IN(key, PRIVATE));
  uint8_t echo[KYANITE_X25519_BYTES]; /* The core gives the private key back. */
  const outcome result = LOGGED(key->provider, key->set->name, "keygen",
                                kyanite_x25519_keygen(device_begin(), seed, OUT(derived, PUBLIC),
                                                      (kyanite_output){echo, sizeof echo}));
  OPENSSL_cleanse(echo, sizeof echo);
  return result;
}

/* Has the core check the key's most basic part, and puts what follows from it into `derived`. */
static outcome derive(const key_object *key, key_object *derived) {
  const provider_context *provider = key->provider;
  const parameter_set *set = key->set;
  const bool is_kem = set->scheme == SCHEME_KEM;
  if (set->scheme == SCHEME_X25519) return derive_x25519(key, derived);
  if (key->parts[SEED]) {
    const kyanite_output pk = OUT(derived, PUBLIC), sk = OUT(derived, PRIVATE);
    return is_kem ? RUN(provider, set, "keygen", kyanite_kem_keygen, IN(key, SEED), pk, sk)
                  : RUN(provider, set, "keygen", kyanite_dsa_keygen, IN(key, SEED), pk, sk);
  }
  if (!is_kem) {
    return RUN(provider, set, "check_sk", kyanite_dsa_check_sk, IN(key, PRIVATE),
               OUT(derived, PUBLIC));
  }
  const kyanite_input dk = IN(key, PRIVATE);
  const kyanite_output ek = OUT(derived, PUBLIC);
  memcpy(ek.data, dk.data + dk.length - BYTES_AFTER_EK - ek.length, ek.length);
  /* The trial's m is H(ek), so that a key loads where the program has no random generator. */
  const kyanite_input m = {dk.data + dk.length - BYTES_AFTER_EK, KYANITE_SEED_BYTES};
  return RUN(provider, set, "pairwise", kyanite_kem_pairwise, dk, m);
}

/* Checks a private key, and adds the parts that it lacks. */
static int complete(key_object *key) {
  key_object derived = {.set = key->set};
  int ok = allocate(&derived, PUBLIC) && (!key->parts[SEED] || allocate(&derived, PRIVATE)) &&
           report(key->provider, derive(key, &derived));
  for (key_part part = 0; ok && part < PART_COUNT; part++) {
    if (!derived.parts[part]) continue;
    if (!key->parts[part]) {
      key->parts[part] = derived.parts[part];
      derived.parts[part] = NULL;
    } else if (CRYPTO_memcmp(key->parts[part], derived.parts[part], part_length(key->set, part))) {
      ok = report(key->provider, failure(KYANITE_ERR_KEY_MISMATCH, "%s: %s does not match",
                                         key->set->name, PART_NAMES[part]));
    }
  }
  empty(&derived);
  return ok;
}

/* Any string of the right length is an ML-DSA or an X25519 public key. */
static outcome check_public(const key_object *key) {
  if (key->set->scheme != SCHEME_KEM) return SUCCESS;
  return RUN(key->provider, key->set, "check_ek", kyanite_kem_check_ek, IN(key, PUBLIC));
}

/* OpenSSL hands a key from another provider over just before an operation. If that import fails, it
 * drops the error and runs the operation in the other provider. So an import that may be such a
 * hand-over, of a whole pair or of a valid public key, must succeed whatever the core does. */
static int admit(key_object *key) {
  if (key->parts[PUBLIC] && key->parts[PRIVATE]) return 1;
  key->checked = true;
  if (key->parts[PRIVATE] || key->parts[SEED]) return complete(key);
  if (!key->parts[PUBLIC]) {
    return report(key->provider, failure(REASON_MISSING_KEY, "%s: none given", key->set->name));
  }
  const outcome result = check_public(key);
  if (result.reason == KYANITE_ERR_MODULUS) return report(key->provider, result);
  /* Encapsulation repeats the modulus check, so only the error has to be kept. */
  key->untold = result;
  return 1;
}

int key_import(key_object *key, const OSSL_PARAM params[], const char *const names[PART_COUNT]) {
  if (key->parts[PUBLIC]) {
    return report(key->provider, failure(REASON_KEY_IS_SET, "%s", key->set->name));
  }
  int ok = 1;
  for (key_part part = 0; ok && part < PART_COUNT; part++) {
    bool given = false;
    const size_t length = part_length(key->set, part);
    if (!names[part] || !length || !locate_filled(params, names[part])) continue;
    ok = allocate(key, part) &&
         read_exactly(key->provider, params, names[part], key->parts[part], length, &given);
  }
  key->checked = false;
  if (ok && admit(key)) return 1;
  empty(key);
  return 0;
}

int key_generate(key_object *key, const uint8_t *seed) {
  const key_part first = part_length(key->set, SEED) ? SEED : PRIVATE;
  const size_t length = part_length(key->set, first);
  if (!allocate(key, first)) return 0;
  if (seed) {
    memcpy(key->parts[first], seed, length);
  } else if (!report(key->provider, random_bytes(key->provider, key->parts[first], length))) {
    return 0;
  }
  return admit(key);
}

/* Uses a held key once. The core unwraps it only if it belongs with its public key. */
static int try_held(const key_object *key) {
  const size_t length = output_length(key->set);
  uint8_t *zeros = OPENSSL_zalloc(length), secret[KYANITE_SEED_BYTES];
  if (!zeros) return 0;
  const kyanite_message empty = {{NULL, 0}, NULL, NULL};
  const kyanite_output sig = {zeros, length}, k = {secret, sizeof secret};
  const outcome result =
      key->set->scheme == SCHEME_KEM
          ? key->held->decapsulate(key, (kyanite_input){zeros, length}, k)
          : key->held->sign(key, false, KYANITE_PURE, (kyanite_input){NULL, 0}, &empty, sig);
  OPENSSL_cleanse(secret, sizeof secret);
  OPENSSL_clear_free(zeros, length);
  return report(key->provider, result);
}

int key_validate(key_object *key) {
  if (key->held) return try_held(key);
  return key->parts[PRIVATE] ? complete(key) : report(key->provider, check_public(key));
}

int key_prepare(key_object *key) {
  device_lock();
  int ok = report(key->provider, key->untold);
  key->untold = SUCCESS;
  /* Only success is remembered, so a passing fault does not disable a server's key. */
  if (ok && !key->checked) ok = key->checked = key_validate(key);
  device_unlock();
  return ok;
}
