/* Each known-answer test leaves its results side by side in the work buffer, and the core compares
 * their SHA3-256 with a digest below. The tests derive those digests with other libraries. */
#include "kyanite_self_test.h"

#include "kyanite_command.h"

#define DIGEST_BYTES 32u

static const uint8_t HASH_ANSWER[DIGEST_BYTES] = {
    0x7A, 0x6E, 0xDF, 0x51, 0x15, 0xF5, 0xAE, 0x92, 0x02, 0xCD, 0xF5, 0x33, 0x31, 0x12, 0xEC, 0xB8,
    0xE0, 0x3D, 0x4B, 0x2D, 0xF4, 0xD8, 0x93, 0xA7, 0xBF, 0xBF, 0x20, 0x61, 0x5A, 0x84, 0x55, 0x84};
static const uint8_t KMAC_ANSWER[DIGEST_BYTES] = {
    0xE6, 0x85, 0x57, 0x4D, 0x49, 0xAF, 0xB1, 0x4C, 0x85, 0x36, 0xA0, 0xC2, 0xCA, 0xEA, 0x59, 0xCF,
    0x01, 0x7A, 0xA9, 0x07, 0x42, 0x34, 0x10, 0xAD, 0xD4, 0x0E, 0xEA, 0xCD, 0x7A, 0xC7, 0x3C, 0xA8};
static const uint8_t KEM_ANSWER[DIGEST_BYTES] = {
    0xEC, 0x31, 0x0F, 0x86, 0x90, 0x26, 0x52, 0x40, 0xD8, 0x5C, 0xBE, 0xC8, 0x85, 0x57, 0x1D, 0x2E,
    0xF1, 0xAB, 0x50, 0x0B, 0x41, 0xF5, 0x8D, 0xC8, 0xAF, 0x79, 0x5F, 0xA0, 0x93, 0xB1, 0x3E, 0x16};
static const uint8_t DSA_ANSWER[DIGEST_BYTES] = {
    0xF2, 0x1D, 0xEB, 0xBA, 0xA8, 0x2A, 0xFE, 0xB3, 0x72, 0x80, 0xF0, 0x93, 0x10, 0xEB, 0xAC, 0xCA,
    0xC3, 0x35, 0x87, 0x93, 0xC5, 0x1A, 0x6F, 0x6D, 0x96, 0x30, 0xC9, 0xA4, 0x07, 0x6A, 0xC2, 0x66};
static const uint8_t DSA_44_ANSWER[DIGEST_BYTES] = {
    0x23, 0xA4, 0xCA, 0xF0, 0x0B, 0x96, 0xB9, 0x12, 0x7C, 0x53, 0x8F, 0x3E, 0x2B, 0x0C, 0x67, 0xE3,
    0x53, 0x5A, 0x59, 0x6B, 0x88, 0xC6, 0x91, 0xE4, 0x05, 0xBC, 0xA4, 0x3A, 0x78, 0x09, 0x3A, 0x38};
static const uint8_t SABER_ANSWER[DIGEST_BYTES] = {
    0x3E, 0x81, 0xDE, 0x19, 0x6F, 0x06, 0x6D, 0xE1, 0x0D, 0x7C, 0x85, 0x8B, 0x66, 0xA3, 0x15, 0xFF,
    0x90, 0x81, 0x0A, 0xAA, 0x2B, 0xC7, 0x21, 0x41, 0x69, 0x5A, 0xCC, 0x52, 0xAA, 0xBB, 0x58, 0x9E};
static const uint8_t X25519_ANSWER[DIGEST_BYTES] = {
    0x59, 0xCE, 0x29, 0xE2, 0xA7, 0x6F, 0xD3, 0x7B, 0x7A, 0x42, 0xCC, 0x5A, 0x6B, 0x9C, 0xF1, 0xB0,
    0x1C, 0xB8, 0x57, 0xE5, 0x89, 0x95, 0x36, 0x17, 0xD8, 0x83, 0xEF, 0x4E, 0xF0, 0x5A, 0xF9, 0x22};
