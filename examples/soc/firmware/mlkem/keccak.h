/* FIPS 202 in software, a block at a time, for a little-endian processor. */
#ifndef KECCAK_H
#define KECCAK_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t lanes[25];
} keccak_state;

typedef struct {
  size_t rate;    /* bytes in a block */
  uint8_t suffix; /* the domain's bits, and the first bit of the padding */
} keccak_function;

#define SHA3_256 ((keccak_function){136, 0x06})
#define SHA3_512 ((keccak_function){72, 0x06})
#define SHAKE128 ((keccak_function){168, 0x1F})
#define SHAKE256 ((keccak_function){136, 0x1F})

/* Computes the round constants. Call it once, first. */
void keccak_init(void);

/* Starts afresh, and absorbs and pads the message a || b. */
void keccak_absorb(keccak_state *state, keccak_function function, const uint8_t *a, size_t a_length,
                   const uint8_t *b, size_t b_length);

/* The next block of output, which lasts until the next call. */
const uint8_t *keccak_squeeze(keccak_state *state);

#endif
