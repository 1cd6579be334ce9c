/* FIPS 203's algorithms 9 to 12 in software, with merged layers and lazy reduction. */
#include "arithmetic.h"

#include <stdbool.h>

#define ZETA 17
#define LAYERS 7
#define ONE_OVER_128 (-26) /* mod q */

#define UNROLLED _Pragma("GCC unroll 8")
#define SPECIALISED __attribute__((always_inline)) static inline

/* A factor, with floor(2^32 * value / q) for Shoup's multiplication. */
typedef struct {
  uint32_t value, quotient;
} twiddle;

static twiddle zetas[MLKEM_N / 2];

void arithmetic_init(void) {
  uint32_t power = 1;
  for (unsigned i = 0; i < MLKEM_N / 2; i++, power = power * ZETA % MLKEM_Q) {
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < LAYERS; bit++) reversed = reversed << 1 | (i >> bit & 1);
    const uint32_t high = (power << 16) / MLKEM_Q, rest = (power << 16) % MLKEM_Q;
    zetas[reversed] = (twiddle){power, high << 16 | (rest << 16) / MLKEM_Q};
  }
}

/* Congruent to x * w. It is in [0, q] for |x| below 2^20, and in (-q, 2q) for any x. */
static int32_t multiply(int32_t x, twiddle w) {
  const uint32_t quotient = (uint32_t)(x * (int64_t)w.quotient >> 32);
  return (int32_t)((uint32_t)x * w.value - quotient * MLKEM_Q);
}

/* Layers `first` to `first + depth - 1`, on 2^depth coefficients at a time. Each adds at most q to
 * a coefficient's size, so seven stay within 16 bits. */
SPECIALISED void forward_layers(int16_t *a, unsigned first, unsigned depth) {
  const unsigned span = MLKEM_N >> first, count = 1u << depth, stride = span / count;
  const bool last = first + depth == LAYERS;
  for (unsigned block = 0; block < 1u << first; block++) {
    for (int16_t *at = a + block * span; at < a + block * span + stride; at++) {
      int32_t x[8];
      UNROLLED for (unsigned i = 0; i < count; i++) x[i] = at[i * stride];
      UNROLLED for (unsigned layer = 0; layer < depth; layer++) {
        const unsigned half = count >> (layer + 1);
        UNROLLED for (unsigned i = 0; i < count; i++) {
          if (i & half) continue;
          const unsigned group = (block << layer) + i / (2 * half);
          const int32_t t = multiply(x[i + half], zetas[(1u << (first + layer)) + group]);
          x[i + half] = x[i] - t;
          x[i] += t;
        }
      }
      UNROLLED for (unsigned i = 0; i < count; i++) {
        at[i * stride] = last ? reduce(x[i]) : (int16_t)x[i];
      }
    }
  }
}

/* The same layers, undone. Only x[0] is a sum with no product in it, so only it needs reducing: the
 * others are at most 4q. */
SPECIALISED void inverse_layers(int16_t *a, unsigned first, unsigned depth) {
  const unsigned span = MLKEM_N >> first, count = 1u << depth, stride = span / count;
  const bool last = first == 0;
  for (unsigned block = 0; block < 1u << first; block++) {
    for (int16_t *at = a + block * span; at < a + block * span + stride; at++) {
      int32_t x[8];
      UNROLLED for (unsigned i = 0; i < count; i++) x[i] = at[i * stride];
      UNROLLED for (unsigned step = 0; step < depth; step++) {
        const unsigned layer = depth - 1 - step, half = 1u << step;
        UNROLLED for (unsigned i = 0; i < count; i++) {
          if (i & half) continue;
          const unsigned group = (block << layer) + i / (2 * half);
          const int32_t difference = x[i + half] - x[i];
          x[i] += x[i + half];
          x[i + half] = multiply(difference, zetas[(2u << (first + layer)) - 1 - group]);
        }
      }
      UNROLLED for (unsigned i = 0; i < count; i++) {
        at[i * stride] = last ? reduce(x[i] * ONE_OVER_128) : i ? (int16_t)x[i] : reduce(x[i]);
      }
    }
  }
}

static void ntt(int16_t *a) {
  forward_layers(a, 0, 3);
  forward_layers(a, 3, 2);
  forward_layers(a, 5, 2);
}

static void intt(int16_t *a) {
  inverse_layers(a, 5, 2);
  inverse_layers(a, 3, 2);
  inverse_layers(a, 0, 3);
}

static void dot(const int16_t *a, const int16_t *b, int16_t *r) {
  for (unsigned group = 0; group < MLKEM_N / 4; group++) {
    /* The moduli of two neighbouring pairs are X^2 - zeta and X^2 + zeta. */
    UNROLLED for (unsigned pair = 0; pair < 2; pair++) {
      const unsigned at = 4 * group + 2 * pair;
      int32_t constant = 0, linear = 0, square = 0;
      UNROLLED for (unsigned j = 0; j < MLKEM_K; j++) {
        const int16_t *x = a + j * MLKEM_N + at, *y = b + j * MLKEM_N + at;
        constant += x[0] * y[0];
        linear += x[0] * y[1] + x[1] * y[0];
        square += x[1] * y[1];
      }
      const int32_t folded = multiply(square, zetas[MLKEM_N / 4 + group]);
      r[at] = reduce(pair ? constant - folded : constant + folded);
      r[at + 1] = reduce(linear);
    }
  }
}

const mlkem_arithmetic SOFTWARE_ARITHMETIC = {ntt, intt, dot};