static const uint8_t XWING_ANSWER[DIGEST_BYTES] = {
    0x3F, 0x34, 0xD2, 0xD4, 0x3D, 0x2D, 0x33, 0xAC, 0xE5, 0xAE, 0x9E, 0x46, 0x7B, 0x81, 0x13, 0x90,
    0xED, 0x9C, 0xDF, 0xE9, 0x45, 0x39, 0x43, 0x96, 0xFE, 0x06, 0x35, 0x45, 0x24, 0xA3, 0xF5, 0x58};

/* Signing this message takes an attempt that only the norm of z rejects, one that only the low bits
 * reject, and one that only the count of hints rejects. ML-DSA-65 has no other rejection. */
static const uint8_t DSA_MESSAGE[] = {0x39, 0x0B};

/* With the key that test_dsa_44 makes, only the norm of c * t0 rejects this one's first attempt. */
static const uint8_t DSA_44_MESSAGE[] = {0x00, 0xC4};
#define T0_POLYNOMIAL_BYTES 416u

/* The two ends of the signature that test_verifier makes up. */
static const uint8_t VERIFIER_CHALLENGE[] = {
    0x95, 0x38, 0x5D, 0xB0, 0xC9, 0xC8, 0x15, 0x2D, 0xB8, 0x81, 0x26, 0xAD, 0xD3, 0x7E, 0x66, 0xD1,
    0xE7, 0xC7, 0x20, 0x18, 0x1E, 0x56, 0x00, 0xF9, 0xCA, 0x0A, 0xEA, 0x51, 0xAE, 0xC0, 0x56, 0x94,
    0x80, 0xDA, 0xF3, 0x6D, 0x4C, 0x9E, 0xAD, 0x31, 0xE6, 0x73, 0xCC, 0xAF, 0x81, 0x8D, 0x18, 0xE5};
static const uint8_t VERIFIER_HINTS[] = {
    0x02, 0x74, 0x7D, 0x8E, 0xA3, 0xAB, 0xB9, 0xE1, 0xEA, 0x0C, 0x2B, 0x55, 0x62, 0x69, 0x74, 0x91,
    0xA3, 0xA5, 0xD5, 0xD6, 0x8E, 0x9F, 0xC8, 0x00, 0x0C, 0x4F, 0x55, 0x82, 0x8E, 0x9F, 0xBE, 0xDA,
    0x2B, 0x44, 0x4F, 0x74, 0x81, 0x8F, 0xB2, 0xEA, 0xD5, 0xD6, 0xE7, 0x00, 0x00, 0x00, 0x00, 0x00,
    0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x09, 0x14, 0x17, 0x20, 0x28, 0x2B};
#define T1_POLYNOMIAL_BYTES 320u

/* Keeps the pairwise test's signature from meaning anything elsewhere. */
static const char PAIRWISE_CONTEXT[] = "Kyanite pairwise test";

#define MIDDLE_SET 1u

