"""Written by `python -m kyanite._lab.tuning`. Do not edit."""

from kyanite._asm.plan import Plan

# By lanes, sponges, operation and set. A program that is not here has the default plan.
# fmt: off
PLANS: dict[tuple[int, int, str, int], Plan] = {
    (1, 1, "dsa_keygen", 0): Plan(addends="last late"),
    (4, 1, "dsa_keygen", 1): Plan(addends="last late"),
    (4, 1, "kem_decaps", 0): Plan(hashes_copies=1, inverse="pairs"),
    (4, 1, "kem_decaps", 1): Plan(addends="last late", hashes_copies=1, inverse="pairs"),
    (4, 1, "kem_decaps", 2): Plan(hashes_copies=1, inverse="pairs"),
    (4, 1, "kem_encaps", 0): Plan(addends="last late", inverse="pairs"),
    (4, 1, "kem_encaps", 2): Plan(addends="last late", inverse="pairs"),
    (4, 1, "kem_keygen", 2): Plan(addends="by rows"),
    (4, 1, "kem_pairwise", 0): Plan(addends="late"),
    (4, 1, "kem_pairwise", 1): Plan(addends="late"),
    (4, 1, "kem_pairwise", 2): Plan(addends="last late", forward="pairs", inverse="pairs"),
    (8, 2, "dsa_check_sk", 1): Plan(forward="pairs"),
    (8, 2, "dsa_check_sk", 2): Plan(forward="last alone"),
    (8, 2, "dsa_keygen", 0): Plan(forward="pairs"),
    (8, 2, "dsa_keygen", 1): Plan(addends="last late"),
    (8, 2, "dsa_keygen", 2): Plan(forward="alone", spared=1),
    (8, 2, "dsa_sign", 0): Plan(inverse="pairs"),
    (8, 2, "dsa_sign", 1): Plan(forward="alone"),
    (8, 2, "dsa_sign", 2): Plan(forward="pairs", inverse="alone"),
    (8, 2, "dsa_verify", 0): Plan(forward="alone", inverse="twos"),
    (8, 2, "dsa_verify", 2): Plan(inverse="twos"),
    (8, 2, "kem_decaps", 0): Plan(forward="pairs"),
    (8, 2, "kem_decaps", 1): Plan(forward="pairs", inverse="pairs"),
    (8, 2, "kem_decaps", 2): Plan(forward="pairs", trails_digests=0),
    (8, 2, "kem_encaps", 0): Plan(addends="last late", forward="pairs"),
    (8, 2, "kem_encaps", 1): Plan(addends="last late", forward="pairs", inverse="pairs"),
    (8, 2, "kem_encaps", 2): Plan(addends="late", forward="pairs"),
    (8, 2, "kem_keygen", 0): Plan(addends="by rows", forward="pairs"),
    (8, 2, "kem_keygen", 1): Plan(addends="by rows", forward="pairs"),
    (8, 2, "kem_keygen", 2): Plan(addends="by rows", forward="pairs"),
    (8, 2, "kem_pairwise", 0): Plan(forward="pairs"),
    (8, 2, "kem_pairwise", 1): Plan(inverse="pairs"),
    (8, 2, "kem_pairwise", 2): Plan(addends="late", forward="pairs", spared=1),
}
