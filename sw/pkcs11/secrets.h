/* Secret keys: what a KEM's shared secret becomes. They live in the host's memory. */
#ifndef KYANITE_PKCS11_SECRETS_H
#define KYANITE_PKCS11_SECRETS_H

#include "attributes.h"

/* Whether there is a secret key of this type and length. */
bool kp_is_secret_key(CK_ULONG key_type, CK_ULONG length);

#endif
