/* The C driver on a simulated core, for running under sanitizers. A transport in between can
 * misreport the core, as a faulty one would. */
#include "check.h"
#include "kyanite_regs.h"
#include "kyanite_self_test.h"
#include "kyanite_sim.h"

static kyanite_sim *sim;
static const kyanite_transport *real;
static kyanite_device device;

static struct {
  uint32_t offset, clear, set; /* Bits to change in what a register reads as. */
  bool no_interrupt, polled;
  int failing_map; /* Counts down. */
  int corrupt_at;  /* The command whose inputs change in memory just before it starts. */
} lie;
static int loans, commands;

static uint32_t spy_read(void *context, uint32_t offset) {
  uint32_t value = real->read(context, offset);
  return offset == lie.offset ? (value & ~lie.clear) | lie.set : value;
}

static void spy_write(void *context, uint32_t offset, uint32_t value) {
  commands += offset == KYANITE_REG_COMMAND;
  real->write(context, offset, value);
}

static bool spy_wait(void *context, uint32_t cycles) {
  return lie.polled || (real->wait(context, cycles) && !lie.no_interrupt);
}

static bool spy_map(void *context, const void *data, size_t length, kyanite_direction direction,
                    uint32_t *address) {
  if (--lie.failing_map == 0) return false;
  if (commands + 1 == lie.corrupt_at) ((uint8_t *)data)[length - 1] ^= 1;
  loans++;
  return real->map(context, data, length, direction, address);
}

static void spy_unmap(void *context, uint32_t address, size_t length, kyanite_direction direction) {
  loans--;
  real->unmap(context, address, length, direction);
}

/* Hands out `left` bytes of 'm' in fragments of growing size, freeing each when the next is due. */
typedef struct {
  size_t left, size, fail_at_size;
  uint8_t *fragment;
} source;

static kyanite_fragment next_fragment(void *context, kyanite_input *fragment) {
  source *state = context;
  free(state->fragment);
  state->fragment = NULL;
  if (state->fail_at_size && state->size == state->fail_at_size) return KYANITE_SOURCE_FAILED;
  size_t length = state->size < state->left ? state->size : state->left;
  state->size++;
  state->left -= length;
  if (length) state->fragment = memset(malloc(length), 'm', length);
  *fragment = (kyanite_input){state->fragment, length};
  return state->left ? KYANITE_SOURCE_MORE : KYANITE_SOURCE_LAST;
}

static kyanite_status hash_into(kyanite_output out) {
  const kyanite_message message = {in(block(300, 'm')), NULL, NULL};
  return kyanite_hash(&device, KYANITE_SHA3_256, &message, out);
}

static void test_kem(void) {
  for (kyanite_kem set = KYANITE_ML_KEM_512; set <= KYANITE_ML_KEM_1024; set++) {
    const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set);
    kyanite_output ek = block(sizes->ek, 1), dk = block(sizes->dk, 1), c = block(sizes->c, 1);
    kyanite_output sent = block(sizes->k, 1), received = block(sizes->k, 2), m = block(32, 3);
    CHECK(kyanite_kem_keygen(&device, set, in(block(64, 4)), ek, dk) == KYANITE_OK);
    CHECK(kyanite_kem_check_ek(&device, set, in(ek)) == KYANITE_OK);
    CHECK(kyanite_kem_check_dk(&device, set, in(dk)) == KYANITE_OK);
    CHECK(kyanite_kem_pairwise(&device, set, in(dk), in(m)) == KYANITE_OK);
    CHECK(kyanite_kem_encaps(&device, set, in(ek), in(m), c, sent) == KYANITE_OK);
    CHECK(kyanite_kem_decaps(&device, set, in(dk), in(c), received) == KYANITE_OK);
    CHECK(same(sent, received));

    ek.data[ek.length - 33] = 0xFF; /* The top of the last coefficient. */
    CHECK(kyanite_kem_encaps(&device, set, in(ek), in(m), c, sent) == KYANITE_ERR_MODULUS);
    CHECK(blames(&device, "ek") && is_zero(c) && is_zero(sent));
    dk.data[dk.length - 33] ^= 1; /* The end of H(ek). */
    CHECK(kyanite_kem_decaps(&device, set, in(dk), in(c), received) == KYANITE_ERR_KEY_HASH);
    CHECK(blames(&device, "dk") && is_zero(received));
  }
}

