/* The C driver's room and shares for ML-DSA, and its verdict, on a simulated hardened core. */
#include "check.h"
#include "kyanite_keys.h"
#include "kyanite_masked.h"
#include "kyanite_operations.h"
#include "kyanite_regs.h"
#include "kyanite_sim.h"

static const kyanite_dsa SET = KYANITE_ML_DSA_65;

static const kyanite_transport *real;
static uint32_t verdict_flips;

static uint32_t read_with_flips(void *context, uint32_t offset) {
  return real->read(context, offset) ^ (offset == KYANITE_REG_VERDICT ? verdict_flips : 0);
}

static void test_success_needs_every_bit_of_the_verdict(kyanite_device *device) {
  const kyanite_message message = {in(block(3, 'm')), NULL, NULL};
  const kyanite_output out = block(32, 1);
  for (verdict_flips = 1; verdict_flips; verdict_flips <<= 1) {
    CHECK(kyanite_hash(device, KYANITE_SHA3_256, &message, out) == KYANITE_ERR_DEVICE);
    CHECK(device->last.verdict == 0 && is_zero(out));
  }
  CHECK(kyanite_hash(device, KYANITE_SHA3_256, &message, out) == KYANITE_OK);
  CHECK(device->last.verdict == KYANITE_VERDICT(KYANITE_OPERATION_HASH, KYANITE_SHA3_256));
}

int main(void) {
  kyanite_sim *sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  kyanite_device device;
  real = kyanite_sim_transport(sim);
  kyanite_transport transport = *real;
  transport.read = read_with_flips;
  CHECK(kyanite_init(&device, &transport) == KYANITE_OK);
  test_success_needs_every_bit_of_the_verdict(&device);

  const kyanite_dsa_sizes *sizes = kyanite_dsa_sizes_of(SET);
  const kyanite_output pk = block(sizes->pk, 1), sk = block(sizes->sk, 1), seed = block(32, 7);
  const kyanite_output sig = block(sizes->sig, 1), again = block(sizes->sig, 2);
  const kyanite_message message = {in(seed), NULL, NULL};
  const kyanite_input none = {NULL, 0};

  /* The length that the refusal asks for must do. */
  CHECK(kyanite_lend_work(&device, block(KYANITE_WORK_BYTES, 1)) == KYANITE_OK);
  CHECK(kyanite_dsa_keygen(&device, SET, in(seed), pk, sk) == KYANITE_ERR_LENGTH);
  CHECK(blames(&device, "work") && is_zero(sk));
  const kyanite_output work = block(device.last.needed_length, 1);
  CHECK(kyanite_lend_work(&device, work) == KYANITE_OK);
  CHECK(kyanite_dsa_keygen(&device, SET, in(seed), pk, sk) == KYANITE_OK && is_zero(work));
  CHECK(kyanite_dsa_sign(&device, SET, in(sk), in(seed), KYANITE_PURE, none, &message, sig) ==
        KYANITE_OK);
  CHECK(kyanite_dsa_verify(&device, SET, in(pk), in(sig), KYANITE_PURE, none, &message) ==
        KYANITE_OK);

  const kyanite_output shares = block(kyanite_shared_length(sizes->sk), 1);
  const kyanite_output fresh = block(shares.length, 1);
  CHECK(kyanite_split(&device, in(sk), shares) == KYANITE_OK && is_zero(work));
  CHECK(kyanite_dsa_reshare(&device, SET, in(shares), fresh) == KYANITE_OK && !same(fresh, shares));
  CHECK(kyanite_dsa_reshare(&device, SET, in(fresh), fresh) == KYANITE_ERR_ARGUMENT);
  CHECK(kyanite_dsa_sign_with(&device, SET, kyanite_from_shares(in(fresh)),
                              kyanite_from_memory(in(seed)), KYANITE_PURE, none, &message,
                              again) == KYANITE_OK);
  CHECK(same(sig, again) && is_zero(work));

  CHECK(!kyanite_sim_fault(sim));
  kyanite_sim_destroy(sim);
  free_blocks();
  puts("passed");
  return 0;
}
