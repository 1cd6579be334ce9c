/* Registers behind barriers, and buffers that are in reach and safe from the cache. */
#include "kyanite_bare_metal.h"

#include "kyanite_barrier.h"

#ifndef KYANITE_BARRIER
#error "Define KYANITE_BARRIER() for this processor"
#endif

static volatile uint32_t *register_at(const kyanite_bare_metal *platform, uint32_t offset) {
  return (volatile uint32_t *)(platform->registers + offset);
}

/* A barrier follows each access, as a device's region need not keep even these in order. */
static uint32_t read_register(void *platform, uint32_t offset) {
  const uint32_t value = *register_at(platform, offset);
  KYANITE_BARRIER();
  return value;
}

static void write_register(void *platform, uint32_t offset, uint32_t value) {
  *register_at(platform, offset) = value;
  KYANITE_BARRIER();
}

static bool wait_for_core(void *context, uint32_t cycles) {
  const kyanite_bare_metal_config *config = ((kyanite_bare_metal *)context)->config;
  return !config->wait || config->wait(config->context, cycles);
}

/* `length` is not zero. */
static bool reaches(const kyanite_bare_metal *platform, const void *data, size_t length) {
  const uintptr_t first = (uintptr_t)data;
  return first >= platform->config->memory && first <= platform->last &&
         length - 1 <= platform->last - first;
}

/* The bytes from `value` up to a multiple of the line's length. */
static size_t to_next_line(const kyanite_bare_metal_config *config, uintptr_t value) {
  return (0 - value) & (config->cache_line - 1);
}

/* A write to the rest of such a line would make it dirty. It would then be lost when the line is
 * invalidated, or go back to memory with stale bytes of the buffer. */
static bool shares_a_line(const kyanite_bare_metal_config *config, const void *data,
                          size_t length) {
  return to_next_line(config, (uintptr_t)data | length);
}

/* Lines of the pool to stand in for an output, or null. */
static uint8_t *begin_bounce(kyanite_bare_metal *platform, const void *data, size_t length) {
  size_t entry = 0;
  while (entry < KYANITE_BUFFERS && platform->bounced[entry].owner) entry++;
  if (entry == KYANITE_BUFFERS || length > platform->pool_bytes - platform->pool_used) return NULL;
  uint8_t *lines = platform->pool + platform->pool_used;
  platform->pool_used += length + to_next_line(platform->config, length);
  platform->bounced[entry].owner = (uint8_t *)data;
  platform->bounced[entry].lines = lines;
  platform->bounced[entry].length = length;
  return lines;
}

/* A batch may give one command's output to the next, which must not read it before it is back. */
static bool is_bounced(const kyanite_bare_metal *platform, uintptr_t data, size_t length) {
  for (size_t entry = 0; entry < KYANITE_BUFFERS; entry++) {
    const uintptr_t owner = (uintptr_t)platform->bounced[entry].owner;
    const uintptr_t end = owner + platform->bounced[entry].length;
    if (owner && data < end && owner < data + length) return true;
  }
  return false;
}

/* Cleaned too, so that no secret stays in the memory behind the cache. */
static void wipe(const kyanite_bare_metal_config *config, uint8_t *lines, size_t length) {
  for (size_t at = 0; at < length; at++) ((volatile uint8_t *)lines)[at] = 0;
  config->clean(config->context, lines, length);
}

static void end_bounce(kyanite_bare_metal *platform, uint8_t *lines, size_t length) {
  bool in_use = false;
  for (size_t entry = 0; entry < KYANITE_BUFFERS; entry++) {
    /* Volatile, so that the loop is not turned into a call to memcpy. */
    volatile uint8_t *owner = platform->bounced[entry].owner;
    if (owner && platform->bounced[entry].lines == lines) {
      for (size_t at = 0; at < length; at++) owner[at] = lines[at];
      wipe(platform->config, lines, length);
      platform->bounced[entry].owner = NULL;
    } else if (owner) {
      in_use = true;
    }
  }
  if (!in_use) platform->pool_used = 0;
}