#define KEM_RESULTS(scheme, set)                                                                  \
  struct {                                                                                        \
    uint8_t ek[KYANITE_##scheme##_KEYGEN_EK_BYTES(set)];                                          \
    uint8_t dk[KYANITE_##scheme##_KEYGEN_DK_BYTES(set)];                                          \
    uint8_t c[KYANITE_##scheme##_ENCAPS_C_BYTES(set)];                                            \
    uint8_t sent[KYANITE_SECRET_BYTES], received[KYANITE_SECRET_BYTES];                           \
    uint8_t rejected[KYANITE_SECRET_BYTES];                                                       \
  }
#define DSA_RESULTS(set)                                                                          \
  struct {                                                                                        \
    uint8_t pk[KYANITE_DSA_KEYGEN_PK_BYTES(set)], sk[KYANITE_DSA_KEYGEN_SK_BYTES(set)];           \
    uint8_t sig[KYANITE_DSA_SIGN_SIG_BYTES(set)];                                                 \
  }

/* Constants are copied here too, as the DMA may not reach them. All of it is bytes, so it has no
 * padding and needs no alignment. */
typedef struct {
  uint8_t pattern[200]; /* 0, 1, 2 and so on: longer than a block of any hash function. */
  uint8_t digest[DIGEST_BYTES];
  uint8_t text[32];
  union {
    struct {
      uint8_t sha3_256[32], sha3_512[64], shake128[200], shake256[200];
    } hash;
    uint8_t kmac[2][48];
    KEM_RESULTS(KEM, KYANITE_ML_KEM_768) kem;
    KEM_RESULTS(SABER, MIDDLE_SET) saber;
    struct {
      uint8_t pk[KYANITE_X25519_KEYGEN_PK_BYTES(0)], sk[KYANITE_X25519_KEYGEN_SK_BYTES(0)];
      uint8_t k[KYANITE_SECRET_BYTES];
    } x25519;
    struct {
      uint8_t ek[KYANITE_XWING_KEYGEN_EK_BYTES(0)], dk[KYANITE_XWING_KEYGEN_DK_BYTES(0)];
      uint8_t c[KYANITE_XWING_ENCAPS_C_BYTES(0)];
      uint8_t sent[KYANITE_SECRET_BYTES], received[KYANITE_SECRET_BYTES];
    } xwing;
    DSA_RESULTS(KYANITE_ML_DSA_65) dsa;
    DSA_RESULTS(KYANITE_ML_DSA_44) dsa_44;
    struct {
      uint8_t c[KYANITE_KEM_ENCAPS_C_BYTES(KYANITE_ML_KEM_1024)];
      uint8_t sent[2 * KYANITE_SECRET_BYTES], received[2 * KYANITE_SECRET_BYTES];
    } pair;
    /* The longest public key or signature. */
    uint8_t any[KYANITE_DSA_SIGN_SIG_BYTES(KYANITE_ML_DSA_87)];
  };
} workspace;

_Static_assert(sizeof(workspace) <= KYANITE_SELF_TEST_BYTES, "the work buffer is large enough");

#define INPUT(object) ((kyanite_input){(const uint8_t *)&(object), sizeof(object)})
#define OUTPUT(array) ((kyanite_output){array, sizeof(array)})
#define TRY(call)                            \
  do {                                       \
    kyanite_status tried = (call);           \
    if (tried != KYANITE_OK) return tried;   \
  } while (0)

static kyanite_input place(uint8_t *to, kyanite_input from) {
  /* Volatile, so that the loop is not turned into a call to memcpy. */
  for (size_t i = 0; i < from.length; i++) ((volatile uint8_t *)to)[i] = from.data[i];
  return (kyanite_input){to, from.length};
}

static kyanite_input seed(const workspace *w, size_t offset, size_t length) {
  return (kyanite_input){w->pattern + offset, length};
}

static kyanite_status run_on_work(kyanite_device *device, const kyanite_request *request) {
  const kyanite_status status = kyanite_run(device, request);
  return status == KYANITE_ERR_MAP ? kyanite_blame(&device->last, "work", status) : status;
}

static kyanite_status check_digest(kyanite_device *device, kyanite_input data,
                                   kyanite_input digest) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_HASH_CHECK, 0);
  kyanite_reads(&r, KYANITE_HASH_CHECK_MSG, data);
  kyanite_reads(&r, KYANITE_HASH_CHECK_DIGEST, digest);
  return run_on_work(device, &r);
}

/* The core compares only digests, so it first makes that of `expected`. */
static kyanite_status check_equal(kyanite_device *device, workspace *w, kyanite_input data,
                                  kyanite_input expected) {
  const kyanite_message message = {expected, NULL, NULL};
  TRY(kyanite_hash(device, KYANITE_SHA3_256, &message, OUTPUT(w->digest)));
  return check_digest(device, data, INPUT(w->digest));
}

/* Judges a command that had to fail with `refusal`, and so ran without `testing`. If the core
 * accepted it, a check that cannot pass raises the alert. */
static kyanite_status expect_refusal(kyanite_device *device, workspace *w, kyanite_status status,
                                     kyanite_status refusal) {
  device->testing = true;
  if (status != KYANITE_OK) return status == refusal ? KYANITE_OK : status;
  status = check_digest(device, INPUT(w->pattern), seed(w, 0, DIGEST_BYTES));
  return status == KYANITE_OK ? KYANITE_ERR_DEVICE : status;
}

static kyanite_status test_hashes(kyanite_device *device, workspace *w) {
  const kyanite_message message = {INPUT(w->pattern), NULL, NULL};
  TRY(kyanite_hash(device, KYANITE_SHA3_256, &message, OUTPUT(w->hash.sha3_256)));
  TRY(kyanite_hash(device, KYANITE_SHA3_512, &message, OUTPUT(w->hash.sha3_512)));
  TRY(kyanite_hash(device, KYANITE_SHAKE128, &message, OUTPUT(w->hash.shake128)));
  TRY(kyanite_hash(device, KYANITE_SHAKE256, &message, OUTPUT(w->hash.shake256)));
  TRY(check_digest(device, INPUT(w->hash), place(w->digest, INPUT(HASH_ANSWER))));

  /* Every other test relies on this comparison, so it must be able to fail. */
  w->digest[DIGEST_BYTES - 1] ^= 1;
  device->testing = false;
  kyanite_status status = check_digest(device, INPUT(w->hash), INPUT(w->digest));
  return expect_refusal(device, w, status, KYANITE_ERR_DIGEST);
}

static kyanite_status test_kmac(kyanite_device *device, workspace *w) {
  for (uint32_t function = 0; function < COUNT(w->kmac); function++) {
    kyanite_request r;
    kyanite_begin(&r, KYANITE_OPERATION_KMAC, function);
    kyanite_reads(&r, KYANITE_KMAC_KEY, seed(w, 0, 32));
    kyanite_reads(&r, KYANITE_KMAC_CUSTOM, seed(w, 32, 40));
    kyanite_reads(&r, KYANITE_KMAC_MSG, INPUT(w->pattern));
    kyanite_writes(&r, KYANITE_KMAC_OUT, OUTPUT(w->kmac[function]));
    TRY(run_on_work(device, &r));
  }
  return check_digest(device, INPUT(w->kmac), place(w->digest, INPUT(KMAC_ANSWER)));
}

static kyanite_status test_kem(kyanite_device *device, workspace *w) {
  const kyanite_kem set = KYANITE_ML_KEM_768;
  TRY(kyanite_kem_keygen(device, set, seed(w, 0, 64), OUTPUT(w->kem.ek), OUTPUT(w->kem.dk)));
  TRY(kyanite_kem_encaps(device, set, INPUT(w->kem.ek), seed(w, 64, 32), OUTPUT(w->kem.c),
                         OUTPUT(w->kem.sent)));
  TRY(kyanite_kem_decaps(device, set, INPUT(w->kem.dk), INPUT(w->kem.c), OUTPUT(w->kem.received)));
  /* This still decrypts to the same message, so only the comparison can reject it. */
  w->kem.c[0] ^= 1;
  TRY(kyanite_kem_decaps(device, set, INPUT(w->kem.dk), INPUT(w->kem.c), OUTPUT(w->kem.rejected)));
  return check_digest(device, INPUT(w->kem), place(w->digest, INPUT(KEM_ANSWER)));
}

/* The signature in the work buffer must hold for DSA_MESSAGE, and not for another. */
static kyanite_status check_signature(kyanite_device *device, workspace *w) {
  const kyanite_dsa set = KYANITE_ML_DSA_65;
  const kyanite_message message = {place(w->text, INPUT(DSA_MESSAGE)), NULL, NULL};
  const kyanite_input pk = INPUT(w->dsa.pk), sig = INPUT(w->dsa.sig), ctx = {NULL, 0};
  TRY(kyanite_dsa_verify(device, set, pk, sig, KYANITE_PURE, ctx, &message));

  w->text[0] ^= 1;
  device->testing = false;
  kyanite_status status = kyanite_dsa_verify(device, set, pk, sig, KYANITE_PURE, ctx, &message);
  return expect_refusal(device, w, status, KYANITE_ERR_SIGNATURE);
}

static kyanite_status test_dsa(kyanite_device *device, workspace *w) {
  const kyanite_dsa set = KYANITE_ML_DSA_65;
  const kyanite_message message = {place(w->text, INPUT(DSA_MESSAGE)), NULL, NULL};
  const kyanite_input ctx = {NULL, 0};
  TRY(kyanite_dsa_keygen(device, set, seed(w, 0, 32), OUTPUT(w->dsa.pk), OUTPUT(w->dsa.sk)));
  TRY(kyanite_dsa_sign(device, set, INPUT(w->dsa.sk), seed(w, 32, 32), KYANITE_PURE, ctx, &message,
                       OUTPUT(w->dsa.sig)));
  TRY(check_digest(device, INPUT(w->dsa), place(w->digest, INPUT(DSA_ANSWER))));
  return check_signature(device, w);
}

/* A core that cannot sign would need 5 KiB of constants. So this key's t1 is so small that the hints
 * make up for it, and then any z has a signature: only the challenge and the hints are stored. */
static kyanite_status test_verifier(kyanite_device *device, workspace *w) {
  uint8_t *pk = w->dsa.pk, *sig = w->dsa.sig;
  kyanite_clear(OUTPUT(w->dsa.pk));
  place(pk, seed(w, 0, 32));
  for (size_t i = 32; i < sizeof w->dsa.pk; i += T1_POLYNOMIAL_BYTES) pk[i] = 8;
  for (size_t at = 0, i = 0; at < sizeof w->dsa.sig; at++) {
    sig[at] = w->pattern[i++];
    if (i == sizeof w->pattern) i = 0;
  }
  place(sig, INPUT(VERIFIER_CHALLENGE));
  place(sig + sizeof w->dsa.sig - sizeof VERIFIER_HINTS, INPUT(VERIFIER_HINTS));
  return check_signature(device, w);
}

/* Only ML-DSA-44 can reject on c * t0, and with a real key it almost never does. So the last
 * polynomial of this key's t0 is pushed to its extremes, and the signature is not a valid one. */
static kyanite_status test_dsa_44(kyanite_device *device, workspace *w) {
  const kyanite_dsa set = KYANITE_ML_DSA_44;
  const kyanite_message message = {place(w->text, INPUT(DSA_44_MESSAGE)), NULL, NULL};
  const kyanite_input ctx = {NULL, 0};
  TRY(kyanite_dsa_keygen(device, set, seed(w, 0, 32), OUTPUT(w->dsa_44.pk), OUTPUT(w->dsa_44.sk)));
  for (size_t i = sizeof w->dsa_44.sk - T0_POLYNOMIAL_BYTES; i < sizeof w->dsa_44.sk; i++) {
    w->dsa_44.sk[i] = w->dsa_44.sk[i] & 1 ? 0xFF : 0;
  }
  TRY(kyanite_dsa_sign(device, set, INPUT(w->dsa_44.sk), seed(w, 32, 32), KYANITE_PURE, ctx,
                       &message, OUTPUT(w->dsa_44.sig)));
  return check_digest(device, INPUT(w->dsa_44), place(w->digest, INPUT(DSA_44_ANSWER)));
}

/* By way of requests, so that firmware for the other cores need not link kyanite_saber.c. */
static kyanite_status test_saber(kyanite_device *device, workspace *w) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_SABER_KEYGEN, MIDDLE_SET);
  kyanite_reads(&r, KYANITE_SABER_KEYGEN_SEED, seed(w, 0, 96));
  kyanite_writes(&r, KYANITE_SABER_KEYGEN_EK, OUTPUT(w->saber.ek));
  kyanite_writes(&r, KYANITE_SABER_KEYGEN_DK, OUTPUT(w->saber.dk));
  TRY(run_on_work(device, &r));

  kyanite_begin(&r, KYANITE_OPERATION_SABER_ENCAPS, MIDDLE_SET);
  kyanite_reads(&r, KYANITE_SABER_ENCAPS_EK, INPUT(w->saber.ek));
  kyanite_reads(&r, KYANITE_SABER_ENCAPS_M, seed(w, 96, 32));
  kyanite_writes(&r, KYANITE_SABER_ENCAPS_C, OUTPUT(w->saber.c));
  kyanite_writes(&r, KYANITE_SABER_ENCAPS_K, OUTPUT(w->saber.sent));
  TRY(run_on_work(device, &r));

  kyanite_begin(&r, KYANITE_OPERATION_SABER_DECAPS, MIDDLE_SET);
  kyanite_reads(&r, KYANITE_SABER_DECAPS_DK, INPUT(w->saber.dk));
  kyanite_reads(&r, KYANITE_SABER_DECAPS_C, INPUT(w->saber.c));
  kyanite_writes(&r, KYANITE_SABER_DECAPS_K, OUTPUT(w->saber.received));
  TRY(run_on_work(device, &r));
  w->saber.c[0] ^= 1;
  kyanite_writes(&r, KYANITE_SABER_DECAPS_K, OUTPUT(w->saber.rejected));
  TRY(run_on_work(device, &r));
  return check_digest(device, INPUT(w->saber), place(w->digest, INPUT(SABER_ANSWER)));
}

