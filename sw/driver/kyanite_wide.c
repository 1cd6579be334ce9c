/* The driver gets a loan's number for its address, and a write of that becomes both halves. */
#include "kyanite_wide.h"

#include "kyanite_command.h"

#define DESCRIPTOR_BYTES (KYANITE_REG_BUFFERS_ADDRESS(1) - KYANITE_REG_BUFFERS_ADDRESS(0))

static uint32_t upper_half(uint64_t address) { return (uint32_t)(address >> 32); }

static uint32_t read_register(void *context, uint32_t offset) {
  const kyanite_wide_port *port = &((const kyanite_wide *)context)->port;
  return port->read(port->context, offset);
}

/* The driver has just cleared the upper half, if the core has one. */
static void write_register(void *context, uint32_t offset, uint32_t value) {
  const kyanite_wide *wide = context;
  const kyanite_wide_port *port = &wide->port;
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

static bool map(void *context, const void *data, size_t length, kyanite_direction direction,
                uint32_t *number) {
  kyanite_wide *wide = context;
  const kyanite_wide_port *port = &wide->port;
  uint32_t free = 0;
  while (wide->lent >> free & 1) free++;
  if (free >= KYANITE_BUFFERS) return false;
  uint64_t *address = &wide->addresses[free];
  if (!port->map(port->context, data, length, direction, address)) return false;
  if (!core_reaches(wide, *address, length)) {
    port->unmap(port->context, *address, length, direction);
    return false;
  }
  wide->lent |= 1u << free;
  *number = free;
  return true;
}

static void unmap(void *context, uint32_t number, size_t length, kyanite_direction direction) {
  kyanite_wide *wide = context;
  wide->lent &= ~(1u << number);
  wide->port.unmap(wide->port.context, wide->addresses[number], length, direction);
}

void kyanite_wide_init(kyanite_wide *wide, const kyanite_wide_port *port) {
  wide->transport =
      (kyanite_transport){wide, read_register, write_register, wait_for_core, map, unmap};
  wide->port = *port;
  wide->lent = 0;
}
