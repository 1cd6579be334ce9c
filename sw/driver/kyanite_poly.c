/* The polynomial operations, as the buffers that they take. */
#include "kyanite_poly.h"

#include "kyanite_command.h"
#include "kyanite_regs.h"

#define POLY_BYTES (KYANITE_POLY_COEFFICIENTS * sizeof(int16_t))

/* The core reads the arrays as they lie in memory. */
static bool little_endian(void) {
  const uint16_t one = 1;
  return *(const uint8_t *)&one == 1;
}

/* `b` has no polynomials in a transform. */
static kyanite_status run(kyanite_device *device, uint32_t operation, kyanite_kem set,
                          const int16_t *a, size_t a_count, const int16_t *b, size_t b_count,
                          int16_t *r) {
  const size_t a_bytes = a_count * POLY_BYTES, b_bytes = b_count * POLY_BYTES;
  const kyanite_buffer buffers[] = {
      {KYANITE_BUFFER_DATA, "a", (const uint8_t *)a, NULL, a_bytes, a_bytes, a_bytes},
      {KYANITE_BUFFER_PUBLIC_KEY, "b", (const uint8_t *)b, NULL, b_bytes, b_bytes, b_bytes},
      {KYANITE_BUFFER_OUTPUT, "r", (uint8_t *)r, (uint8_t *)r, POLY_BYTES, POLY_BYTES, POLY_BYTES}};
  bool supported =
      (device->caps & KYANITE_CAPS_POLY_MASK) && kyanite_kem_sizes_of(set) && little_endian();
  const kyanite_command command = {
      operation, set, 0, supported, NULL, buffers, sizeof buffers / sizeof buffers[0], 0, 0};

  kyanite_status status = kyanite_run(device, &command);
  /* The core does not say which operand it refused. */
  if (status == KYANITE_ERR_MODULUS) device->last.field = b_count ? "a or b" : "a";
  return status;
}

/* The transforms are the same in every set. */
kyanite_status kyanite_poly_ntt(kyanite_device *device, const int16_t *a, int16_t *r) {
  return run(device, KYANITE_OPERATION_POLY_NTT, KYANITE_ML_KEM_512, a, 1, NULL, 0, r);
}

kyanite_status kyanite_poly_intt(kyanite_device *device, const int16_t *a, int16_t *r) {
  return run(device, KYANITE_OPERATION_POLY_INTT, KYANITE_ML_KEM_512, a, 1, NULL, 0, r);
}

kyanite_status kyanite_poly_dot(kyanite_device *device, kyanite_kem set, const int16_t *a,
                                const int16_t *b, int16_t *r) {
  const size_t k = (size_t)set + 2; /* FIPS 203, table 2 */
  return run(device, KYANITE_OPERATION_POLY_DOT, set, a, k, b, k, r);
}
