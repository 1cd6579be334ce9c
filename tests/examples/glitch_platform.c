/* The boot program's platform in an emulator: no interrupts, no timer and no self-test. */
#include "console.h"
#include "kyanite_bare_metal.h"
#include "kyanite_request.h"
#include "kyanite_self_test.h"
#include "platform.h"

#define HALT (*(volatile uint32_t *)0x80002008u)
/* Stands for making the image executable, and jumping to it. */
#define START (*(volatile uint32_t *)0x8000200Cu)

kyanite_device core;

static const kyanite_bare_metal_config SYSTEM = {.registers = (volatile void *)0x80000000u,
                                                 .memory_bytes = 256u * 1024};
static kyanite_bare_metal bare_metal;

void platform_init(void) {
  platform_require(kyanite_bare_metal_init(&bare_metal, &SYSTEM));
  platform_require(kyanite_init(&core, &bare_metal.transport));
}

/* Like the real one, it can leave the verdict of a good signature behind. */
kyanite_status kyanite_self_test(kyanite_device *device, kyanite_output work) {
  (void)work;
  device->last.verdict = KYANITE_VERDICT(KYANITE_OPERATION_DSA_VERIFY, KYANITE_ML_DSA_65);
  return KYANITE_OK;
}

void platform_halt(int status) {
  for (;;) HALT = (uint32_t)status;
}

void platform_jump(const void *entry) {
  for (;;) START = (uintptr_t)entry;
}

void platform_require(kyanite_status status) {
  if (status != KYANITE_OK) platform_halt(1);
}

void platform_wake_core(void) {}
void platform_rest_core(void) { platform_require(kyanite_wait_idle(&core)); }
uint32_t platform_cycles(void) { return 0; }
void console_print(const char *format, ...) { (void)format; }