/* These two go by way of requests as well. */
static kyanite_status test_x25519(kyanite_device *device, workspace *w) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_X25519_KEYGEN, 0);
  kyanite_reads(&r, KYANITE_X25519_KEYGEN_SEED, seed(w, 0, 32));
  kyanite_writes(&r, KYANITE_X25519_KEYGEN_PK, OUTPUT(w->x25519.pk));
  kyanite_writes(&r, KYANITE_X25519_KEYGEN_SK, OUTPUT(w->x25519.sk));
  TRY(run_on_work(device, &r));

  kyanite_begin(&r, KYANITE_OPERATION_X25519_SHARED, 0);
  kyanite_reads(&r, KYANITE_X25519_SHARED_SK, seed(w, 32, 32));
  kyanite_reads(&r, KYANITE_X25519_SHARED_PK, INPUT(w->x25519.pk));
  kyanite_writes(&r, KYANITE_X25519_SHARED_K, OUTPUT(w->x25519.k));
  TRY(run_on_work(device, &r));
  TRY(check_digest(device, INPUT(w->x25519), place(w->digest, INPUT(X25519_ANSWER))));

  kyanite_clear(OUTPUT(w->x25519.pk)); /* A point of order 2. */
  device->testing = false;
  return expect_refusal(device, w, run_on_work(device, &r), KYANITE_ERR_LOW_ORDER);
}

