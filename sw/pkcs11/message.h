/* A signature that is being made or verified: its key, its parameters and its message so far. */
#ifndef KYANITE_PKCS11_MESSAGE_H
#define KYANITE_PKCS11_MESSAGE_H

#include <openssl/evp.h>

#include "algorithms.h"
#include "object.h"

typedef struct {
  kp_object *key; /* Null while none is in progress. */
  bool deterministic, in_parts;
  uint8_t context[KYANITE_MAX_CONTEXT_BYTES];
  size_t context_length;
  const kp_hash *hash; /* Null for pure ML-DSA. */
  EVP_MD_CTX *hasher;  /* Null if the client gives the digest. */
  /* A pure message's parts. To feed the core part by part would let a slow client hold it. */
  BUF_MEM *parts;
  uint8_t prehashed[KP_OID_BYTES + EVP_MAX_MD_SIZE];
  kyanite_output signature; /* From C_VerifySignatureInit. */
} kp_signing;

CK_RV kp_begin_signing(kp_signing *signing, const kp_mechanism *mechanism,
                       const CK_MECHANISM *given, kp_object *key);
CK_RV kp_add_part(kp_signing *signing, kyanite_input part);
/* What the core takes. It comes of the parts so far if `whole` is null. */
CK_RV kp_finish_message(kp_signing *signing, const kyanite_input *whole, kyanite_format *format,
                        kyanite_message *message);
void kp_end_signing(kp_signing *signing);

#endif
