/* The three hot loops of ML-KEM-768, behind an interface that software or the coprocessor fills. */
#ifndef ARITHMETIC_H
#define ARITHMETIC_H

#include <stdint.h>

#define MLKEM_N 256
#define MLKEM_Q 3329
#define MLKEM_K 3

/* Inputs are in [-q, q), and results in [0, q). The transforms work in place. */
typedef struct {
  void (*ntt)(int16_t *a);
  void (*intt)(int16_t *a);
  void (*dot)(const int16_t *a, const int16_t *b, int16_t *r); /* of k polynomials each */
} mlkem_arithmetic;

extern const mlkem_arithmetic SOFTWARE_ARITHMETIC;

/* Computes the twiddle factors of SOFTWARE_ARITHMETIC. Call it once, first. */
void arithmetic_init(void);

/* x / q for x below 2^28, with no divider, whose time might depend on x. */
static inline uint32_t divide_by_q(uint32_t x) {
  return (uint32_t)(x * ((UINT64_C(1) << 40) / MLKEM_Q + 1) >> 40);
}

/* x mod q in [0, q), for |x| up to 2^15 q. */
static inline int16_t reduce(int32_t x) {
  const uint32_t positive = (uint32_t)(x + (MLKEM_Q << 15));
  return (int16_t)(positive - divide_by_q(positive) * MLKEM_Q);
}

#endif