static void test_dsa(void) {
  const kyanite_dsa set = KYANITE_ML_DSA_44;
  const kyanite_dsa_sizes *sizes = kyanite_dsa_sizes_of(set);
  kyanite_output pk = block(sizes->pk, 1), again = block(sizes->pk, 2), sk = block(sizes->sk, 1);
  kyanite_output sig = block(sizes->sig, 1);
  const kyanite_input ctx = in(block(255, 'c')), rnd = in(block(32, 0)), none = {NULL, 0};
  const kyanite_message whole = {in(block(300, 'm')), NULL, NULL};
  source state = {300, 0, 0, NULL};
  const kyanite_message streamed = {none, next_fragment, &state};

  CHECK(kyanite_dsa_keygen(&device, set, in(block(32, 5)), pk, sk) == KYANITE_OK);
  CHECK(kyanite_dsa_check_sk(&device, set, in(sk), again) == KYANITE_OK && same(pk, again));
  CHECK(kyanite_dsa_sign(&device, set, in(sk), rnd, KYANITE_PURE, ctx, &streamed, sig) ==
        KYANITE_OK);
  free(state.fragment);
  CHECK(kyanite_dsa_verify(&device, set, in(pk), in(sig), KYANITE_PURE, ctx, &whole) == KYANITE_OK);
  CHECK(kyanite_dsa_verify(&device, set, in(pk), in(sig), KYANITE_PURE, none, &whole) ==
        KYANITE_ERR_SIGNATURE);
  sk.data[128] = 0xFF; /* The start of s1. */
  CHECK(kyanite_dsa_sign(&device, set, in(sk), rnd, KYANITE_PURE, ctx, &whole, sig) ==
        KYANITE_ERR_KEY_RANGE);
  CHECK(blames(&device, "sk") && is_zero(sig));
  /* Saber gives this status too, and has no s1 or s2. */
  CHECK(!strstr(kyanite_describe(KYANITE_ERR_KEY_RANGE), "s1"));
}

static void test_refusals_never_reach_the_core(void) {
  kyanite_output out = block(31, 1);
  const kyanite_message message = {{NULL, 0}, NULL, NULL}, null = {{NULL, 1}, NULL, NULL};
  CHECK(hash_into(out) == KYANITE_ERR_LENGTH && blames(&device, "out_len") && is_zero(out));
  CHECK(device.last.given_length == 31 && device.last.needed_length == 32);
  CHECK(kyanite_hash(&device, KYANITE_SHAKE128, &null, out) == KYANITE_ERR_MAP);
  CHECK(blames(&device, "msg"));
  CHECK(kyanite_hash(&device, (kyanite_hash_function)4, &message, out) == KYANITE_ERR_UNSUPPORTED);
  CHECK(kyanite_kem_check_ek(&device, (kyanite_kem)3, in(out)) == KYANITE_ERR_UNSUPPORTED);
  CHECK(!kyanite_kem_sizes_of((kyanite_kem)3) && !kyanite_dsa_sizes_of((kyanite_dsa)-1));
  device.caps = KYANITE_CAPS_DSA_MASK;
  CHECK(kyanite_kem_check_ek(&device, KYANITE_ML_KEM_512, in(out)) == KYANITE_ERR_UNSUPPORTED);
  CHECK(hash_into(block(32, 1)) == KYANITE_ERR_UNSUPPORTED);
  CHECK(commands == 0);
}

static void test_a_stranger_is_not_taken_for_the_core(void) {
  lie.offset = KYANITE_REG_ID;
  lie.set = 1;
  CHECK(kyanite_init(&device, device.transport) == KYANITE_ERR_NO_DEVICE);
  lie.offset = KYANITE_REG_VERSION;
  CHECK(kyanite_init(&device, device.transport) == KYANITE_OK);
  lie.set = 2u << KYANITE_VERSION_MAJOR_SHIFT;
  CHECK(kyanite_init(&device, device.transport) == KYANITE_ERR_NO_DEVICE);
  CHECK(hash_into(block(32, 1)) == KYANITE_ERR_UNSUPPORTED);
}

