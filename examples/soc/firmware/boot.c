/* The first program: it tests the coprocessor, and starts the first genuine image. */
#include "console.h"
#include "image.h"
#include "kyanite_self_test.h"
#include "memory.h"
#include "platform.h"
#include "step.h"

/* Parts of the RAM that stand for fuses and flash. host/layout.py places them. */
extern const uint8_t vendor_key[DSA_PUBLIC_KEY_BYTES];
extern const firmware_image flash_a, flash_b;

#define MAX_CODE_BYTES (FLASH_BYTES - sizeof(firmware_image) - DSA_SIGNATURE_BYTES)

/* Gives null, or why the image is refused. The copy is what is verified, as flash could change. */
static const char *load(const firmware_image *stored) {
  memcpy(&loaded_image, stored, sizeof loaded_image);
  if (!memory_equal(loaded_image.magic, IMAGE_MAGIC, sizeof loaded_image.magic)) {
    return "it is not an image";
  }
  if (loaded_image.version != IMAGE_VERSION) return "its format has an unknown version";
  const size_t code_bytes = loaded_image.code_bytes;
  if (code_bytes > MAX_CODE_BYTES) return "it is too long";
  memcpy(loaded_image.code, stored->code, code_bytes);

  const kyanite_input signature = {stored->code + code_bytes, DSA_SIGNATURE_BYTES};
  const kyanite_message message = {
      .head = {(const uint8_t *)&loaded_image, sizeof loaded_image + code_bytes}};
  const kyanite_status verdict =
      STEP("verify the image", kyanite_dsa_verify(&core, DSA_SET, INPUT(vendor_key), signature,
                                                  KYANITE_PURE, CONTEXT(IMAGE_CONTEXT), &message));
  return verdict == KYANITE_OK ? NULL : kyanite_describe(verdict);
}

static void start_if_genuine(const char *name, const firmware_image *stored) {
  const char *refusal = load(stored);
  if (refusal) {
    console_print("image %s refused: %s\n", name, refusal);
    return;
  }
  console_print("image %s accepted: %u bytes of code\n", name, loaded_image.code_bytes);
  platform_jump(loaded_image.code);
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
