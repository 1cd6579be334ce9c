/* The algorithm numbers are those of FIPS 203. */
#include "mlkem.h"

#include "../memory.h"
#include "keccak.h"

#define N MLKEM_N
#define Q MLKEM_Q
#define K MLKEM_K
#define SEED MLKEM_SEED_BYTES
#define DU 10
#define DV 4
#define BYTES(bits) (N / 8 * (bits))

/* dk = dk_PKE || ek || H(ek) || z */
#define DK_EK (K * BYTES(12))
#define DK_HASH (DK_EK + MLKEM_EK_BYTES)
#define DK_Z (DK_HASH + SEED)

void mlkem_init(void) {
  keccak_init();
  arithmetic_init();
}

/* Up to a block of the hash of a || b. */
static void hash(keccak_function function, const uint8_t *a, size_t a_length, const uint8_t *b,
                 size_t b_length, uint8_t *out, size_t length) {
  keccak_state state;
  keccak_absorb(&state, function, a, a_length, b, b_length);
  memcpy(out, keccak_squeeze(&state), length);
}

/* Algorithm 5. */
static void encode(const int16_t *a, unsigned bits, uint8_t *out) {
  uint32_t pending = 0;
  for (unsigned i = 0, held = 0; i < N; i++) {
    pending |= (uint32_t)a[i] << held;
    for (held += bits; held >= 8; held -= 8, pending >>= 8) *out++ = (uint8_t)pending;
  }
}

/* Algorithm 6, without its reduction mod q. */
static void decode(const uint8_t *in, unsigned bits, int16_t *a) {
  uint32_t pending = 0;
  for (unsigned i = 0, held = 0; i < N; i++, held -= bits, pending >>= bits) {
    for (; held < bits; held += 8) pending |= (uint32_t)*in++ << held;
    a[i] = (int16_t)(pending & ((1u << bits) - 1));
  }
}

/* Reads a key's k polynomials, and says whether they were already reduced. */
static bool decode_key(const uint8_t *in, int16_t *vector) {
  int32_t all_below = -1;
  for (unsigned i = 0; i < K; i++) decode(in + i * BYTES(12), 12, vector + i * N);
  for (unsigned i = 0; i < K * N; i++) {
    const int32_t below = (vector[i] - Q) >> 31;
    vector[i] = (int16_t)(vector[i] - (Q & ~below));
    all_below &= below;
  }
  return all_below;
}

/* Encodes Compress(a + b), for a sum of at least -q. Adding q changes only dropped bits. */
static void compress_sum(int16_t *a, const int16_t *b, unsigned bits, uint8_t *out) {
  for (unsigned i = 0; i < N; i++) {
    const uint32_t scaled = (uint32_t)(a[i] + b[i] + Q) << bits;
    a[i] = (int16_t)(divide_by_q(scaled + Q / 2) & ((1u << bits) - 1));
  }
  encode(a, bits, out);
}

static void decompress(const uint8_t *in, unsigned bits, int16_t *a) {
  decode(in, bits, a);
  for (unsigned i = 0; i < N; i++) a[i] = (int16_t)((a[i] * Q + (1 << (bits - 1))) >> bits);
}

/* Algorithm 7. */
static void sample_uniform(const uint8_t *rho, unsigned first, unsigned second, int16_t *a) {
  const uint8_t indices[] = {(uint8_t)first, (uint8_t)second};
  keccak_state state;
  keccak_absorb(&state, SHAKE128, rho, SEED, indices, sizeof indices);
  for (const int16_t *end = a + N; a < end;) {
    const uint8_t *block = keccak_squeeze(&state);
    for (const uint8_t *c = block; c < block + SHAKE128.rate && a < end; c += 3) {
      const int d1 = c[0] | (c[1] & 15) << 8, d2 = c[1] >> 4 | c[2] << 4;
      if (d1 < Q) *a++ = (int16_t)d1;
      if (d2 < Q && a < end) *a++ = (int16_t)d2;
    }
  }
}

/* Algorithm 8 with eta = 2, on PRF(seed, nonce). */
static void sample_noise(const uint8_t *seed, unsigned nonce, int16_t *a) {
  const uint8_t byte = (uint8_t)nonce;
  keccak_state state;
  keccak_absorb(&state, SHAKE256, seed, SEED, &byte, 1);
  const uint8_t *bits = keccak_squeeze(&state);
  for (unsigned i = 0; i < N / 2; i++) {
    const int sums = (bits[i] & 0x55) + (bits[i] >> 1 & 0x55);
    a[2 * i] = (int16_t)((sums & 3) - (sums >> 2 & 3));
    a[2 * i + 1] = (int16_t)((sums >> 4 & 3) - (sums >> 6));
  }
}

