/* Prints SHA3-256("abc") from the device that the argument names, or else the cause, with status 2.
 * Status 1 means that the driver gave KYANITE_OK with a wrong digest, which the fault would hide. */
#include <stdio.h>

#include "kyanite.h"
#include "kyanite_platform.h"

int main(int count, char **arguments) {
  kyanite_platform platform;
  kyanite_device device;
  uint8_t digest[32] = {0};
  const kyanite_message message = {{(const uint8_t *)"abc", 3}, NULL, NULL};
  kyanite_status status = KYANITE_ERR_NO_DEVICE;

  if (kyanite_platform_open(&platform, arguments[count - 1]) && kyanite_platform_begin(&platform) &&
      kyanite_init(&device, platform.transport) == KYANITE_OK) {
    status = kyanite_hash(&device, KYANITE_SHA3_256, &message, (kyanite_output){digest, 32});
  }
  const bool sound = kyanite_platform_end(&platform);
  if (!sound) {
    puts(kyanite_platform_fault(&platform));
  } else {
    for (size_t i = 0; i < sizeof digest; i++) printf("%02x", digest[i]);
  }
  kyanite_platform_close(&platform);
  if (status == KYANITE_OK && (digest[0] != 0x3A || digest[31] != 0x32)) return 1;
  return sound && status == KYANITE_OK ? 0 : 2;
}
