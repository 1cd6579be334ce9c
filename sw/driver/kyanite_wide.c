/* The driver gets a loan's number for its address, and a write of that becomes both halves. The
 * queue needs many loans and their real addresses, so it takes them by halves: see
 * KYANITE_ADAPTER. */
#include "kyanite_wide.h"

#include "kyanite_command.h"

#define DESCRIPTOR_BYTES (KYANITE_REG_BUFFERS_ADDRESS(1) - KYANITE_REG_BUFFERS_ADDRESS(0))

static uint32_t upper_half(uint64_t address) { return (uint32_t)(address >> 32); }

static uint32_t read_register(void *context, uint32_t offset) {
  const kyanite_wide *wide = context;
  if (offset == KYANITE_ADAPTER) return KYANITE_ADAPTER_HALVES;
  return offset == KYANITE_ADAPTER_HIGH ? wide->high : wide->port.read(wide->port.context, offset);
}

/* The driver has just cleared the upper half, if the core has one. */
static void write_register(void *context, uint32_t offset, uint32_t value) {
  kyanite_wide *wide = context;
  const kyanite_wide_port *port = &wide->port;
  if (offset == KYANITE_ADAPTER_HIGH) {
    wide->by_halves = true;
    wide->high = value;
    return;
  }
  const uint32_t buffer = (offset - KYANITE_REG_BUFFERS_ADDRESS(0)) / DESCRIPTOR_BYTES;
  if (buffer < KYANITE_BUFFERS && offset == KYANITE_REG_BUFFERS_ADDRESS(buffer) &&
      value < KYANITE_BUFFERS && (wide->lent >> value & 1)) {
    const uint32_t upper = upper_half(wide->addresses[value]);
    if (upper) port->write(port->context, KYANITE_REG_ADDRESS_HIGH(buffer), upper);
    value = (uint32_t)wide->addresses[value];
  }
  port->write(port->context, offset, value);
}

static bool wait_for_core(void *context, uint32_t cycles) {
  const kyanite_wide_port *port = &((const kyanite_wide *)context)->port;
  return port->wait(port->context, cycles);
}

static bool core_reaches(kyanite_wide *wide, uint64_t address, size_t length) {
  if (length - 1 > UINT32_MAX - (uint32_t)address) return false;
  if (!upper_half(address)) return true;
  const uint32_t minor = FIELD(read_register(wide, KYANITE_REG_VERSION), KYANITE_VERSION_MINOR);
  return minor >= KYANITE_MINOR_WITH_FEATURES &&
         (read_register(wide, KYANITE_REG_FEATURES) & KYANITE_FEATURES_ADDRESS64_MASK);
}

static bool lend(kyanite_wide *wide, const void *data, size_t length, kyanite_direction direction,
                 uint64_t *address) {
  const kyanite_wide_port *port = &wide->port;
  if (!port->map(port->context, data, length, direction, address)) return false;
  if (core_reaches(wide, *address, length)) return true;
  port->unmap(port->context, *address, length, direction);
  return false;
}

static bool map(void *context, const void *data, size_t length, kyanite_direction direction,
                uint32_t *number) {
  kyanite_wide *wide = context;
  if (wide->by_halves) {
    uint64_t address = 0;
    const bool lent = lend(wide, data, length, direction, &address);
    wide->by_halves = false;
    wide->high = upper_half(address);
    *number = (uint32_t)address;
    return lent;
  }
  uint32_t free = 0;
  while (wide->lent >> free & 1) free++;
  if (free >= KYANITE_BUFFERS || !lend(wide, data, length, direction, &wide->addresses[free])) {
    return false;
  }
  wide->lent |= 1u << free;
  *number = free;
  return true;
}

static void unmap(void *context, uint32_t number, size_t length, kyanite_direction direction) {
  kyanite_wide *wide = context;
  const uint64_t address =
      wide->by_halves ? (uint64_t)wide->high << 32 | number : wide->addresses[number];
  if (!wide->by_halves) wide->lent &= ~(1u << number);
  wide->by_halves = false;
  wide->port.unmap(wide->port.context, address, length, direction);
}

void kyanite_wide_init(kyanite_wide *wide, const kyanite_wide_port *port) {
  wide->transport =
      (kyanite_transport){wide, read_register, write_register, wait_for_core, map, unmap};
  wide->port = *port;
  wide->lent = wide->high = 0;
  wide->by_halves = false;
}
