/* Each call loads the operands, runs one command, reads the result and zeroizes. */
#include "kyanite_k163.h"

#include "kyanite_k163_regs.h"

#define LIMB_BYTES 3u
#define LIMBS (KYANITE_K163_BYTES / LIMB_BYTES)

/* Several times the longest command of the slower profile. */
#define DEFAULT_TIMEOUT_CYCLES 500000u
#define WIPE_POLLS 1000u

#define FIELD(value, name) (((value) & KYANITE_K163_##name##_MASK) >> KYANITE_K163_##name##_SHIFT)

static uint32_t get(const kyanite_k163_device *device, uint32_t offset) {
  return device->transport->read(device->transport->context, offset);
}

static void put(const kyanite_k163_device *device, uint32_t offset, uint32_t value) {
  device->transport->write(device->transport->context, offset, value);
}

static void load(const kyanite_k163_device *device, uint32_t base, const uint8_t *bytes) {
  for (uint32_t limb = LIMBS; limb-- > 0; bytes += LIMB_BYTES) {
    put(device, base + 4 * limb, (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2]);
  }
}

static void unload(const kyanite_k163_device *device, uint32_t base, uint8_t *bytes) {
  for (uint32_t limb = LIMBS; limb-- > 0; bytes += LIMB_BYTES) {
    const uint32_t value = get(device, base + 4 * limb);
    bytes[0] = (uint8_t)(value >> 16);
    bytes[1] = (uint8_t)(value >> 8);
    bytes[2] = (uint8_t)value;
  }
}

/* Volatile, so that the compiler neither drops the stores nor calls memset. */
static void clear(volatile uint8_t *bytes) {
  for (uint32_t i = 0; bytes && i < KYANITE_K163_BYTES; i++) bytes[i] = 0;
}

/* With no interrupt this polls, and each poll takes the core at least a cycle. */
static bool wait_done(const kyanite_k163_device *device, uint32_t *status) {
  for (uint32_t polls = 0; polls < device->timeout_cycles; polls++) {
    if (!device->transport->wait(device->transport->context, device->timeout_cycles)) break;
    *status = get(device, KYANITE_K163_REG_STATUS);
    if (FIELD(*status, STATUS_DONE) && !FIELD(*status, STATUS_BUSY)) return true;
  }
  return false;
}

static kyanite_k163_status outcome(uint32_t status) {
  /* Someone else is using the core, so the operands may not be the ones given. */
  if (FIELD(status, STATUS_IGNORED)) return KYANITE_K163_ERR_DEVICE;
  switch (FIELD(status, STATUS_VERDICT)) {
    case KYANITE_K163_VERDICT_VALID: return KYANITE_K163_OK;
    case KYANITE_K163_VERDICT_SCALAR_RANGE: return KYANITE_K163_ERR_SCALAR_RANGE;
    case KYANITE_K163_VERDICT_POINT_RANGE: return KYANITE_K163_ERR_POINT_RANGE;
    case KYANITE_K163_VERDICT_NOT_ON_CURVE: return KYANITE_K163_ERR_NOT_ON_CURVE;
    case KYANITE_K163_VERDICT_SUBGROUP: return KYANITE_K163_ERR_SUBGROUP;
    default: return KYANITE_K163_ERR_DEVICE;
  }
}

static kyanite_k163_status compute(kyanite_k163_device *device, uint32_t operation,
                                   const uint8_t *scalar, const kyanite_k163_point *point,
                                   uint8_t *x, uint8_t *y) {
  if (scalar) load(device, KYANITE_K163_REG_OPERAND_SCALAR(0), scalar);
  if (point) {
    load(device, KYANITE_K163_REG_OPERAND_X(0), point->x);
    load(device, KYANITE_K163_REG_OPERAND_Y(0), point->y);
  }
  put(device, KYANITE_K163_REG_COMMAND, operation);

  uint32_t status = 0;
  kyanite_k163_status result =
      wait_done(device, &status) ? outcome(status) : KYANITE_K163_ERR_TIMEOUT;
  device->cycles = get(device, KYANITE_K163_REG_CYCLES);
  if (result == KYANITE_K163_OK) {
    if (x) unload(device, KYANITE_K163_REG_OPERAND_X(0), x);
    if (y) unload(device, KYANITE_K163_REG_OPERAND_Y(0), y);
    /* A reset or a zeroize from elsewhere would have turned the rest of the result to zeros. */
    result = outcome(get(device, KYANITE_K163_REG_STATUS));
  }
  return result;
}

