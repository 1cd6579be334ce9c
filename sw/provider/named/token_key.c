#define _GNU_SOURCE
#include "token_key.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "device.h"
#include "log.h"

#define FOLDER_VARIABLE "KYANITE_TOKEN"
#define PIN_VARIABLE "KYANITE_PIN"
#define PASSPHRASE_BYTES 1024 /* OpenSSL's own limit. */

/* The keys of one folder share its login and its cache of slots. The last one logs out. */
typedef struct open_token {
  kyanite_token *token;
  unsigned users;
  LIST_ENTRY(open_token) others;
  char folder[];
} open_token;

/* It and the counts of users change under device_lock. */
static LIST_HEAD(, open_token) open_tokens;

typedef struct {
  held_key held;
  open_token *home;
  kyanite_token_object *object;
  log_text label;
} token_key;

static int reason_of(kyanite_token_status status, kyanite_status driver) {
  switch (status) {
    case KYANITE_TOKEN_ERR_PIN: return REASON_PIN;
    case KYANITE_TOKEN_ERR_NO_DEVICE: return KYANITE_ERR_NO_DEVICE;
    case KYANITE_TOKEN_ERR_UNSUPPORTED: return KYANITE_ERR_UNSUPPORTED;
    default: return driver == KYANITE_OK ? REASON_TOKEN : (int)driver;
  }
}

outcome token_outcome(kyanite_token_status status) {
  const kyanite_token_report *last = kyanite_token_last();
  if (status == KYANITE_TOKEN_OK) return SUCCESS;
  return failure(reason_of(status, last->driver), "%s", last->message);
}

const parameter_set *token_key_set(const kyanite_token_object *key) {
  const scheme_kind scheme = key->scheme == KYANITE_TOKEN_ML_KEM ? SCHEME_KEM : SCHEME_DSA;
  const parameter_set *set = SETS;
  while (set->scheme != scheme || set->level != key->set) set++; /* The library has checked it. */
  return set;
}

static open_token *add_token(const provider_context *provider, const char *folder) {
  open_token *added = OPENSSL_zalloc(sizeof *added + strlen(folder) + 1);
  if (!added) return NULL;
  if (!report(provider, token_outcome(kyanite_token_open(folder, device_name(), &added->token)))) {
    OPENSSL_free(added);
    return NULL;
  }
  strcpy(added->folder, folder);
  LIST_INSERT_HEAD(&open_tokens, added, others);
  return added;
}

static open_token *share_token(const provider_context *provider, const char *path) {
  char *real = realpath(path, NULL);
  const char *folder = real ? real : path; /* The library will say what is wrong with it. */
  open_token *found;
  device_lock();
  LIST_FOREACH(found, &open_tokens, others) {
    if (strcmp(found->folder, folder) == 0) break;
  }
  if (!found) found = add_token(provider, folder);
  if (found) found->users++;
  device_unlock();
  free(real);
  return found;
}

static void release_token(open_token *home) {
  device_lock();
  const bool last = --home->users == 0;
  if (last) LIST_REMOVE(home, others);
  device_unlock();
  if (!last) return;
  kyanite_token_close(home->token);
  OPENSSL_free(home);
}

static const char *setting(const char *variable) {
  const char *text = secure_getenv(variable);
  return text && *text ? text : NULL;
}

static outcome log_in_with(kyanite_token *token, const char *pin, size_t length) {
  const kyanite_input bytes = {(const uint8_t *)pin, length};
  return token_outcome(kyanite_token_login(token, KYANITE_TOKEN_USER, bytes));
}

/* For every key, so that one key's PIN does not let a caller without it load another. */
static outcome log_in(kyanite_token *token, OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {
  const char *pin = setting(PIN_VARIABLE);
  if (pin) return log_in_with(token, pin, strlen(pin));
  char typed[PASSPHRASE_BYTES], subject[] = "the Kyanite token (its user's PIN)";
  size_t length = 0;
  const OSSL_PARAM params[] = {
      OSSL_PARAM_utf8_string(OSSL_PASSPHRASE_PARAM_INFO, subject, sizeof subject - 1),
      OSSL_PARAM_END};
  const outcome result =
      ask && ask(typed, sizeof typed, &length, params, argument)
          ? log_in_with(token, typed, length)
          : failure(REASON_PIN, "none was given; set " PIN_VARIABLE ", or pass it as a password");
  OPENSSL_cleanse(typed, sizeof typed);
  return result;
}

static outcome finish(const key_object *key, const char *operation, kyanite_token_status status) {
  const outcome result = token_outcome(status);
  log_write(key->provider, (log_entry){key->set->name, operation, kyanite_token_last()->cycles,
                                       result.reason, &((const token_key *)key->held)->label});
  if (result.reason == KYANITE_OK) return result;
  return failure(result.reason, "%s %s: %s", key->set->name, operation, result.detail);
}

static outcome sign(const key_object *key, bool deterministic, kyanite_format format,
                    kyanite_input context, const kyanite_message *message, kyanite_output sig) {
  const token_key *own = (const token_key *)key->held;
  return IF_LOG_WORKS(key->provider,
                      finish(key, "sign",
                             kyanite_token_sign(own->home->token, own->object, deterministic,
                                                format, context, message, sig)));
}

static outcome decapsulate(const key_object *key, kyanite_input c, kyanite_output k) {
  const token_key *own = (const token_key *)key->held;
  return IF_LOG_WORKS(
      key->provider,
      finish(key, "decaps", kyanite_token_decapsulate(own->home->token, own->object, c, k)));
}

static void destroy(held_key *held) {
  token_key *own = (token_key *)held;
  if (own->home) release_token(own->home);
  kyanite_token_free(own->object);
  OPENSSL_free(own);
}

/* Nobody is asked for a PIN until the token is known to have the key. */
static int open_key(const provider_context *provider, token_key *own,
                    const kyanite_token_reference *reference, OSSL_PASSPHRASE_CALLBACK *ask,
                    void *argument) {
  const char *folder = setting(FOLDER_VARIABLE);
  own->home = share_token(provider, folder ? folder : reference->folder);
  if (!own->home) return 0;
  kyanite_token *token = own->home->token;
  kyanite_token_info info;
  return report(provider, token_outcome(kyanite_token_describe(token, &info))) &&
         report(provider, token_outcome(kyanite_token_resolve(token, reference, &own->object))) &&
         report(provider, log_in(token, ask, argument));
}

key_object *token_key_load(const provider_context *provider,
                           const kyanite_token_reference *reference, OSSL_PASSPHRASE_CALLBACK *ask,
                           void *argument) {
  token_key *own = OPENSSL_zalloc(sizeof *own);
  if (!own) return NULL;
  own->held = (held_key){sign, decapsulate, destroy, 0};
  key_object *key = NULL;
  if (open_key(provider, own, reference, ask, argument)) {
    /* The token's label, which the wrap binds. Anyone can write another into a reference file. */
    log_escape(own->object->label, &own->label);
    key = key_new_held(provider, token_key_set(&reference->key), reference->key.value.data,
                       &own->held);
  }
  if (!key) destroy(&own->held);
  return key;
}