static void test_streaming_and_a_failing_source(void) {
  kyanite_output whole = block(32, 1), out = block(32, 2);
  source state = {293, 0, 9, NULL};
  const kyanite_message message = {in(block(7, 'm')), next_fragment, &state};
  CHECK(hash_into(whole) == KYANITE_OK);
  CHECK(kyanite_hash(&device, KYANITE_SHA3_256, &message, out) == KYANITE_ERR_SOURCE);
  CHECK(is_zero(out));
  state = (source){293, 0, 0, NULL};
  CHECK(kyanite_hash(&device, KYANITE_SHA3_256, &message, out) == KYANITE_OK && same(out, whole));
  free(state.fragment);
}

static void test_the_verdict_defaults_to_failure(void) {
  kyanite_output out = block(32, 1);
  lie.offset = KYANITE_REG_STATUS;
  lie.clear = KYANITE_STATUS_VALID_MASK;
  CHECK(hash_into(out) == KYANITE_ERR_DEVICE && is_zero(out));
  lie.offset = KYANITE_REG_ERROR;
  lie.clear = 0;
  for (lie.set = 1; lie.set; lie.set <<= 3) CHECK(hash_into(out) != KYANITE_OK && is_zero(out));
}

static void test_time_outs(void) {
  kyanite_output out = block(32, 1);
  device.timeout_cycles = 5000;
  lie.no_interrupt = true;
  CHECK(hash_into(out) == KYANITE_ERR_TIMEOUT && is_zero(out));
  lie.no_interrupt = false;
  lie.offset = KYANITE_REG_STATUS;
  lie.clear = KYANITE_STATUS_DONE_MASK;
  CHECK(hash_into(out) == KYANITE_ERR_TIMEOUT);
  lie.set = KYANITE_STATUS_BUSY_MASK;
  commands = 0;
  CHECK(hash_into(out) == KYANITE_ERR_TIMEOUT && commands == 0);
  lie.clear = lie.set = 0;
  CHECK(hash_into(out) == KYANITE_OK);
}

static void test_polling_serves_without_an_interrupt(void) {
  kyanite_output expected = block(32, 1), out = block(32, 2);
  CHECK(hash_into(expected) == KYANITE_OK);
  lie.polled = true;
  CHECK(hash_into(out) == KYANITE_OK && same(out, expected));
}

static void test_a_buffer_out_of_reach(void) {
  lie.failing_map = 2;
  CHECK(hash_into(block(32, 1)) == KYANITE_ERR_MAP && commands == 0);
}