static kyanite_status test_xwing(kyanite_device *device, workspace *w) {
  kyanite_request r;
  kyanite_begin(&r, KYANITE_OPERATION_XWING_KEYGEN, 0);
  kyanite_reads(&r, KYANITE_XWING_KEYGEN_SEED, seed(w, 0, 32));
  kyanite_writes(&r, KYANITE_XWING_KEYGEN_EK, OUTPUT(w->xwing.ek));
  kyanite_writes(&r, KYANITE_XWING_KEYGEN_DK, OUTPUT(w->xwing.dk));
  TRY(run_on_work(device, &r));

  kyanite_begin(&r, KYANITE_OPERATION_XWING_ENCAPS, 0);
  kyanite_reads(&r, KYANITE_XWING_ENCAPS_EK, INPUT(w->xwing.ek));
  kyanite_reads(&r, KYANITE_XWING_ENCAPS_M, seed(w, 32, 64));
  kyanite_writes(&r, KYANITE_XWING_ENCAPS_C, OUTPUT(w->xwing.c));
  kyanite_writes(&r, KYANITE_XWING_ENCAPS_K, OUTPUT(w->xwing.sent));
  TRY(run_on_work(device, &r));

  kyanite_begin(&r, KYANITE_OPERATION_XWING_DECAPS, 0);
  kyanite_reads(&r, KYANITE_XWING_DECAPS_DK, INPUT(w->xwing.dk));
  kyanite_reads(&r, KYANITE_XWING_DECAPS_C, INPUT(w->xwing.c));
  kyanite_writes(&r, KYANITE_XWING_DECAPS_K, OUTPUT(w->xwing.received));
  TRY(run_on_work(device, &r));
  return check_digest(device, INPUT(w->xwing), place(w->digest, INPUT(XWING_ANSWER)));
}

