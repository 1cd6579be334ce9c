/* Counts the bits of a model's state that change from each clock edge to the next, for as long as
 * the driver waits for the interrupt. One simulation on each thread can be counted. */
#include "../kyanite_sim.h"

/* Most of the state is memory that stands still, so it is compared a block at a time. */
#define BLOCK_WORDS 32u
#define BLOCK_BYTES (BLOCK_WORDS * sizeof(uint64_t))

static _Thread_local bool (*plain_wait)(void *context, uint32_t cycles);
static _Thread_local uint8_t *before;
static _Thread_local uint64_t toggles;

/* The bits in which two states differ. Afterwards `old` equals `now`. */
uint64_t kyanite_toggles_between(uint8_t *old, const uint8_t *now, size_t size) {
  uint64_t count = 0;
  for (size_t start = 0; start < size; start += BLOCK_BYTES) {
    const size_t length = size - start < BLOCK_BYTES ? size - start : BLOCK_BYTES;
    if (__builtin_memcmp(old + start, now + start, length) == 0) continue;
    uint64_t a[BLOCK_WORDS] = {0}, b[BLOCK_WORDS] = {0};
    __builtin_memcpy(a, old + start, length);
    __builtin_memcpy(b, now + start, length);
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
      if (a[i] != b[i]) count += (uint64_t)__builtin_popcountll(a[i] ^ b[i]);
    }
    __builtin_memcpy(old + start, now + start, length);
  }
  return count;
}

static bool counting_wait(void *context, uint32_t cycles) {
  const void *state;
  const size_t size = kyanite_sim_state(context, &state);
  __builtin_memcpy(before, state, size);
  bool raised = plain_wait(context, 0);
  for (; cycles > 0 && !raised && !kyanite_sim_fault(context); cycles--) {
    raised = plain_wait(context, 1);
    toggles += kyanite_toggles_between(before, state, size);
  }
  return raised;
}

/* `scratch` has the size of the state, and must last while the transport is in use. */
void kyanite_toggles_attach(kyanite_transport *transport, uint8_t *scratch) {
  plain_wait = transport->wait;
  transport->wait = counting_wait;
  before = scratch;
  toggles = 0;
}

uint64_t kyanite_toggles_count(void) { return toggles; }
