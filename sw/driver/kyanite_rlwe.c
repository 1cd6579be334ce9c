#include "kyanite_rlwe.h"

#include "kyanite_rlwe_regs.h"

#define PAIRS (KYANITE_RLWE_N / 2u)
#define ODD_SHIFT KYANITE_RLWE_POLY_A_ODD_SHIFT

/* Several times a product's cycles. */
#define DEFAULT_TIMEOUT_CYCLES 50000u
#define WIPE_POLLS 1000u

#define FIELD(value, name) (((value) & KYANITE_RLWE_##name##_MASK) >> KYANITE_RLWE_##name##_SHIFT)

static uint32_t get(const kyanite_rlwe_device *device, uint32_t offset) {
  return device->transport->read(device->transport->context, offset);
}

static void put(const kyanite_rlwe_device *device, uint32_t offset, uint32_t value) {
  device->transport->write(device->transport->context, offset, value);
}

static void load(const kyanite_rlwe_device *device, uint32_t base, const uint16_t *coefficients) {
  for (uint32_t i = 0; i < PAIRS; i++) {
    put(device, base + 4 * i, coefficients[2 * i] | (uint32_t)coefficients[2 * i + 1] << ODD_SHIFT);
  }
}

static kyanite_rlwe_status outcome(uint32_t status) {
  /* Someone else is using the core, so the operands may not be the ones given. */
  if (FIELD(status, STATUS_IGNORED)) return KYANITE_RLWE_ERR_DEVICE;
  switch (FIELD(status, STATUS_VERDICT)) {
    case KYANITE_RLWE_VERDICT_VALID: return KYANITE_RLWE_OK;
    case KYANITE_RLWE_VERDICT_A_RANGE: return KYANITE_RLWE_ERR_A_RANGE;
    case KYANITE_RLWE_VERDICT_B_RANGE: return KYANITE_RLWE_ERR_B_RANGE;
    default: return KYANITE_RLWE_ERR_DEVICE;
  }
}

/* With no interrupt this polls, and each poll takes the core at least a cycle. */
static kyanite_rlwe_status await_product(const kyanite_rlwe_device *device) {
  for (uint32_t polls = 0; polls < device->timeout_cycles; polls++) {
    if (!device->transport->wait(device->transport->context, device->timeout_cycles)) break;
    const uint32_t status = get(device, KYANITE_RLWE_REG_STATUS);
    if (FIELD(status, STATUS_DONE)) return outcome(status);
  }
  return KYANITE_RLWE_ERR_TIMEOUT;
}

static kyanite_rlwe_status compute(kyanite_rlwe_device *device, const uint16_t *a, const int16_t *b,
                                   uint16_t *r) {
  load(device, KYANITE_RLWE_REG_POLY_A(0), a);
  load(device, KYANITE_RLWE_REG_POLY_B(0), (const uint16_t *)b);
  put(device, KYANITE_RLWE_REG_COMMAND, KYANITE_RLWE_COMMAND_MULTIPLY_MASK);
  const kyanite_rlwe_status result = await_product(device);
  device->cycles = get(device, KYANITE_RLWE_REG_CYCLES);
  if (result != KYANITE_RLWE_OK) return result;

  for (uint32_t i = 0; i < PAIRS; i++) {
    const uint32_t pair = get(device, KYANITE_RLWE_REG_POLY_PRODUCT(i));
    r[2 * i] = (uint16_t)pair;
    r[2 * i + 1] = (uint16_t)(pair >> ODD_SHIFT);
  }
  /* A reset or a zeroize from elsewhere would have turned the rest of the result to zeros. */
  return outcome(get(device, KYANITE_RLWE_REG_STATUS));
}

kyanite_rlwe_status kyanite_rlwe_init(kyanite_rlwe_device *device,
                                      const kyanite_transport *transport) {
  device->transport = transport;
  device->timeout_cycles = DEFAULT_TIMEOUT_CYCLES;
  device->cycles = device->wipe_cycles = 0;
  const bool found = get(device, KYANITE_RLWE_REG_ID) == KYANITE_RLWE_ID_MAGIC_VALUE &&
                     FIELD(get(device, KYANITE_RLWE_REG_VERSION), VERSION_MAJOR) ==
                         KYANITE_RLWE_VERSION_MAJOR_VALUE;
  return found ? kyanite_rlwe_zeroize(device) : KYANITE_RLWE_ERR_NO_DEVICE;
}

kyanite_rlwe_status kyanite_rlwe_multiply(kyanite_rlwe_device *device,
                                          const uint16_t a[KYANITE_RLWE_N],
                                          const int16_t b[KYANITE_RLWE_N],
                                          uint16_t r[KYANITE_RLWE_N]) {
  /* The first zeroize gives a known state, even if the core has been reset since the last call. */
  kyanite_rlwe_status result = kyanite_rlwe_zeroize(device);
  if (result == KYANITE_RLWE_OK) result = compute(device, a, b, r);
  const kyanite_rlwe_status wiped = kyanite_rlwe_zeroize(device);
  if (result == KYANITE_RLWE_OK) result = wiped;
  if (result != KYANITE_RLWE_OK) {
    /* Volatile, so that the compiler does not call memset. */
    for (volatile uint16_t *next = r; next < r + KYANITE_RLWE_N; next++) *next = 0;
  }
  return result;
}

kyanite_rlwe_status kyanite_rlwe_zeroize(kyanite_rlwe_device *device) {
  put(device, KYANITE_RLWE_REG_IRQ, KYANITE_RLWE_IRQ_ENABLE_MASK);
  put(device, KYANITE_RLWE_REG_CONTROL, KYANITE_RLWE_CONTROL_ZEROIZE_MASK);
  /* The wipe is too short to be worth an interrupt. These accesses also displace the last
   * coefficients from the bus's buffers. */
  uint32_t polls = 0;
  while (FIELD(get(device, KYANITE_RLWE_REG_STATUS), STATUS_BUSY)) {
    if (++polls == WIPE_POLLS) return KYANITE_RLWE_ERR_TIMEOUT;
  }
  device->wipe_cycles = get(device, KYANITE_RLWE_REG_CYCLES);
  put(device, KYANITE_RLWE_REG_STATUS,
      KYANITE_RLWE_STATUS_DONE_MASK | KYANITE_RLWE_STATUS_IGNORED_MASK);
  return KYANITE_RLWE_OK;
}

const char *kyanite_rlwe_describe(kyanite_rlwe_status status) {
  switch (status) {
    case KYANITE_RLWE_OK: return "success";
    case KYANITE_RLWE_ERR_NO_DEVICE: return "no R-LWE multiplier of a known version answers";
    case KYANITE_RLWE_ERR_A_RANGE: return "a: a coefficient is not in [0, 7680]";
    case KYANITE_RLWE_ERR_B_RANGE: return "b: a coefficient is not in [-31, 31]";
    case KYANITE_RLWE_ERR_TIMEOUT: return "the core did not answer in time";
    case KYANITE_RLWE_ERR_DEVICE: return "the core was reset, zeroized or in use during the call";
  }
  return "unknown status";
}