/* Any of the inputs and outputs may be null, if the operation has none. */
static kyanite_k163_status run(kyanite_k163_device *device, uint32_t operation,
                               const uint8_t *scalar, const kyanite_k163_point *point, uint8_t *x,
                               uint8_t *y) {
  /* The first zeroize gives a known state, even if the core has been reset since the last call. */
  kyanite_k163_status result = kyanite_k163_zeroize(device);
  if (result == KYANITE_K163_OK) result = compute(device, operation, scalar, point, x, y);
  const kyanite_k163_status wiped = kyanite_k163_zeroize(device);
  if (result == KYANITE_K163_OK) result = wiped;
  if (result != KYANITE_K163_OK) {
    clear(x);
    clear(y);
  }
  return result;
}

kyanite_k163_status kyanite_k163_init(kyanite_k163_device *device,
                                      const kyanite_transport *transport) {
  device->transport = transport;
  device->timeout_cycles = DEFAULT_TIMEOUT_CYCLES;
  device->cycles = device->wipe_cycles = 0;
  if (get(device, KYANITE_K163_REG_ID) != KYANITE_K163_ID_MAGIC_VALUE ||
      FIELD(get(device, KYANITE_K163_REG_VERSION), VERSION_MAJOR) !=
          KYANITE_K163_VERSION_MAJOR_VALUE) {
    return KYANITE_K163_ERR_NO_DEVICE;
  }
  return kyanite_k163_zeroize(device);
}

kyanite_k163_status kyanite_k163_zeroize(kyanite_k163_device *device) {
  put(device, KYANITE_K163_REG_IRQ, KYANITE_K163_IRQ_ENABLE_MASK);
  put(device, KYANITE_K163_REG_CONTROL, KYANITE_K163_CONTROL_ZEROIZE_MASK);
  /* The wipe is too short to be worth an interrupt. */
  for (uint32_t polls = 0; FIELD(get(device, KYANITE_K163_REG_STATUS), STATUS_BUSY); polls++) {
    if (polls == WIPE_POLLS) return KYANITE_K163_ERR_TIMEOUT;
  }
  /* With the read of STATUS, this also displaces the last two limbs from the bus's buffer. */
  device->wipe_cycles = get(device, KYANITE_K163_REG_CYCLES);
  put(device, KYANITE_K163_REG_STATUS,
      KYANITE_K163_STATUS_DONE_MASK | KYANITE_K163_STATUS_IGNORED_MASK);
  return KYANITE_K163_OK;
}

kyanite_k163_status kyanite_k163_keygen(kyanite_k163_device *device,
                                        const uint8_t scalar[KYANITE_K163_BYTES],
                                        kyanite_k163_point *public_key) {
  return run(device, KYANITE_K163_OPERATION_KEYGEN, scalar, NULL, public_key->x, public_key->y);
}

kyanite_k163_status kyanite_k163_ecdh(kyanite_k163_device *device,
                                      const uint8_t scalar[KYANITE_K163_BYTES],
                                      const kyanite_k163_point *peer,
                                      uint8_t secret[KYANITE_K163_BYTES]) {
  return run(device, KYANITE_K163_OPERATION_LADDER, scalar, peer, secret, NULL);
}

kyanite_k163_status kyanite_k163_multiply(kyanite_k163_device *device,
                                          const uint8_t scalar[KYANITE_K163_BYTES],
                                          const kyanite_k163_point *point,
                                          kyanite_k163_point *product) {
  return run(device, KYANITE_K163_OPERATION_LADDER, scalar, point, product->x, product->y);
}

kyanite_k163_status kyanite_k163_multiply_public(kyanite_k163_device *device,
                                                 const uint8_t public_scalar[KYANITE_K163_BYTES],
                                                 const kyanite_k163_point *point,
                                                 kyanite_k163_point *product) {
  return run(device, KYANITE_K163_OPERATION_TNAF, public_scalar, point, product->x, product->y);
}

kyanite_k163_status kyanite_k163_validate(kyanite_k163_device *device,
                                          const kyanite_k163_point *point) {
  return run(device, KYANITE_K163_OPERATION_VALIDATE, NULL, point, NULL, NULL);
}

const char *kyanite_k163_describe(kyanite_k163_status status) {
  switch (status) {
    case KYANITE_K163_OK: return "success";
    case KYANITE_K163_ERR_NO_DEVICE: return "no K-163 processor of a known version answers";
    case KYANITE_K163_ERR_SCALAR_RANGE: return "the scalar is 0, or is not below the order n";
    case KYANITE_K163_ERR_POINT_RANGE: return "a coordinate is out of range: not below 2^163";
    case KYANITE_K163_ERR_NOT_ON_CURVE: return "the point is not on the curve";
    case KYANITE_K163_ERR_SUBGROUP: return "the point is outside the subgroup of order n";
    case KYANITE_K163_ERR_TIMEOUT: return "the core did not answer in time";
    case KYANITE_K163_ERR_DEVICE: return "the core was reset, zeroized or in use during the call";
  }
  return "unknown status";
}
