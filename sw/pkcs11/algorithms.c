#include "algorithms.h"

#include "kyanite_regs.h"

static const kp_scheme schemes[] = {
    {KYANITE_TOKEN_ML_KEM, CKK_ML_KEM, CKM_ML_KEM_KEY_PAIR_GEN, KYANITE_CAPS_KEM_MASK,
     KYANITE_KEM_SEED_BYTES, 4, 1},
    {KYANITE_TOKEN_ML_DSA, CKK_ML_DSA, CKM_ML_DSA_KEY_PAIR_GEN, KYANITE_CAPS_DSA_MASK,
     KYANITE_SEED_BYTES, 3, 17},
};
#define KEM (&schemes[0])
#define DSA (&schemes[1])

static const kp_hash hashes[] = {
    {CKM_HASH_ML_DSA_SHA224, CKM_SHA224, "SHA2-224", 4, 28},
    {CKM_HASH_ML_DSA_SHA256, CKM_SHA256, "SHA2-256", 1, 32},
    {CKM_HASH_ML_DSA_SHA384, CKM_SHA384, "SHA2-384", 2, 48},
    {CKM_HASH_ML_DSA_SHA512, CKM_SHA512, "SHA2-512", 3, 64},
    {CKM_HASH_ML_DSA, CKM_SHA512_224, "SHA2-512/224", 5, 28},
    {CKM_HASH_ML_DSA, CKM_SHA512_256, "SHA2-512/256", 6, 32},
    {CKM_HASH_ML_DSA_SHA3_224, CKM_SHA3_224, "SHA3-224", 7, 28},
    {CKM_HASH_ML_DSA_SHA3_256, CKM_SHA3_256, "SHA3-256", 8, 32},
    {CKM_HASH_ML_DSA_SHA3_384, CKM_SHA3_384, "SHA3-384", 9, 48},
    {CKM_HASH_ML_DSA_SHA3_512, CKM_SHA3_512, "SHA3-512", 10, 64},
    {CKM_HASH_ML_DSA_SHAKE128, 0, "SHAKE-128", 11, 32},
    {CKM_HASH_ML_DSA_SHAKE256, 0, "SHAKE-256", 12, 64},
};

static const kp_mechanism plain_mechanisms[] = {
    {CKM_ML_KEM_KEY_PAIR_GEN, KEM, CKF_GENERATE_KEY_PAIR, NULL},
    {CKM_ML_KEM, KEM, CKF_ENCAPSULATE | CKF_DECAPSULATE, NULL},
    {CKM_ML_DSA_KEY_PAIR_GEN, DSA, CKF_GENERATE_KEY_PAIR, NULL},
    {CKM_ML_DSA, DSA, CKF_SIGN | CKF_VERIFY, NULL},
    {CKM_HASH_ML_DSA, DSA, CKF_SIGN | CKF_VERIFY, NULL},
};

const kp_scheme *kp_scheme_of_type(CK_ULONG key_type) {
  return key_type == KEM->key_type ? KEM : key_type == DSA->key_type ? DSA : NULL;
}

const kp_scheme *kp_scheme_of(const kyanite_token_object *record) {
  return record->scheme == KEM->scheme ? KEM : record->scheme == DSA->scheme ? DSA : NULL;
}

size_t kp_public_length(const kp_scheme *scheme, uint32_t set) {
  return scheme == KEM ? kyanite_kem_sizes_of(set)->ek : kyanite_dsa_sizes_of(set)->pk;
}

const kp_hash *kp_hash_of_digest(CK_ULONG digest) {
  for (size_t i = 0; digest && i < KP_COUNT(hashes); i++) {
    if (hashes[i].digest == digest) return &hashes[i];
  }
  return NULL;
}

typedef struct {
  kp_mechanism rows[KP_COUNT(plain_mechanisms) + KP_COUNT(hashes)];
  size_t count;
} mechanism_list;

static void offer(mechanism_list *list, kp_mechanism mechanism) {
  if (kp_module.caps & mechanism.scheme->cap) list->rows[list->count++] = mechanism;
}

static mechanism_list offered(void) {
  mechanism_list list = {.count = 0};
  for (size_t i = 0; i < KP_COUNT(plain_mechanisms); i++) offer(&list, plain_mechanisms[i]);
  for (const kp_hash *hash = hashes; hash < hashes + KP_COUNT(hashes); hash++) {
    if (hash->signing == CKM_HASH_ML_DSA) continue;
    offer(&list, (kp_mechanism){hash->signing, DSA, CKF_SIGN | CKF_VERIFY, hash});
  }
  return list;
}

static CK_RV find_mechanism(CK_ULONG type, kp_mechanism *mechanism) {
  const mechanism_list list = offered();
  for (size_t i = 0; i < list.count; i++) {
    *mechanism = list.rows[i];
    if (mechanism->type == type) return CKR_OK;
  }
  return CKR_MECHANISM_INVALID;
}

CK_RV kp_choose_mechanism(const CK_MECHANISM *given, CK_FLAGS use, kp_mechanism *mechanism) {
  if (!given) return CKR_ARGUMENTS_BAD;
  KP_TRY(find_mechanism(given->type, mechanism));
  if (!(mechanism->uses & use)) return CKR_MECHANISM_INVALID;
  const bool may_have_parameter = given->parameter && mechanism->uses & CKF_SIGN;
  return given->length && !may_have_parameter ? CKR_MECHANISM_PARAM_INVALID : CKR_OK;
}

CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_ULONG *types, CK_ULONG *room) {
  KP_ENTER();
  KP_TRY(kp_require_token(slot));
  const mechanism_list list = offered();
  KP_TRY(kp_report_length(types, room, list.count));
  for (size_t i = 0; types && i < list.count; i++) types[i] = list.rows[i].type;
  return CKR_OK;
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_ULONG type, CK_MECHANISM_INFO *info) {
  KP_ENTER();
  KP_TRY(kp_require_token(slot));
  if (!info) return CKR_ARGUMENTS_BAD;
  kp_mechanism mechanism;
  KP_TRY(find_mechanism(type, &mechanism));
  *info = (CK_MECHANISM_INFO){kp_public_length(mechanism.scheme, 0),
                              kp_public_length(mechanism.scheme, KP_SETS - 1),
                              CKF_HW | mechanism.uses};
  return CKR_OK;
}