static void test_slots(void) {
  const kyanite_kem set = KYANITE_ML_KEM_512;
  const kyanite_kem_sizes *sizes = kyanite_kem_sizes_of(set);
  const kyanite_rights rights = KYANITE_MAY_USE | KYANITE_MAY_EXPORT;
  const kyanite_source random = kyanite_from_entropy(), key = kyanite_from_slot(7);
  kyanite_output ek = block(sizes->ek, 1), c = block(sizes->c, 1);
  kyanite_output sent = block(32, 1), received = block(32, 2);
  kyanite_slot_state state;
  CHECK(kyanite_kem_store(&device, set, random, 7, rights) == KYANITE_OK);
  CHECK(kyanite_slot_query(&device, 7, &state) == KYANITE_OK);
  CHECK(state.contents == KYANITE_HOLDS_KEM_SEED && state.set == set && state.rights == rights);
  CHECK(kyanite_kem_public_key(&device, set, 7, ek) == KYANITE_OK);
  CHECK(kyanite_kem_encaps_to(&device, set, in(ek), random, c, kyanite_to_memory(sent)) ==
        KYANITE_OK);
  const kyanite_sink sink = kyanite_to_memory(received);
  CHECK(kyanite_kem_decaps_to(&device, set, key, in(c), sink) == KYANITE_OK);
  CHECK(same(sent, received));
  CHECK(kyanite_slot_restrict(&device, 7, KYANITE_MAY_USE) == KYANITE_OK);
  CHECK(kyanite_kem_decaps_to(&device, set, key, in(c), sink) == KYANITE_ERR_DENIED);
  CHECK(is_zero(received) && kyanite_slot_erase(&device, 7) == KYANITE_OK);

  commands = 0;
  const kyanite_source unset = {0}, wild = {(kyanite_place)77, 0, {NULL, 0}};
  CHECK(kyanite_kem_encaps_to(&device, set, in(ek), random, c, (kyanite_sink){0}) ==
        KYANITE_ERR_ARGUMENT);
  CHECK(blames(&device, "k") && is_zero(c));
  CHECK(kyanite_kem_store(&device, set, unset, 0, 0) == KYANITE_ERR_ARGUMENT);
  CHECK(blames(&device, "seed"));
  CHECK(kyanite_kem_store(&device, set, wild, 0, 0) == KYANITE_ERR_ARGUMENT);
  CHECK(kyanite_kem_store(&device, (kyanite_kem)3, random, 0, 0) == KYANITE_ERR_UNSUPPORTED);
  device.caps &= ~KYANITE_CAPS_KEY_SLOTS_MASK;
  CHECK(kyanite_slot_erase(&device, 0) == KYANITE_ERR_UNSUPPORTED && commands == 0);
}

static void test_self_tests(void) {
  kyanite_output work = block(KYANITE_SELF_TEST_BYTES, 1);
  CHECK(kyanite_self_test(&device, block(work.length - 1, 1)) == KYANITE_ERR_LENGTH);
  CHECK(kyanite_self_test(&device, (kyanite_output){NULL, work.length}) == KYANITE_ERR_LENGTH);
  CHECK(blames(&device, "work") && commands == 0);
  CHECK(kyanite_self_test(&device, work) == KYANITE_OK && is_zero(work));

  /* A core without ML-DSA is asked for 6 commands on hashes, 3 on KMAC and 5 on ML-KEM. */
  commands = 0;
  device.caps &= ~KYANITE_CAPS_DSA_MASK;
  device.operations[0] &= ~(1u << KYANITE_OPERATION_DSA_VERIFY);
  CHECK(kyanite_self_test(&device, work) == KYANITE_OK && commands == 14);
  CHECK(!kyanite_alerted(&device));

  lie.corrupt_at = commands + 14;
  CHECK(kyanite_self_test(&device, work) == KYANITE_ERR_ALERT && is_zero(work));
  CHECK(kyanite_alerted(&device) && hash_into(block(32, 1)) == KYANITE_ERR_ALERT);
  kyanite_sim_reset(sim);
}

int main(void) {
  static void (*const tests[])(void) = {
      test_refusals_never_reach_the_core,
      test_a_stranger_is_not_taken_for_the_core,
      test_streaming_and_a_failing_source,
      test_the_verdict_defaults_to_failure,
      test_time_outs,
      test_polling_serves_without_an_interrupt,
      test_a_buffer_out_of_reach,
      test_kem,
      test_dsa,
      test_slots,
      test_self_tests,
  };
  sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  const kyanite_sim_bus bus = {.offset = KYANITE_SIM_RANDOM_OFFSET, .stall_percent = 10};
  kyanite_sim_configure(sim, &bus);
  real = kyanite_sim_transport(sim);
  const kyanite_transport spy = {real->context, spy_read, spy_write, spy_wait, spy_map, spy_unmap};

  for (size_t i = 0; i < COUNT(tests); i++) {
    memset(&lie, 0, sizeof lie);
    commands = 0;
    CHECK(kyanite_init(&device, &spy) == KYANITE_OK);
    tests[i]();
    CHECK(loans == 0 && !kyanite_sim_fault(sim));
    free_blocks();
  }
  kyanite_sim_destroy(sim);
  puts("passed");
  return 0;
}
