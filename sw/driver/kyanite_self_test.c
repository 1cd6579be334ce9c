/* Each known-answer test leaves its results side by side in the work buffer, and the core compares
 * their SHA3-256 with a digest below. The tests derive those digests with other libraries. */
#include "kyanite_self_test.h"

#include "kyanite_command.h"
#include "kyanite_regs.h"

#define DIGEST_BYTES 32u

static const uint8_t HASH_ANSWER[DIGEST_BYTES] = {
    0x7A, 0x6E, 0xDF, 0x51, 0x15, 0xF5, 0xAE, 0x92, 0x02, 0xCD, 0xF5, 0x33, 0x31, 0x12, 0xEC, 0xB8,
    0xE0, 0x3D, 0x4B, 0x2D, 0xF4, 0xD8, 0x93, 0xA7, 0xBF, 0xBF, 0x20, 0x61, 0x5A, 0x84, 0x55, 0x84};
static const uint8_t KEM_ANSWER[DIGEST_BYTES] = {
    0xEC, 0x31, 0x0F, 0x86, 0x90, 0x26, 0x52, 0x40, 0xD8, 0x5C, 0xBE, 0xC8, 0x85, 0x57, 0x1D, 0x2E,
    0xF1, 0xAB, 0x50, 0x0B, 0x41, 0xF5, 0x8D, 0xC8, 0xAF, 0x79, 0x5F, 0xA0, 0x93, 0xB1, 0x3E, 0x16};
static const uint8_t DSA_ANSWER[DIGEST_BYTES] = {
    0xF2, 0x1D, 0xEB, 0xBA, 0xA8, 0x2A, 0xFE, 0xB3, 0x72, 0x80, 0xF0, 0x93, 0x10, 0xEB, 0xAC, 0xCA,
    0xC3, 0x35, 0x87, 0x93, 0xC5, 0x1A, 0x6F, 0x6D, 0x96, 0x30, 0xC9, 0xA4, 0x07, 0x6A, 0xC2, 0x66};
static const uint8_t SABER_ANSWER[DIGEST_BYTES] = {
    0x3E, 0x81, 0xDE, 0x19, 0x6F, 0x06, 0x6D, 0xE1, 0x0D, 0x7C, 0x85, 0x8B, 0x66, 0xA3, 0x15, 0xFF,
    0x90, 0x81, 0x0A, 0xAA, 0x2B, 0xC7, 0x21, 0x41, 0x69, 0x5A, 0xCC, 0x52, 0xAA, 0xBB, 0x58, 0x9E};

/* Signing this message takes an attempt that only the norm of z rejects, one that only the low bits
 * reject, and one that only the count of hints rejects. ML-DSA-65 has no other rejection. */
static const uint8_t DSA_MESSAGE[] = {0x39, 0x0B};

/* Keeps the pairwise test's signature from meaning anything elsewhere. */
static const char PAIRWISE_CONTEXT[] = "Kyanite pairwise test";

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
    struct {
      uint8_t ek[1184], dk[2400], c[1088], sent[32], received[32], rejected[32];
    } kem;
    struct {
      uint8_t pk[1952], sk[4032], sig[3309];
    } dsa;
    struct {
      uint8_t ek[992], dk[2304], c[1088], sent[32], received[32], rejected[32];
    } saber;
    uint8_t any[4627]; /* The longest public key or signature. */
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

