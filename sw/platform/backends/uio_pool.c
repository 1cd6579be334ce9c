/* The window's port: its RAMs are the pool, addresses become the bus's, and a release clears. */
#include "uio_pool.h"

#include <inttypes.h>

#include "kyanite_regs.h"

#define WORD 4u
#define BASE 0x10000000u /* Of the pool among the port's offsets: beyond every register. */
#define LEAST_BYTES 0x4000u
#define MOST_BYTES 0x10000000u
#define DESCRIPTOR_BYTES (KYANITE_REG_BUFFERS_ADDRESS(1) - KYANITE_REG_BUFFERS_ADDRESS(0))

static uint32_t upper_half(uint64_t address) { return (uint32_t)(address >> 32); }

static void zero(const kyanite_uio_map *map, size_t from, size_t bytes) {
  for (size_t at = 0; at < bytes; at += WORD) map->words[(from + at) / WORD] = 0;
}

void kyanite_uio_pool_wipe(const kyanite_uio_device *device) {
  zero(&device->memory, 0, device->memory.bytes / WORD * WORD);
}

/* The DMA of a command that failed may write until the core is idle. */
static void release(kyanite_uio_pool *pool) {
  kyanite_uio_device *device = pool->device;
  const int64_t began = kyanite_platform_now_ms();
  for (bool late = false; kyanite_uio_read(device, KYANITE_REG_STATUS) & KYANITE_STATUS_BUSY_MASK;
       late = kyanite_platform_now_ms() - began >= device->timeout_ms) {
    if (late) kyanite_uio_fail(device, "the core stays busy; does its DMA reach the memory?");
  }
  for (size_t half = 0; half < 2; half++) {
    zero(&device->memory, half * pool->half_bytes, pool->used[half]);
    pool->used[half] = 0;
  }
}

static uint32_t read_word(void *context, uint32_t offset) {
  kyanite_uio_device *device = ((kyanite_uio_pool *)context)->device;
  if (offset >= BASE) return device->memory.words[(offset - BASE) / WORD];
  const uint32_t value = kyanite_uio_read(device, offset);
  const bool has_results = offset == KYANITE_REG_STATUS && (value & KYANITE_STATUS_VALID_MASK);
  return has_results ? value | KYANITE_STATUS_READABLE_MASK : value;
}

static void describe(kyanite_uio_pool *pool, uint32_t offset, uint32_t value) {
  const uint32_t buffer = (offset - KYANITE_REG_BUFFERS_ADDRESS(0)) / DESCRIPTOR_BYTES;
  if (offset == KYANITE_REG_BUFFERS_ADDRESS(buffer)) {
    pool->described = value - BASE;
    const uint64_t address = pool->device->memory.address + pool->described;
    const uint32_t upper = upper_half(address);
    if (upper) kyanite_uio_write(pool->device, KYANITE_REG_ADDRESS_HIGH(buffer), upper);
    value = (uint32_t)address;
  } else if (value) {
    uint32_t *used = &pool->used[pool->described / pool->half_bytes];
    const uint32_t end = pool->described % pool->half_bytes + value;
    if (end > *used) *used = end;
  }
  kyanite_uio_write(pool->device, offset, value);
}

static void write_word(void *context, uint32_t offset, uint32_t value) {
  kyanite_uio_pool *pool = context;
  if (offset >= BASE) {
    pool->device->memory.words[(offset - BASE) / WORD] = value;
  } else if (offset - KYANITE_REG_BUFFERS_ADDRESS(0) < KYANITE_BUFFERS * DESCRIPTOR_BYTES) {
    describe(pool, offset, value);
  } else if (offset == KYANITE_REG_CONTROL && value == KYANITE_CONTROL_RELEASE_WINDOW_MASK) {
    release(pool);
  } else if (offset != KYANITE_REG_CONTROL || value != KYANITE_CONTROL_CLAIM_WINDOW_MASK) {
    kyanite_uio_write(pool->device, offset, value);
  }
}

static bool wait_for_core(void *context, uint32_t cycles) {
  return kyanite_uio_wait(((kyanite_uio_pool *)context)->device, cycles);
}

static bool has_64_bits(kyanite_window *window) {
  kyanite_device core;
  return kyanite_init(&core, &window->transport) == KYANITE_OK &&
         (core.features & KYANITE_FEATURES_ADDRESS64_MASK);
}

void kyanite_uio_pool_init(kyanite_uio_pool *pool, kyanite_uio_device *device,
                           kyanite_window *window) {
  const kyanite_uio_map *map = &device->memory;
  const uint32_t bytes = map->bytes < MOST_BYTES ? (uint32_t)map->bytes : MOST_BYTES;
  const uint32_t half = bytes / (2 * WORD) * WORD;
  *pool = (kyanite_uio_pool){.device = device, .half_bytes = half};
  const kyanite_window_port port = {
      .context = pool, .read = read_word, .write = write_word, .wait = wait_for_core};
  const kyanite_window_layout layout = {{BASE, half}, {BASE + half, half}, false};
  kyanite_window_init_with(window, &port, &layout);

  if (bytes < LEAST_BYTES) {
    kyanite_uio_fail(device, "a core with DMA needs a second map of at least %u KiB of reserved "
                     "memory; check `reg` in the device tree", LEAST_BYTES / 1024);
  } else if (upper_half(map->address) != upper_half(map->address + bytes - 1)) {
    kyanite_uio_fail(device, "the reserved memory at 0x%" PRIx64 " crosses a multiple of 4 GiB",
                     map->address);
  } else if (upper_half(map->address) && !has_64_bits(window)) {
    kyanite_uio_fail(device, "the reserved memory at 0x%" PRIx64 " lies above 4 GiB, but the core "
                     "has 32-bit addresses", map->address);
  }
}
