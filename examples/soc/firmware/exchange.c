/* The signed image: it makes an identity, and answers key exchanges with the peer that its header
 * names. No seed, private key or shared secret leaves the core. The README has the protocol. */
#include "console.h"
#include "image.h"
#include "kyanite_self_test.h"
#include "memory.h"
#include "platform.h"
#include "step.h"

#define KEM_SET KYANITE_ML_KEM_768
#define DEVICE_CONTEXT "Kyanite example: device"
#define PEER_CONTEXT "Kyanite example: peer"

enum { IDENTITY_SLOT, EPHEMERAL_SLOT, SECRET_SLOT };

/* The device signs the transcript up to `c`. The peer signs all of it. */
typedef struct {
  uint8_t peer_key[DSA_PUBLIC_KEY_BYTES], device_key[DSA_PUBLIC_KEY_BYTES];
  uint8_t nonce[32], ek[1184], c[1088];
} transcript;

typedef uint8_t tag[KYANITE_SECRET_BYTES];

static _Alignas(4) transcript seen;
static uint8_t signature[DSA_SIGNATURE_BYTES];

static void make_identity(void) {
  _Alignas(4) uint8_t work[KYANITE_SELF_TEST_BYTES];

  platform_require(STEP("seed the identity",
                        kyanite_dsa_store(&core, DSA_SET, kyanite_from_entropy(), IDENTITY_SLOT,
                                          KYANITE_MAY_USE | KYANITE_LOCKED)));
  platform_require(STEP("derive its public key",
                        kyanite_dsa_public_key(&core, DSA_SET, IDENTITY_SLOT,
                                               OUTPUT(seen.device_key))));
  platform_require(STEP("test the pair",
                        kyanite_dsa_test_new_key(&core, DSA_SET, INPUT(seen.device_key),
                                                 kyanite_from_slot(IDENTITY_SLOT), OUTPUT(work))));
  console_send(INPUT(seen.device_key));
}

static void send_offer(void) {
  const kyanite_message offer = {.head = {(const uint8_t *)&seen, offsetof(transcript, c)}};

  /* The tags go to memory, and they inherit that right from this key. */
  platform_require(STEP("seed an ML-KEM key",
                        kyanite_kem_store(&core, KEM_SET, kyanite_from_entropy(), EPHEMERAL_SLOT,
                                          KYANITE_MAY_USE | KYANITE_MAY_EXPORT)));
  platform_require(STEP("derive its public key",
                        kyanite_kem_public_key(&core, KEM_SET, EPHEMERAL_SLOT, OUTPUT(seen.ek))));
  platform_require(STEP("sign the offer",
                        kyanite_dsa_sign_with(&core, DSA_SET, kyanite_from_slot(IDENTITY_SLOT),
                                              kyanite_from_entropy(), KYANITE_PURE,
                                              CONTEXT(DEVICE_CONTEXT), &offer, OUTPUT(signature))));
  console_send(INPUT(seen.ek));
  console_send(INPUT(signature));
}

static kyanite_fragment whole_transcript(void *context, kyanite_input *fragment) {
  (void)context;
  *fragment = INPUT(seen);
  return KYANITE_SOURCE_LAST;
}

/* SHAKE256(secret || label || transcript). */
static kyanite_status derive_tag(kyanite_input label, tag *out) {
  const kyanite_message message = {.head = label, .next = whole_transcript};
  return kyanite_derive(&core, kyanite_from_slot(SECRET_SLOT), &message,
                        kyanite_to_memory(OUTPUT(*out)));
}

/* Gives null and the device's tag, or why the peer is refused. */
static const char *take_reply(tag *ours) {
  const kyanite_message reply = {.head = INPUT(seen)};
  tag theirs, expected;

  bool complete = console_receive(OUTPUT(seen.c));
  complete &= console_receive(OUTPUT(signature));
  complete &= console_receive(OUTPUT(theirs));
  if (!complete) return "a frame has the wrong length";

  const kyanite_status verdict =
      STEP("verify the reply", kyanite_dsa_verify(&core, DSA_SET, INPUT(seen.peer_key),
                                                  INPUT(signature), KYANITE_PURE,
                                                  CONTEXT(PEER_CONTEXT), &reply));
  if (verdict != KYANITE_OK) return kyanite_describe(verdict);

  const kyanite_sink secret = kyanite_to_slot(SECRET_SLOT, KYANITE_MAY_USE | KYANITE_MAY_EXPORT);
  platform_require(STEP("decapsulate to a slot",
                        kyanite_kem_decaps_to(&core, KEM_SET, kyanite_from_slot(EPHEMERAL_SLOT),
                                              INPUT(seen.c), secret)));
  platform_require(STEP("derive the peer's tag", derive_tag(CONTEXT(PEER_CONTEXT), &expected)));
  if (!memory_equal(theirs, expected, sizeof expected)) return "its tag is for another secret";
  platform_require(STEP("derive the device's tag", derive_tag(CONTEXT(DEVICE_CONTEXT), ours)));
  return NULL;
}

static kyanite_status erase_session(void) {
  const kyanite_status status = kyanite_slot_erase(&core, EPHEMERAL_SLOT);
  return status == KYANITE_OK ? kyanite_slot_erase(&core, SECRET_SLOT) : status;
}

static void exchange(void) {
  const uint32_t began = platform_cycles(), earlier_steps = step_total();
  tag ours;

  send_offer();
  const char *refusal = take_reply(&ours);
  /* An application would derive its session keys from SECRET_SLOT here. */
  platform_require(STEP("erase the session's slots", erase_session()));
  if (refusal) {
    console_print("peer refused: %s\n", refusal);
  } else {
    const uint32_t elapsed = platform_cycles() - began;
    step_print("key exchange, driver included", step_total() - earlier_steps);
    step_print("key exchange, with the UART too", elapsed);
    console_print("peer accepted\n");
  }
  console_send((kyanite_input){ours, refusal ? 0 : sizeof ours});
}

int main(void) {
  memcpy(seen.peer_key, loaded_image.peer_key, sizeof seen.peer_key);
  make_identity();
  /* Any frame that is not a nonce ends the program. */
  while (console_receive(OUTPUT(seen.nonce))) exchange();
  platform_require(STEP("zeroize", kyanite_zeroize(&core)));
  console_print("%u interrupts\n", platform_interrupts());
  return 0;
}