/* On a masked core the keys come as shares, so that a caller who holds shares needs no
 * kyanite_lend_work. They serve for nothing but this test, and so may be joined. */
static kyanite_status test_kem_exchange(kyanite_device *device, workspace *w, kyanite_kem set,
                                        kyanite_input ek, const kyanite_source *dk,
                                        const kyanite_source *m) {
  const bool masked = device->caps & KYANITE_CAPS_MASKED_MASK;
  kyanite_sink (*const to)(kyanite_output) = masked ? kyanite_to_shares : kyanite_to_memory;
  const size_t n = KYANITE_SECRET_BYTES, length = masked ? 2 * n : n;
  const size_t c_length = KYANITE_KEM_ENCAPS_C_BYTES(set);
  uint8_t *c = w->pair.c, *sent = w->pair.sent, *received = w->pair.received;
  received[0] = 1; /* Two keys that were never written are not equal. */
  TRY(kyanite_kem_encaps_to(device, set, ek, *m, (kyanite_output){c, c_length},
                            to((kyanite_output){sent, length})));
  TRY(kyanite_kem_decaps_to(device, set, *dk, (kyanite_input){c, c_length},
                            to((kyanite_output){received, length})));
  for (size_t i = 0; masked && i < n; i++) {
    sent[i] ^= sent[n + i];
    received[i] ^= received[n + i];
  }
  return check_equal(device, w, (kyanite_input){received, n}, (kyanite_input){sent, n});
}

