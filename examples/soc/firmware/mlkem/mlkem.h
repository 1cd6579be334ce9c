/* ML-KEM-768 (FIPS 203) on the processor, over either implementation of its arithmetic. It is a
 * workload to measure: its timing has not been assessed, and it does not wipe its stack. */
#ifndef MLKEM_H
#define MLKEM_H

#include <stdbool.h>

#include "arithmetic.h"

#define MLKEM_SEED_BYTES 32
#define MLKEM_EK_BYTES (384 * MLKEM_K + 32)
#define MLKEM_DK_BYTES (768 * MLKEM_K + 96)
#define MLKEM_C_BYTES (320 * MLKEM_K + 128)

/* Computes the tables. Call it once, first. */
void mlkem_init(void);

/* `seed` is d || z. */
void mlkem_keygen(const mlkem_arithmetic *arithmetic, const uint8_t *seed, uint8_t *ek,
                  uint8_t *dk);

/* These return false, and write nothing, if the key fails the check of section 7.2 or 7.3. */
bool mlkem_encaps(const mlkem_arithmetic *arithmetic, const uint8_t *ek, const uint8_t *m,
                  uint8_t *c, uint8_t *secret);
bool mlkem_decaps(const mlkem_arithmetic *arithmetic, const uint8_t *dk, const uint8_t *c,
                  uint8_t *secret);

#endif