static kyanite_status check_digest(kyanite_device *device, kyanite_input data,
                                   kyanite_input digest) {
  const kyanite_buffer buffers[] = {
      {KYANITE_BUFFER_MESSAGE, "work", data.data, NULL, data.length, 0, UINT32_MAX},
      {KYANITE_BUFFER_DATA, "work", digest.data, NULL, digest.length, DIGEST_BYTES, DIGEST_BYTES}};
  const kyanite_command command = {
      KYANITE_OPERATION_HASH_CHECK, 0, 0, true, NULL, buffers, 2, 0, 0};
  return kyanite_run(device, &command);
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

static kyanite_status test_dsa(kyanite_device *device, workspace *w) {
  const kyanite_dsa set = KYANITE_ML_DSA_65;
  const kyanite_message message = {place(w->text, INPUT(DSA_MESSAGE)), NULL, NULL};
  const kyanite_input pk = INPUT(w->dsa.pk), sig = INPUT(w->dsa.sig), ctx = {NULL, 0};
  TRY(kyanite_dsa_keygen(device, set, seed(w, 0, 32), OUTPUT(w->dsa.pk), OUTPUT(w->dsa.sk)));
  TRY(kyanite_dsa_sign(device, set, INPUT(w->dsa.sk), seed(w, 32, 32), KYANITE_PURE, ctx, &message,
                       OUTPUT(w->dsa.sig)));
  TRY(check_digest(device, INPUT(w->dsa), place(w->digest, INPUT(DSA_ANSWER))));
  TRY(kyanite_dsa_verify(device, set, pk, sig, KYANITE_PURE, ctx, &message));

  w->text[0] ^= 1;
  device->testing = false;
  kyanite_status status = kyanite_dsa_verify(device, set, pk, sig, KYANITE_PURE, ctx, &message);
  return expect_refusal(device, w, status, KYANITE_ERR_SIGNATURE);
}

/* By way of kyanite_run, so that firmware for the other cores need not link kyanite_saber.c. */
static kyanite_status run_saber(kyanite_device *device, uint32_t operation,
                                const kyanite_buffer *buffers, size_t count) {
  const kyanite_command middle_set = {operation, 1, 0, true, NULL, buffers, count, 0, 0};
  return kyanite_run(device, &middle_set);
}

#define WORK(role, data, writable, length) {role, "work", data, writable, length, length, length}
#define READS(role, input) WORK(KYANITE_BUFFER_##role, (input).data, NULL, (input).length)
#define WRITES(role, array) WORK(KYANITE_BUFFER_##role, array, array, sizeof(array))

static kyanite_status test_saber(kyanite_device *device, workspace *w) {
  const kyanite_input coins = seed(w, 0, 96), m = seed(w, 96, 32);
  const kyanite_input ek = INPUT(w->saber.ek), dk = INPUT(w->saber.dk), c = INPUT(w->saber.c);
  const kyanite_buffer keygen[] = {READS(SEED, coins), WRITES(PUBLIC_KEY, w->saber.ek),
                                   WRITES(PRIVATE_KEY, w->saber.dk)};
  const kyanite_buffer encaps[] = {READS(PUBLIC_KEY, ek), READS(SEED, m), WRITES(DATA, w->saber.c),
                                   WRITES(OUTPUT, w->saber.sent)};
  const kyanite_buffer accept[] = {READS(PRIVATE_KEY, dk), READS(DATA, c),
                                   WRITES(OUTPUT, w->saber.received)};
  const kyanite_buffer reject[] = {READS(PRIVATE_KEY, dk), READS(DATA, c),
                                   WRITES(OUTPUT, w->saber.rejected)};
  TRY(run_saber(device, KYANITE_OPERATION_SABER_KEYGEN, keygen, COUNT(keygen)));
  TRY(run_saber(device, KYANITE_OPERATION_SABER_ENCAPS, encaps, COUNT(encaps)));
  TRY(run_saber(device, KYANITE_OPERATION_SABER_DECAPS, accept, COUNT(accept)));
  w->saber.c[0] ^= 1;
  TRY(run_saber(device, KYANITE_OPERATION_SABER_DECAPS, reject, COUNT(reject)));
  return check_digest(device, INPUT(w->saber), place(w->digest, INPUT(SABER_ANSWER)));
}

static kyanite_status test_kem_pair(kyanite_device *device, workspace *w, kyanite_kem set,
                                    kyanite_input ek, const kyanite_source *dk,
                                    const kyanite_source *m) {
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set);
  /* Unlike the digest's check below, this one refuses a wrong length without an alert. */
  TRY(kyanite_kem_check_ek(device, set, ek));
  TRY(kyanite_kem_pairwise_with(device, set, *dk, *m));

  /* That tested the ek inside dk, which must be the one that the caller will publish. */
  if (dk->place != KYANITE_PLACE_SLOT) {
    const size_t z_bytes = dk->place == KYANITE_PLACE_SHARES ? 64 : 32;
    const uint8_t *h = dk->bytes.data + dk->bytes.length - z_bytes - DIGEST_BYTES;
    return check_digest(device, ek, (kyanite_input){h, DIGEST_BYTES});
  }
  const kyanite_message inner = {{w->any, sizes->ek}, NULL, NULL};
  TRY(kyanite_kem_public_key(device, set, dk->slot, (kyanite_output){w->any, sizes->ek}));
  TRY(kyanite_hash(device, KYANITE_SHA3_256, &inner, OUTPUT(w->digest)));
  return check_digest(device, ek, INPUT(w->digest));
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
  if (!(device->caps & KYANITE_CAPS_HASH_MASK)) return KYANITE_ERR_UNSUPPORTED;
  if (!work.data || work.length < KYANITE_SELF_TEST_BYTES) {
    device->last.field = "work";
    device->last.given_length = work.data ? work.length : 0;
    device->last.needed_length = KYANITE_SELF_TEST_BYTES;
    return KYANITE_ERR_LENGTH;
  }
  /* So that a core which writes nothing cannot pass on what was there. */
  kyanite_clear(work);
  workspace *w = (workspace *)work.data;
  for (size_t i = 0; i < sizeof w->pattern; i++) w->pattern[i] = (uint8_t)i;
  device->testing = true;
  return KYANITE_OK;
}

static kyanite_status end(kyanite_device *device, kyanite_output work, kyanite_status status) {
  device->testing = false;
  kyanite_clear(work);
  return status;
}

kyanite_status kyanite_self_test(kyanite_device *device, kyanite_output work) {
  workspace *w = (workspace *)work.data;
  kyanite_status status = begin(device, work);
  if (status == KYANITE_OK) status = test_hashes(device, w);
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_KEM_MASK)) status = test_kem(device, w);
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_DSA_MASK)) status = test_dsa(device, w);
  if (status == KYANITE_OK && (device->caps & KYANITE_CAPS_SABER_MASK)) {
    status = test_saber(device, w);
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
  const kyanite_transport *transport = device->transport;
  return transport->read(transport->context, KYANITE_REG_STATUS) & KYANITE_STATUS_ALERT_MASK;
}
