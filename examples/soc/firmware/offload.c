/* An ML-KEM-768 exchange on the processor, twice: all in software, and with its arithmetic on the
 * `poly` profile. The host supplies the randomness, and checks the results. */
#include "console.h"
#include "kyanite_poly.h"
#include "mlkem/mlkem.h"
#include "platform.h"

#define ON_CORE(call) (platform_wake_core(), platform_require(call), platform_rest_core())

static void core_ntt(int16_t *a) { ON_CORE(kyanite_poly_ntt(&core, a, a)); }

static void core_intt(int16_t *a) { ON_CORE(kyanite_poly_intt(&core, a, a)); }

static void core_dot(const int16_t *a, const int16_t *b, int16_t *r) {
  ON_CORE(kyanite_poly_dot(&core, KYANITE_ML_KEM_768, a, b, r));
}

static const mlkem_arithmetic CORE_ARITHMETIC = {core_ntt, core_intt, core_dot};

typedef enum { KEYGEN, ENCAPS, DECAPS, EXCHANGE, NTT, INTT, DOT, ROWS } row;

static const char *const ROW_NAMES[ROWS] = {"keygen", "encaps", "decaps", "whole exchange",
                                            "of which ntt", "of which intt", "of which dot"};

/* The run in progress: what does its arithmetic, and its cycles by row. */
static const mlkem_arithmetic *chosen;
static uint32_t *cycles;

#define TIMED(row, call)                        \
  do {                                          \
    const uint32_t began = platform_cycles();   \
    call;                                       \
    cycles[row] += platform_cycles() - began;   \
  } while (0)

static void timed_ntt(int16_t *a) { TIMED(NTT, chosen->ntt(a)); }

static void timed_intt(int16_t *a) { TIMED(INTT, chosen->intt(a)); }

static void timed_dot(const int16_t *a, const int16_t *b, int16_t *r) {
  TIMED(DOT, chosen->dot(a, b, r));
}

static const mlkem_arithmetic TIMED_ARITHMETIC = {timed_ntt, timed_intt, timed_dot};

static struct {
  uint8_t seed[2 * MLKEM_SEED_BYTES], m[MLKEM_SEED_BYTES];
} randomness;

static bool exchange(const mlkem_arithmetic *arithmetic, uint32_t *rows) {
  uint8_t ek[MLKEM_EK_BYTES], dk[MLKEM_DK_BYTES], c[MLKEM_C_BYTES];
  uint8_t sent[MLKEM_SEED_BYTES], received[MLKEM_SEED_BYTES];
  bool ek_valid, dk_valid;

  chosen = arithmetic;
  cycles = rows;
  TIMED(KEYGEN, mlkem_keygen(&TIMED_ARITHMETIC, randomness.seed, ek, dk));
  TIMED(ENCAPS, ek_valid = mlkem_encaps(&TIMED_ARITHMETIC, ek, randomness.m, c, sent));
  if (!ek_valid) return false;
  TIMED(DECAPS, dk_valid = mlkem_decaps(&TIMED_ARITHMETIC, dk, c, received));
  if (!dk_valid) return false;
  rows[EXCHANGE] = rows[KEYGEN] + rows[ENCAPS] + rows[DECAPS];

  console_send(INPUT(ek));
  console_send(INPUT(c));
  console_send(INPUT(sent));
  console_send(INPUT(received));
  return true;
}

int main(void) {
  static uint32_t software[ROWS], offloaded[ROWS];

  mlkem_init();
  if (!console_receive(OUTPUT(randomness))) return 1;
  if (!exchange(&SOFTWARE_ARITHMETIC, software) || !exchange(&CORE_ARITHMETIC, offloaded)) return 1;

  console_print("%-18s %11s %11s\n", "ML-KEM-768, cycles", "software", "offloaded");
  for (row i = 0; i < ROWS; i++) {
    console_print("%-18s %11u %11u\n", ROW_NAMES[i], software[i], offloaded[i]);
  }
  console_print("%u interrupts\n", platform_interrupts());
  return 0;
}
