/* An image for a device that only verifies: it sends the SHA3-256 of itself, as booted. */
#include "console.h"
#include "image.h"
#include "memory.h"
#include "platform.h"
#include "step.h"

int main(void) {
  _Alignas(4) uint8_t digest[32];
  const kyanite_message image = {
      .head = {(const uint8_t *)&loaded_image, sizeof loaded_image + loaded_image.code_bytes}};

  platform_require(
      STEP("measure the image", kyanite_hash(&core, KYANITE_SHA3_256, &image, OUTPUT(digest))));
  console_send(INPUT(digest));
  return 0;
}
