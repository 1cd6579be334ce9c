/* The masked core, which takes and gives every secret as two shares.
 *
 * A secret of 32 bytes has 64: share 0, then share 1, whose XOR it is. A seed d || z is
 * d0 || d1 || z0 || z1. An ML-KEM private key has, for each polynomial of s-hat, ByteEncode12 of two
 * that add up to it mod q; then ek, h, z0 and z1. In an ML-DSA private key, each 32 bytes of K, s1 and s2
 * are such a secret, and rho, tr and t0 stay single.
 *
 * The rules of kyanite.h hold. On a core that is not masked, calls give KYANITE_ERR_UNSUPPORTED.
 * The other operations take shares through kyanite_from_shares and kyanite_to_shares. */
#ifndef KYANITE_MASKED_H
#define KYANITE_MASKED_H

#include "kyanite.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KYANITE_WORK_BYTES 6528u
#define KYANITE_DSA_WORK_BYTES 8032u /* Also enough for every ML-DSA private key. */

bool kyanite_is_masked(const kyanite_device *device);

/* Lets every call take and give plain secrets, which the driver then splits and joins in `work`.
 * That is at least KYANITE_WORK_BYTES within the DMA's reach, overlaps no other buffer, and is the
 * driver's until the next kyanite_init. It is zero between calls. The processor handles these
 * secrets unmasked. ML-DSA needs KYANITE_DSA_WORK_BYTES: the driver uses that many if they are
 * lent and the core has ML-DSA. */
kyanite_status kyanite_lend_work(kyanite_device *device, kyanite_output work);

/* The length in shares of a secret, a seed or a private key; 0 for any other length. */
size_t kyanite_shared_length(size_t plain_length);

/* The length of `plain` tells what it is. Both take constant time, and reduce coefficients mod q as
 * ByteDecode12 does. Splitting takes its masks from the core, and needs kyanite_lend_work. */
kyanite_status kyanite_split(kyanite_device *device, kyanite_input plain, kyanite_output shares);
kyanite_status kyanite_join(kyanite_input shares, kyanite_output plain);

/* `seed` and `dk` are shares. kyanite_kem_generate_shares takes its seed from the entropy port. */
kyanite_status kyanite_kem_keygen_shares(kyanite_device *device, kyanite_kem set,
                                         kyanite_input seed, kyanite_output ek, kyanite_output dk);
kyanite_status kyanite_kem_generate_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_output ek, kyanite_output dk);
kyanite_status kyanite_kem_check_dk_shares(kyanite_device *device, kyanite_kem set,
                                           kyanite_input dk);

/* New shares of the same private key, or of the same secret of 32 or 64 bytes, made on the core.
 * `fresh` has the length of the old shares. If it overlaps them, the call gives
 * KYANITE_ERR_ARGUMENT and touches neither, so no failure can lose the key. Clear the old shares
 * once the new ones are stored. */
kyanite_status kyanite_kem_reshare(kyanite_device *device, kyanite_kem set, kyanite_input dk,
                                   kyanite_output fresh);
kyanite_status kyanite_dsa_reshare(kyanite_device *device, kyanite_dsa set, kyanite_input sk,
                                   kyanite_output fresh);
kyanite_status kyanite_secret_reshare(kyanite_device *device, kyanite_input secret,
                                      kyanite_output fresh);

#ifdef __cplusplus
}
#endif

#endif
