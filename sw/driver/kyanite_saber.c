/* Saber's operations, as the buffers that they take. */
#include "kyanite_saber.h"

#include "kyanite_command.h"
#include "kyanite_regs.h"

#define SIZES(l, t_bits) {320 * (l) + 32, 736 * (l) + 96, 320 * (l) + 32 * (t_bits), 32}

static const kyanite_kem_sizes SABER[] = {SIZES(2, 3), SIZES(3, 4), SIZES(4, 6)};

const kyanite_kem_sizes *kyanite_saber_sizes_of(kyanite_saber set) {
  return (size_t)set < COUNT(SABER) ? &SABER[set] : NULL;
}

/* For a set that does not exist any sizes serve: the command is refused before they are used. */
static const kyanite_kem_sizes *sizes(kyanite_saber set) {
  return &SABER[(size_t)set % COUNT(SABER)];
}

static kyanite_status run(kyanite_device *device, uint32_t operation, kyanite_saber set,
                          const kyanite_buffer *buffers, size_t count) {
  bool supported = (device->caps & KYANITE_CAPS_SABER_MASK) && kyanite_saber_sizes_of(set);
  const kyanite_command command = {operation, set, 0, supported, NULL, buffers, count, 0, 0};
  return kyanite_run(device, &command);
}

kyanite_status kyanite_saber_keygen(kyanite_device *device, kyanite_saber set, kyanite_input seed,
                                    kyanite_output ek, kyanite_output dk) {
  const kyanite_buffer buffers[] = {IN(SEED, seed, KYANITE_SABER_SEED_BYTES),
                                    OUT(PUBLIC_KEY, ek, sizes(set)->ek),
                                    OUT(PRIVATE_KEY, dk, sizes(set)->dk)};
  return run(device, KYANITE_OPERATION_SABER_KEYGEN, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_saber_encaps(kyanite_device *device, kyanite_saber set, kyanite_input ek,
                                    kyanite_input m, kyanite_output c, kyanite_output k) {
  const kyanite_buffer buffers[] = {IN(PUBLIC_KEY, ek, sizes(set)->ek),
                                    IN(SEED, m, KYANITE_SEED_BYTES), OUT(DATA, c, sizes(set)->c),
                                    OUT(OUTPUT, k, sizes(set)->k)};
  return run(device, KYANITE_OPERATION_SABER_ENCAPS, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_saber_decaps(kyanite_device *device, kyanite_saber set, kyanite_input dk,
                                    kyanite_input c, kyanite_output k) {
  const kyanite_buffer buffers[] = {IN(PRIVATE_KEY, dk, sizes(set)->dk), IN(DATA, c, sizes(set)->c),
                                    OUT(OUTPUT, k, sizes(set)->k)};
  return run(device, KYANITE_OPERATION_SABER_DECAPS, set, buffers, COUNT(buffers));
}

kyanite_status kyanite_saber_multiply(kyanite_device *device, kyanite_saber set, kyanite_input a,
                                      kyanite_input s, kyanite_output r) {
  const kyanite_buffer buffers[] = {IN(DATA, a, KYANITE_SABER_POLY_BYTES),
                                    IN(PRIVATE_KEY, s, KYANITE_SABER_POLY_BYTES),
                                    OUT(OUTPUT, r, KYANITE_SABER_POLY_BYTES)};
  return run(device, KYANITE_OPERATION_SABER_MULTIPLY, set, buffers, COUNT(buffers));
}