static kyanite_status test_kem_pair(kyanite_device *device, workspace *w, kyanite_kem set,
                                    kyanite_input ek, const kyanite_source *dk,
                                    const kyanite_source *m) {
  if (dk->place != KYANITE_PLACE_SLOT) return test_kem_exchange(device, w, set, ek, dk, m);
  kyanite_slot_state state;
  TRY(kyanite_slot_query(device, dk->slot, &state));
  if (state.rights & KYANITE_MAY_EXPORT) return test_kem_exchange(device, w, set, ek, dk, m);

  /* This slot's shared keys cannot reach memory to be compared, so the core compares m instead. */
  TRY(kyanite_kem_check_ek(device, set, ek));
  TRY(kyanite_kem_pairwise_with(device, set, *dk, *m));
  /* That tested the slot's own ek, which must be the one that the caller will publish. */
  TRY(kyanite_kem_public_key(device, set, dk->slot, (kyanite_output){w->any, ek.length}));
  return check_equal(device, w, ek, (kyanite_input){w->any, ek.length});
}

static kyanite_status test_dsa_pair(kyanite_device *device, workspace *w, kyanite_dsa set,
                                    kyanite_input pk, const kyanite_source *sk) {
  const kyanite_dsa_sizes *sizes = kyanite_dsa_sizes_of(set);
  if (!sizes) return KYANITE_ERR_UNSUPPORTED;
  const kyanite_message message = {{NULL, 0}, NULL, NULL};
  const kyanite_input ctx = place(w->text, INPUT(PAIRWISE_CONTEXT));
  TRY(kyanite_dsa_sign_with(device, set, *sk, kyanite_from_memory(seed(w, 0, 32)), KYANITE_PURE,
                            ctx, &message, (kyanite_output){w->any, sizes->sig}));
  return kyanite_dsa_verify(device, set, pk, (kyanite_input){w->any, sizes->sig}, KYANITE_PURE, ctx,
                            &message);
}

