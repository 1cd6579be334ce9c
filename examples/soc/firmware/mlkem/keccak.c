#include "keccak.h"

#define ROUNDS 24
#define UNROLLED _Pragma("GCC unroll 25")

/* The state does not fit the registers. This makes the compiler load a lane again where it would
 * otherwise copy it to the stack. */
#define FORGET_LOADS() __asm__ volatile("" : : : "memory")

static uint64_t round_constants[ROUNDS];

/* Algorithms 5 and 6. */
void keccak_init(void) {
  unsigned lfsr = 1;
  for (unsigned round = 0; round < ROUNDS; round++) {
    round_constants[round] = 0;
    for (unsigned j = 0; j < 7; j++) {
      round_constants[round] |= (uint64_t)(lfsr & 1) << ((1u << j) - 1);
      lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x171;
    }
  }
}

static uint64_t rotate(uint64_t lane, unsigned by) { return lane << by | lane >> (-by & 63); }

/* One round, a plane of the result at a time. Unrolled, it fits an instruction cache of 4 KiB. */
__attribute__((noinline)) static void round_of(const uint64_t *in, uint64_t *out) {
  /* Algorithm 2's offsets, which the compiler folds into constants. */
  unsigned offsets[25];
  offsets[0] = 0;
  UNROLLED for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
    offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    const unsigned next_y = (2 * x + 3 * y) % 5;
    x = y;
    y = next_y;
  }

  uint64_t parity[5], theta[5];
  UNROLLED for (unsigned x = 0; x < 5; x++) {
    parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  }
  UNROLLED for (unsigned x = 0; x < 5; x++) {
    theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
  }
  UNROLLED for (unsigned y = 0; y < 5; y++) {
    FORGET_LOADS();
    uint64_t plane[5];
    UNROLLED for (unsigned x = 0; x < 5; x++) {
      const unsigned column = (x + 3 * y) % 5, source = column + 5 * x; /* pi */
      plane[x] = rotate(in[source] ^ theta[column], offsets[source]);
    }
    UNROLLED for (unsigned x = 0; x < 5; x++) {
      out[x + 5 * y] = plane[x] ^ (~plane[(x + 1) % 5] & plane[(x + 2) % 5]); /* chi */
    }
  }
}

static void permute(keccak_state *state) {
  uint64_t other[25];
  for (unsigned round = 0; round < ROUNDS; round += 2) {
    round_of(state->lanes, other);
    other[0] ^= round_constants[round];
    round_of(other, state->lanes);
    state->lanes[0] ^= round_constants[round + 1];
  }
}

/* Absorbs from byte `at` of the block, and returns where the next byte goes. */
static size_t absorb(keccak_state *state, size_t rate, size_t at, const uint8_t *data,
                     size_t length) {
  for (size_t i = 0; i < length; i++) {
    ((uint8_t *)state->lanes)[at++] ^= data[i];
    if (at == rate) {
      permute(state);
      at = 0;
    }
  }
  return at;
}

void keccak_absorb(keccak_state *state, keccak_function function, const uint8_t *a, size_t a_length,
                   const uint8_t *b, size_t b_length) {
  UNROLLED for (unsigned i = 0; i < 25; i++) state->lanes[i] = 0;
  size_t at = absorb(state, function.rate, 0, a, a_length);
  at = absorb(state, function.rate, at, b, b_length);
  ((uint8_t *)state->lanes)[at] ^= function.suffix;
  ((uint8_t *)state->lanes)[function.rate - 1] ^= 0x80;
}

const uint8_t *keccak_squeeze(keccak_state *state) {
  permute(state);
  return (const uint8_t *)state->lanes;
}