/* These two serve any cache and any address. */
static bool map_wide(void *context, const void *data, size_t length, kyanite_direction direction,
                     uint64_t *address) {
  kyanite_bare_metal *platform = context;
  const kyanite_bare_metal_config *config = platform->config;
  if (!reaches(platform, data, length)) return false;
  if (config->clean) {
    if (is_bounced(platform, (uintptr_t)data, length)) return false;
    /* An input may share its lines, since nothing invalidates them and the core does not write. */
    if (direction == KYANITE_FROM_DEVICE && shares_a_line(config, data, length)) {
      data = begin_bounce(platform, data, length);
      if (!data) return false;
    }
    /* An output too: a dirty line could later be written back over what the core wrote. */
    config->clean(config->context, data, length);
  }
  KYANITE_BARRIER();
  *address = config->bus_address + ((uintptr_t)data - config->memory);
  return true;
}

static void unmap_wide(void *context, uint64_t address, size_t length,
                       kyanite_direction direction) {
  kyanite_bare_metal *platform = context;
  const kyanite_bare_metal_config *config = platform->config;
  if (direction != KYANITE_FROM_DEVICE || !config->invalidate) return;
  uint8_t *data = (uint8_t *)(config->memory + (uintptr_t)(address - config->bus_address));
  /* Only now, as the processor may have fetched the lines again while they were lent. */
  config->invalidate(config->context, data, length);
  KYANITE_BARRIER();
  if (platform->pool_used) end_bounce(platform, data, length);
}

/* With no cache to clean this is all there is to do, and a small processor feels the difference. */
static bool map(void *context, const void *data, size_t length, kyanite_direction direction,
                uint32_t *address) {
  const kyanite_bare_metal_config *config = ((const kyanite_bare_metal *)context)->config;
  (void)direction;
  KYANITE_BARRIER();
  *address = (uint32_t)config->bus_address + (uint32_t)((uintptr_t)data - config->memory);
  return reaches(context, data, length);
}

static bool clean_and_map(void *context, const void *data, size_t length,
                          kyanite_direction direction, uint32_t *address) {
  uint64_t wide = 0;
  const bool lent = map_wide(context, data, length, direction, &wide);
  *address = (uint32_t)wide;
  return lent;
}

static void unmap(void *context, uint32_t address, size_t length, kyanite_direction direction) {
  if (direction == KYANITE_FROM_DEVICE) unmap_wide(context, address, length, direction);
}

/* The offset of the last byte that the DMA reaches. */
static uint64_t last_offset(const kyanite_bare_metal_config *config) {
  return config->memory_bytes ? config->memory_bytes - 1 : UINT32_MAX - config->bus_address;
}

static bool is_consistent(const kyanite_bare_metal_config *config) {
  const size_t line = config->cache_line;
  const bool writes_back = config->clean && config->invalidate && line && !(line & (line - 1));
  return (config->memory_bytes || config->bus_address <= UINT32_MAX) &&
         last_offset(config) <= UINT64_MAX - config->bus_address &&
         (writes_back || (!config->clean && !line && !config->bounce.length));
}

kyanite_status kyanite_bare_metal_init(kyanite_bare_metal *platform,
                                       const kyanite_bare_metal_config *config) {
  const kyanite_output bounce = config->bounce;
  if (!is_consistent(config)) return KYANITE_ERR_ARGUMENT;
  const uint64_t last = last_offset(config);
  const uintptr_t room = UINTPTR_MAX - config->memory;
  platform->config = config;
  platform->last = config->memory + (last < room ? (uintptr_t)last : room);
  if (bounce.length && (!bounce.data || !reaches(platform, bounce.data, bounce.length))) {
    return KYANITE_ERR_MAP;
  }
  platform->transport =
      (kyanite_transport){platform, read_register, write_register, wait_for_core, map, unmap};
  if (config->clean) platform->transport.map = clean_and_map;
  if (config->bus_address + last > UINT32_MAX) {
    const kyanite_wide_port port = {platform,      read_register, write_register,
                                    wait_for_core, map_wide,      unmap_wide};
    kyanite_wide_init(&platform->wide, &port);
    platform->transport = platform->wide.transport;
  }
  platform->registers = (uintptr_t)config->registers;
  platform->pool = NULL;
  platform->pool_bytes = platform->pool_used = 0;
  for (size_t entry = 0; entry < KYANITE_BUFFERS; entry++) platform->bounced[entry].owner = NULL;

  /* The pool is the whole lines within `bounce`. */
  const size_t skipped = to_next_line(config, (uintptr_t)bounce.data);
  if (bounce.length && bounce.length >= skipped + config->cache_line) {
    platform->pool = bounce.data + skipped;
    platform->pool_bytes = (bounce.length - skipped) & ~(config->cache_line - 1);
    wipe(config, platform->pool, platform->pool_bytes);
  }
  return KYANITE_OK;
}