static kyanite_status begin(kyanite_device *device, kyanite_output work) {
  if (device->job) return KYANITE_ERR_BUSY;
  if (!(device->caps & KYANITE_CAPS_HASH_MASK)) return KYANITE_ERR_UNSUPPORTED;
  const size_t length = work.data ? work.length : 0;
  if (length < KYANITE_SELF_TEST_BYTES) {
    return kyanite_wrong_length(&device->last, "work", length, KYANITE_SELF_TEST_BYTES);
  }
  /* So that a core which writes nothing cannot pass on what was there. */
  kyanite_clear(work);
  workspace *w = (workspace *)work.data;
  for (size_t i = 0; i < sizeof w->pattern; i++) w->pattern[i] = (uint8_t)i;
  device->testing = true;
  return KYANITE_OK;
}

static kyanite_status end(kyanite_device *device, kyanite_output work, kyanite_status status) {
  if (device->job) return status;
  device->testing = false;
  kyanite_clear(work);
  return status;
}

kyanite_status kyanite_self_test(kyanite_device *device, kyanite_output work) {
  workspace *w = (workspace *)work.data;
  kyanite_status status = begin(device, work);
  if (status == KYANITE_OK) status = test_hashes(device, w);
  if (status == KYANITE_OK && kyanite_has_operation(device, KYANITE_OPERATION_KMAC)) {
    status = test_kmac(device, w);
  }
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_KEM_MASK)) status = test_kem(device, w);
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_DSA_MASK)) status = test_dsa(device, w);
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_DSA_MASK)) {
    status = test_dsa_44(device, w);
  } else if (status == KYANITE_OK && kyanite_has_operation(device, KYANITE_OPERATION_DSA_VERIFY)) {
    status = test_verifier(device, w);
  }
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_SABER_MASK)) {
    status = test_saber(device, w);
  }
  if (status == KYANITE_OK && kyanite_has_operation(device, KYANITE_OPERATION_X25519_SHARED)) {
    status = test_x25519(device, w);
  }
  if (status == KYANITE_OK && kyanite_has_operation(device, KYANITE_OPERATION_XWING_DECAPS)) {
    status = test_xwing(device, w);
  }
  return end(device, work, status);
}

kyanite_status kyanite_kem_test_new_key(kyanite_device *device, kyanite_kem set, kyanite_input ek,
                                        kyanite_source dk, kyanite_source m, kyanite_output work) {
  kyanite_status status = begin(device, work);
  workspace *w = (workspace *)work.data;
  if (status == KYANITE_OK) status = test_kem_pair(device, w, set, ek, &dk, &m);
  return end(device, work, status);
}

kyanite_status kyanite_dsa_test_new_key(kyanite_device *device, kyanite_dsa set, kyanite_input pk,
                                        kyanite_source sk, kyanite_output work) {
  kyanite_status status = begin(device, work);
  if (status == KYANITE_OK) status = test_dsa_pair(device, (workspace *)work.data, set, pk, &sk);
  return end(device, work, status);
}

bool kyanite_alerted(const kyanite_device *device) {
  return kyanite_get(device, KYANITE_REG_STATUS) & KYANITE_STATUS_ALERT_MASK;
}
