/* Random bytes: the core hashes a secret from its entropy port, and stretches it with SHAKE256. */
#include <openssl/crypto.h>

#include "kyanite_keys.h"
#include "kyanite_regs.h"
#include "session.h"

/* One request is one command, which keeps everyone else from the core. */
#define LONGEST_REQUEST (1ul << 24)

static kyanite_status draw(kyanite_device *device, void *context) {
  uint8_t seed[KYANITE_SECRET_BYTES];
  const kyanite_message nothing = {.next = NULL}, seeded = {.head = {seed, sizeof seed}};
  kyanite_status status = kyanite_derive(device, kyanite_from_entropy(), &nothing,
                                         kyanite_to_memory((kyanite_output){seed, sizeof seed}));
  if (status == KYANITE_OK) {
    status = kyanite_hash(device, KYANITE_SHAKE256, &seeded, *(const kyanite_output *)context);
  }
  OPENSSL_cleanse(seed, sizeof seed);
  return status;
}

bool kp_has_generator(void) { return kp_module.caps & KYANITE_CAPS_HASH_MASK; }

CK_RV C_GenerateRandom(CK_SESSION_HANDLE handle, CK_BYTE *data, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  if ((length && !data) || length > LONGEST_REQUEST) return CKR_ARGUMENTS_BAD;
  if (!kp_has_generator()) return CKR_RANDOM_NO_RNG;
  kyanite_output output = {data, length};
  return length ? kp_result(kyanite_token_with_core(kp_module.token, draw, &output)) : CKR_OK;
}

CK_RV C_SeedRandom(CK_SESSION_HANDLE handle, const CK_BYTE *seed, CK_ULONG length) {
  KP_ENTER_SESSION(handle);
  return length && !seed ? CKR_ARGUMENTS_BAD : CKR_RANDOM_SEED_NOT_SUPPORTED;
}
