/* The C driver's room and shares for ML-DSA, on a simulated hardened core. */
#include "check.h"
#include "kyanite_keys.h"
#include "kyanite_masked.h"
#include "kyanite_regs.h"
#include "kyanite_sim.h"

static const kyanite_dsa SET = KYANITE_ML_DSA_65;

int main(void) {
  kyanite_sim *sim = kyanite_sim_create(KYANITE_REG_COMMAND, 1, NULL);
  kyanite_device device;
  CHECK(kyanite_init(&device, kyanite_sim_transport(sim)) == KYANITE_OK);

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
