/* The bare-metal transport on an array of registers, and devices that are opened by name. */
#include "check.h"
#include "kyanite_platform.h"
#include "kyanite_regs.h"

static char events[32];
static void note(const char *event) { strcat(events, event); }

/* Included, so that its barriers can be seen. */
#define KYANITE_BARRIER() note("|")
#include "kyanite_bare_metal.c"

static kyanite_bare_metal bare;
static uint32_t address;

static bool takes(uint64_t pointer, uint64_t length) {
  events[0] = '\0';
  return bare.transport.map(bare.transport.context, (void *)(uintptr_t)pointer, length,
                            KYANITE_TO_DEVICE, &address);
}

static void test_an_address_out_of_reach_is_refused(void) {
  const uint64_t end = 1ull << 32, high = 8 * end;
  const kyanite_bare_metal_config whole = {0};
  CHECK(kyanite_bare_metal_init(&bare, &whole) == KYANITE_OK);
  CHECK(takes(end - 32, 32) && address == end - 32);
  CHECK(!takes(end - 32, 33) && !takes(end, 1) && !takes(end + 0x1000, 32));
  CHECK(!takes(0x1000, end) && !takes(0x1000, UINT64_MAX) && !takes(UINT64_MAX, 2));

  kyanite_bare_metal_config window = {.memory = high, .memory_bytes = 4096, .bus_address = 0x8000};
  CHECK(kyanite_bare_metal_init(&bare, &window) == KYANITE_OK);
  CHECK(takes(high + 96, 4000) && address == 0x8000 + 96);
  CHECK(!takes(high + 97, 4000) && !takes(high - 1, 2) && !takes(96, 1) && !takes(high + end, 1));
  window.memory_bytes = 0;
  CHECK(kyanite_bare_metal_init(&bare, &window) == KYANITE_OK);
  CHECK(takes(high + end - 0x8001, 1) && !takes(high + end - 0x8000, 1));
}

/* Two buffers whose addresses differ only in their upper halves, and the same one twice. */
static void test_addresses_above_4_gib(void) {
  const uint64_t gib4 = 1ull << 32, high = 0x123456 * gib4;
  uint32_t registers[128] = {[KYANITE_REG_VERSION / 4] = 0x10003}, numbers[3];
  const kyanite_bare_metal_config config = {
      .registers = registers, .memory = gib4, .memory_bytes = 3 * gib4, .bus_address = high};
  const kyanite_transport *t = &bare.transport;
  CHECK(kyanite_bare_metal_init(&bare, &config) == KYANITE_OK);
  CHECK(!takes(gib4 + 8, 32));
  registers[KYANITE_REG_FEATURES / 4] = KYANITE_FEATURES_ADDRESS64_MASK;
  CHECK(!takes(2 * gib4 - 31, 32) && !takes(4 * gib4, 1));
  for (uint32_t i = 0; i < 3; i++) {
    CHECK(takes((2 + i % 2) * gib4 - 32, 32));
    numbers[i] = address;
  }
  for (uint32_t i = 0; i < 3; i++) {
    events[0] = '\0';
    t->write(t->context, KYANITE_REG_BUFFERS_ADDRESS(4 + i), numbers[i]);
    CHECK(registers[KYANITE_REG_BUFFERS_ADDRESS(4 + i) / 4] == UINT32_MAX - 31);
    CHECK(registers[KYANITE_REG_ADDRESS_HIGH(4 + i) / 4] == 0x123456 + i % 2);
  }
}

static void clean(void *context, const void *data, size_t length) {
  (void)context, (void)data, (void)length;
  note("c");
}

static void invalidate(void *context, void *data, size_t length) {
  (void)context, (void)data, (void)length;
  note("i");
}

static void test_barriers_part_the_registers_from_the_buffers(void) {
  uint32_t registers[4] = {0, 0, 0, 7};
  const kyanite_bare_metal_config config = {
      .registers = registers, .clean = clean, .invalidate = invalidate, .cache_line = 64};
  const kyanite_transport *transport = &bare.transport;
  CHECK(kyanite_bare_metal_init(&bare, &config) == KYANITE_OK);
  events[0] = '\0';
  CHECK(transport->map(transport->context, (void *)0x1000, 64, KYANITE_FROM_DEVICE, &address));
  note("w");
  transport->write(transport->context, 8, 5);
  note("r");
  CHECK(transport->wait(transport->context, 1) && transport->read(transport->context, 12) == 7);
  transport->unmap(transport->context, address, 64, KYANITE_FROM_DEVICE);
  CHECK(registers[2] == 5 && strcmp(events, "c|w|r|i|") == 0);
}

static void test_a_half_described_cache_is_refused(void) {
  const kyanite_bare_metal_config wrong[] = {
      {.clean = clean, .invalidate = invalidate},
      {.clean = clean, .invalidate = invalidate, .cache_line = 48},
      {.clean = clean, .cache_line = 64},
      {.invalidate = invalidate, .cache_line = 64},
      {.bounce = {(uint8_t *)0x1000, 64}},
      {.memory_bytes = 2, .bus_address = UINT64_MAX},
      {.bus_address = 1ull << 32}};
  for (size_t i = 0; i < COUNT(wrong); i++) {
    CHECK(kyanite_bare_metal_init(&bare, &wrong[i]) == KYANITE_ERR_ARGUMENT);
  }
  const kyanite_bare_metal_config far = {.clean = clean, .invalidate = invalidate, .cache_line = 64,
                                         .bounce = {(uint8_t *)(1ull << 32), 64}};
  CHECK(kyanite_bare_metal_init(&bare, &far) == KYANITE_ERR_MAP);
}

static void test_devices_by_name(void) {
  kyanite_platform first, second;
  kyanite_device device;
  CHECK(kyanite_platform_open(&first, "sim:mid") && kyanite_platform_open(&second, "sim:mid"));
  CHECK(first.transport != second.transport);
  kyanite_platform_close(&first);
  kyanite_platform_close(&first);
  CHECK(kyanite_init(&device, second.transport) == KYANITE_OK);
  CHECK(kyanite_platform_fault(&first) && !kyanite_platform_fault(&second));
  kyanite_platform_close(&second);

  CHECK(!kyanite_platform_open(&first, "sim:fast") && strstr(first.error, "sim:mid, not sim:fast"));
  const kyanite_output endless = block(1000, 'x');
  endless.data[999] = '\0';
  const char *const strangers[] = {"usb:x", "simulator:mid", "sim", "", NULL,
                                   (char *)endless.data};
  for (size_t i = 0; i < COUNT(strangers); i++) {
    CHECK(!kyanite_platform_open(&first, strangers[i]) && !first.transport);
    CHECK(strstr(first.error, "names no device; this program knows sim:"));
    kyanite_platform_close(&first);
  }
}

int main(void) {
  test_an_address_out_of_reach_is_refused();
  test_addresses_above_4_gib();
  test_barriers_part_the_registers_from_the_buffers();
  test_a_half_described_cache_is_refused();
  test_devices_by_name();
  free_blocks();
  puts("passed");
  return 0;
}