/* Algorithms 13 and 16. The matrix is sampled a row at a time. */
void mlkem_keygen(const mlkem_arithmetic *arithmetic, const uint8_t *seed, uint8_t *ek,
                  uint8_t *dk) {
  const uint8_t rank = K;
  uint8_t seeds[2 * SEED];
  const uint8_t *rho = seeds, *sigma = seeds + SEED;
  int16_t s[K * N], row[K * N], t[N], e[N];

  hash(SHA3_512, seed, SEED, &rank, 1, seeds, sizeof seeds);
  for (unsigned i = 0; i < K; i++) {
    sample_noise(sigma, i, s + i * N);
    arithmetic->ntt(s + i * N);
    encode(s + i * N, 12, dk + i * BYTES(12));
  }
  for (unsigned i = 0; i < K; i++) {
    for (unsigned j = 0; j < K; j++) sample_uniform(rho, j, i, row + j * N);
    arithmetic->dot(row, s, t);
    sample_noise(sigma, K + i, e);
    arithmetic->ntt(e);
    for (unsigned n = 0; n < N; n++) t[n] = reduce(t[n] + e[n]);
    encode(t, 12, ek + i * BYTES(12));
  }
  memcpy(ek + K * BYTES(12), rho, SEED);
  memcpy(dk + DK_EK, ek, MLKEM_EK_BYTES);
  hash(SHA3_256, ek, MLKEM_EK_BYTES, NULL, 0, dk + DK_HASH, SEED);
  memcpy(dk + DK_Z, seed + SEED, SEED);
}

/* Algorithm 14, with the key already decoded into t and rho. */
static void encrypt(const mlkem_arithmetic *arithmetic, const int16_t *t, const uint8_t *rho,
                    const uint8_t *m, const uint8_t *r, uint8_t *c) {
  int16_t y[K * N], column[K * N], product[N], e[N], mu[N];

  for (unsigned i = 0; i < K; i++) {
    sample_noise(r, i, y + i * N);
    arithmetic->ntt(y + i * N);
  }
  for (unsigned i = 0; i < K; i++) {
    for (unsigned j = 0; j < K; j++) sample_uniform(rho, i, j, column + j * N);
    arithmetic->dot(column, y, product);
    arithmetic->intt(product);
    sample_noise(r, K + i, e);
    compress_sum(product, e, DU, c + i * BYTES(DU));
  }
  arithmetic->dot(t, y, product);
  arithmetic->intt(product);
  sample_noise(r, 2 * K, e);
  decompress(m, 1, mu);
  for (unsigned n = 0; n < N; n++) e[n] = (int16_t)(e[n] + mu[n]);
  compress_sum(product, e, DV, c + K * BYTES(DU));
}

/* Algorithm 15. */
static void decrypt(const mlkem_arithmetic *arithmetic, const uint8_t *dk, const uint8_t *c,
                    uint8_t *m) {
  int16_t s[K * N], u[K * N], v[N], product[N];

  for (unsigned i = 0; i < K; i++) {
    decompress(c + i * BYTES(DU), DU, u + i * N);
    arithmetic->ntt(u + i * N);
  }
  decompress(c + K * BYTES(DU), DV, v);
  (void)decode_key(dk, s);
  arithmetic->dot(s, u, product);
  arithmetic->intt(product);
  for (unsigned n = 0; n < N; n++) product[n] = (int16_t)-product[n];
  compress_sum(v, product, 1, m);
}

/* Algorithm 17. */
bool mlkem_encaps(const mlkem_arithmetic *arithmetic, const uint8_t *ek, const uint8_t *m,
                  uint8_t *c, uint8_t *secret) {
  uint8_t digest[SEED], key_and_coins[2 * SEED];
  int16_t t[K * N];

  if (!decode_key(ek, t)) return false;
  hash(SHA3_256, ek, MLKEM_EK_BYTES, NULL, 0, digest, SEED);
  hash(SHA3_512, m, SEED, digest, SEED, key_and_coins, sizeof key_and_coins);
  encrypt(arithmetic, t, ek + K * BYTES(12), m, key_and_coins + SEED, c);
  memcpy(secret, key_and_coins, SEED);
  return true;
}

/* Algorithm 18. */
bool mlkem_decaps(const mlkem_arithmetic *arithmetic, const uint8_t *dk, const uint8_t *c,
                  uint8_t *secret) {
  const uint8_t *ek = dk + DK_EK;
  uint8_t digest[SEED], m[SEED], key_and_coins[2 * SEED], rejection[SEED], again[MLKEM_C_BYTES];
  int16_t t[K * N];

  hash(SHA3_256, ek, MLKEM_EK_BYTES, NULL, 0, digest, SEED);
  if (!memory_equal(digest, dk + DK_HASH, SEED)) return false;
  decrypt(arithmetic, dk, c, m);
  hash(SHA3_512, m, SEED, digest, SEED, key_and_coins, sizeof key_and_coins);
  hash(SHAKE256, dk + DK_Z, SEED, c, MLKEM_C_BYTES, rejection, SEED);
  (void)decode_key(ek, t);
  encrypt(arithmetic, t, ek + K * BYTES(12), m, key_and_coins + SEED, again);

  /* Volatile, so that the compiler cannot turn the choice into a branch. */
  volatile uint8_t accept = (uint8_t)-memory_equal(c, again, MLKEM_C_BYTES);
  for (unsigned i = 0; i < SEED; i++) {
    secret[i] = rejection[i] ^ (accept & (rejection[i] ^ key_and_coins[i]));
  }
  return true;
}
