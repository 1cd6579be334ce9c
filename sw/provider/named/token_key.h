/* Private keys that stay in a token. */
#ifndef KYANITE_PROVIDER_TOKEN_KEY_H
#define KYANITE_PROVIDER_TOKEN_KEY_H

#include "key.h"
#include "kyanite_token.h"

/* Turns what this thread's last call to the token library gave into an outcome. */
outcome token_outcome(kyanite_token_status status);

const parameter_set *token_key_set(const kyanite_token_object *key);

/* Logs in, and reads all that the key will need: a server may then fork, clear its environment and
 * give up its rights. `ask` is for the PIN, unless KYANITE_PIN has it. Null follows an error. */
key_object *token_key_load(const provider_context *provider,
                           const kyanite_token_reference *reference, OSSL_PASSPHRASE_CALLBACK *ask,
                           void *argument);

#endif
