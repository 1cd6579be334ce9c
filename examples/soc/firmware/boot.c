/* The first program: it tests the coprocessor, and starts the first genuine image. */
#include "console.h"
#include "image.h"
#include "kyanite_request.h"
#include "kyanite_self_test.h"
#include "memory.h"
#include "platform.h"
#include "step.h"

/* Parts of the RAM that stand for fuses and flash. host/layout.py places them. */
extern const uint8_t vendor_key[DSA_PUBLIC_KEY_BYTES];
extern const firmware_image flash_a, flash_b;

#define MAX_CODE_BYTES (FLASH_BYTES - sizeof(firmware_image) - DSA_SIGNATURE_BYTES)

/* Gives null, or why the image is malformed. The copy is what is verified, as flash could change. */
static const char *load(const firmware_image *stored) {
  memcpy(&loaded_image, stored, sizeof loaded_image);
  if (!memory_equal(loaded_image.magic, IMAGE_MAGIC, sizeof loaded_image.magic)) {
    return "it is not an image";
  }
  if (loaded_image.version != IMAGE_VERSION) return "its format has an unknown version";
  const size_t code_bytes = loaded_image.code_bytes;
  if (code_bytes > MAX_CODE_BYTES) return "it is too long";
  /* Read and bounded again, so that a glitch in that check cannot overwrite the key. */
  const volatile uint32_t *length = &loaded_image.code_bytes;
  memcpy(loaded_image.code, stored->code, *length % FLASH_BYTES);
  return NULL;
}

/* Not inlined, so that two calls share no value that one glitch could spoil for both. */
__attribute__((noinline)) static kyanite_status verify(const char *step,
                                                       const firmware_image *stored) {
  const size_t code_bytes = loaded_image.code_bytes;
  const kyanite_input signature = {stored->code + code_bytes, DSA_SIGNATURE_BYTES};
  const kyanite_message message = {
      .head = {(const uint8_t *)&loaded_image, sizeof loaded_image + code_bytes}};
  core.last.verdict = 0; /* A call that is skipped would leave the last one's. */
  return STEP(step, kyanite_dsa_verify(&core, DSA_SET, INPUT(vendor_key), signature, KYANITE_PURE,
                                       CONTEXT(IMAGE_CONTEXT), &message));
}

/* Zero only if the last command verified a signature. Volatile, so that each use reads it again. */
static uint32_t doubt(void) {
  const volatile uint32_t *verdict = &core.last.verdict;
  return *verdict ^ KYANITE_VERDICT(KYANITE_OPERATION_DSA_VERIFY, DSA_SET);
}

/* A skipped instruction could give the core another key, which no verdict would show. So the image
 * is verified twice. */
static void start_if_genuine(const char *name, const firmware_image *stored) {
  const char *refusal = load(stored);
  if (!refusal) {
    kyanite_status status = verify("verify the image", stored);
    if (!doubt()) status = verify("verify it again", stored);
    if (doubt()) refusal = kyanite_describe(status);
  }
  if (refusal) {
    console_print("image %s refused: %s\n", name, refusal);
    return;
  }
  console_print("image %s accepted: %u bytes of code\n", name, loaded_image.code_bytes);
  /* If a glitch leads here, the jump misses the memory. */
  platform_jump((const void *)((uintptr_t)loaded_image.code ^ doubt()));
}

int main(void) {
  _Alignas(4) uint8_t work[KYANITE_SELF_TEST_BYTES];

  platform_require(STEP("self-test", kyanite_self_test(&core, OUTPUT(work))));
  console_print("self-test passed\n");
  start_if_genuine("A", &flash_a);
  start_if_genuine("B", &flash_b);
  console_print("no image to start\n");
  return 1;
}
