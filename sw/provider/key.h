/* A key of any scheme, and its checks on the core. */
#ifndef KYANITE_PROVIDER_KEY_H
#define KYANITE_PROVIDER_KEY_H

#include <stdatomic.h>

#include "provider.h"

typedef enum { PUBLIC, PRIVATE, SEED, PART_COUNT } key_part;

typedef struct key_object key_object;

/* A private key that a token holds, and that the provider can only use. Copies share it. */
typedef struct held_key {
  outcome (*sign)(const key_object *key, bool deterministic, kyanite_format format,
                  kyanite_input context, const kyanite_message *message, kyanite_output sig);
  outcome (*decapsulate)(const key_object *key, kyanite_input c, kyanite_output k);
  void (*destroy)(struct held_key *held);
  atomic_uint users;
} held_key;

/* Once it has a public part, only the last two fields change, under device_lock. */
struct key_object {
  const provider_context *provider;
  const parameter_set *set;
  uint8_t *parts[PART_COUNT]; /* In FIPS byte order, or null. PRIVATE is the expanded key. */
  held_key *held;             /* If not null, it stands for PRIVATE and SEED. */
  atomic_bool checked;
  outcome untold; /* A device error during the import, which the next operation reports. */
};

/* OpenSSL's names for the parts. */
extern const char *const PART_NAMES[PART_COUNT];

/* An X25519 key has no SEED: its PRIVATE part is the random bytes. */
size_t part_length(const parameter_set *set, key_part part);

/* The length of a ciphertext, a signature or an X25519 secret. */
size_t output_length(const parameter_set *set);

key_object *key_new(const provider_context *provider, const parameter_set *set);
key_object *key_new_held(const provider_context *provider, const parameter_set *set,
                         const uint8_t *public_key, held_key *held);
void key_free(key_object *key);
key_object *key_copy(key_object *key, bool with_public, bool with_private);

/* Whether the key can do what needs this part, which is PUBLIC or PRIVATE. */
bool key_has(const key_object *key, key_part part);

/* Reports that a held key's secrets were asked for, and returns 0. */
int key_refuse_export(const key_object *key);

/* Fills an empty key from the parameters that `names` gives for its parts. A name may be null. */
int key_import(key_object *key, const OSSL_PARAM params[], const char *const names[PART_COUNT]);

/* Fills an empty key from `seed`, or from random bytes if that is null. */
int key_generate(key_object *key, const uint8_t *seed);

/* Checks on the core that the parts are well formed and belong together. */
int key_validate(key_object *key);

/* Must succeed before each operation. It runs a check that the import put off. */
int key_prepare(key_object *key);

#endif
