/* The two schemes, the hashes of pre-hash signing, and the mechanisms that offer them. */
#ifndef KYANITE_PKCS11_ALGORITHMS_H
#define KYANITE_PKCS11_ALGORITHMS_H

#include "module.h"

/* CKA_PARAMETER_SET counts from 1, in the order of kyanite_kem and kyanite_dsa. */
#define KP_FIRST_SET 1u
#define KP_SETS 3u
/* ML-DSA-87's. */
#define KP_LONGEST_PUBLIC_KEY 2592u
#define KP_LONGEST_EXPANDED_KEY 4896u

/* The DER of one of NIST's identifiers, 2.16.840.1.101.3.4.family.arc. */
#define KP_NIST_OID(family, arc) 0x06, 9, 0x60, 0x86, 0x48, 1, 101, 3, 4, (family), (arc)
#define KP_OID_BYTES 11u
#define KP_HASH_FAMILY 2

typedef struct {
  kyanite_token_scheme scheme;
  CK_ULONG key_type, generator;
  uint32_t cap; /* Its bit in the core's CAPS register. */
  size_t seed_bytes;
  uint8_t family, first_arc; /* Of its sets' identifiers. */
} kp_scheme;

/* Each is null if there is none. */
const kp_scheme *kp_scheme_of_type(CK_ULONG key_type);
const kp_scheme *kp_scheme_of(const kyanite_token_object *record);
size_t kp_public_length(const kp_scheme *scheme, uint32_t set);

typedef struct {
  CK_ULONG signing; /* The mechanism that hashes with it and signs, or CKM_HASH_ML_DSA if none. */
  CK_ULONG digest;  /* What the parameter of CKM_HASH_ML_DSA calls it, or 0 for a SHAKE. */
  const char *name; /* libcrypto's. */
  uint8_t arc, length;
} kp_hash;

const kp_hash *kp_hash_of_digest(CK_ULONG digest);

typedef struct {
  CK_ULONG type;
  const kp_scheme *scheme;
  CK_FLAGS uses;
  const kp_hash *hash; /* If the mechanism itself names one. */
} kp_mechanism;

/* Fails unless the core offers the mechanism for this `use`, a CKF_ flag. Only a signature's may
 * have a parameter, which is left to the caller. */
CK_RV kp_choose_mechanism(const CK_MECHANISM *given, CK_FLAGS use, kp_mechanism *mechanism);

#endif
