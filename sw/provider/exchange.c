/* The X25519 key exchange. OpenSSL's X25519MLKEM768 fetches its classical half from here too. */
#include "device.h"
#include "key.h"
#include "kyanite_x25519.h"

typedef struct {
  const provider_context *provider;
  key_object *key, *peer;
} exchange_context;

static void *new_context(void *provider) {
  exchange_context *exchange = OPENSSL_zalloc(sizeof *exchange);
  if (exchange) exchange->provider = provider;
  return exchange;
}

static void free_context(void *exchange) {
  exchange_context *own = exchange;
  if (own) key_free(own->peer);
  OPENSSL_free(own);
}

static int lacks(const exchange_context *exchange, const char *what) {
  return report(exchange->provider, failure(REASON_MISSING_KEY, "X25519: %s", what));
}

/* It keeps a copy, since OpenSSL may let a peer go that a duplicate of this context still uses. */
static int set_peer(void *context, void *peer) {
  exchange_context *exchange = context;
  if (!key_has(peer, PUBLIC)) return lacks(exchange, "the peer's public key");
  key_object *copy = key_copy(peer, true, false);
  if (!copy) return 0;
  key_free(exchange->peer);
  exchange->peer = copy;
  return 1;
}

static void *duplicate(void *context) {
  const exchange_context *exchange = context;
  exchange_context *copy = new_context((void *)exchange->provider);
  if (copy) copy->key = exchange->key;
  if (!copy || !exchange->peer || set_peer(copy, exchange->peer)) return copy;
  free_context(copy);
  return NULL;
}

static int start(void *context, void *key, const OSSL_PARAM params[]) {
  exchange_context *exchange = context;
  (void)params;
  if (!key_has(key, PRIVATE)) return lacks(exchange, "the private key");
  exchange->key = key;
  return 1;
}

/* With no `secret`, this only gives its length. */
static int derive(void *context, uint8_t *secret, size_t *length, size_t room) {
  const exchange_context *exchange = context;
  const provider_context *provider = exchange->provider;
  const size_t n = KYANITE_X25519_BYTES;
  if (!exchange->peer) return lacks(exchange, "the peer's public key");
  if (secret) {
    if (room < n) return report(provider, failure(REASON_SMALL_BUFFER, "%zu bytes are needed", n));
    const kyanite_source sk = kyanite_from_memory((kyanite_input){exchange->key->parts[PRIVATE], n});
    const kyanite_input pk = {exchange->peer->parts[PUBLIC], n};
    const kyanite_sink k = kyanite_to_memory((kyanite_output){secret, n});
    if (!key_prepare(exchange->key) ||
        !report(provider, LOGGED(provider, exchange->key->set->name, "shared",
                                 kyanite_x25519_shared(device_begin(), sk, pk, k)))) {
      OPENSSL_cleanse(secret, n);
      return 0;
    }
  }
  *length = n;
  return 1;
}

const OSSL_DISPATCH EXCHANGE_FUNCTIONS[] = {FUNCTION(KEYEXCH_NEWCTX, new_context),
                                            FUNCTION(KEYEXCH_FREECTX, free_context),
                                            FUNCTION(KEYEXCH_DUPCTX, duplicate),
                                            FUNCTION(KEYEXCH_INIT, start),
                                            FUNCTION(KEYEXCH_SET_PEER, set_peer),
                                            FUNCTION(KEYEXCH_DERIVE, derive),
                                            OSSL_DISPATCH_END};
