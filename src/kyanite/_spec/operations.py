"""The table of operations: the one source of their facts for the RTL, the driver and the manual."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from kyanite._spec.algorithms import (
    DSA_SETS,
    HASH_FUNCTIONS,
    KEM_SETS,
    KMAC_FUNCTIONS,
    SABER_SETS,
    X25519,
    X_WING,
    DsaSet,
    KemSet,
)
from kyanite._spec.instructions import Buffer
from kyanite._spec.rows import (
    ANY_LENGTH,
    CHOSEN_KINDS,
    Argument,
    Birth,
    Family,
    Layout,
    Part,
    Place,
    Row,
    Secrecy,
    SlotChange,
    SlotKind,
)

LayoutFor = Callable[[Any], Layout]
PUBLIC_KEY, PRIVATE_KEY, SEED = Buffer.PUBLIC_KEY, Buffer.PRIVATE_KEY, Buffer.SEED
DATA, OUTPUT = Buffer.DATA, Buffer.OUTPUT
MEMORY, SLOT, ENTROPY, SIDELOAD = Place.MEMORY, Place.SLOT, Place.ENTROPY, Place.SIDELOAD
KEM_SEED, DSA_SEED, SECRET = SlotKind.KEM_SEED, SlotKind.DSA_SEED, SlotKind.SECRET
X25519_KEY, XWING_SEED = SlotKind.X25519_KEY, SlotKind.XWING_SEED
ONE_SET = (None,)
#: KMAC's customisation is no longer, so that longer ones are the KDF's and the wrap's alone.
LONGEST_CUSTOM = 255
_LONGEST_ENCODED = 8191  # its length in bits fills two bytes
_MASKED_BLOCK = 136  # all that the masked sponge gives; a key's share follows five bytes in it


def public(length: int | Callable[[Any], int], secrecy: Secrecy = Secrecy.PUBLIC) -> LayoutFor:
    """That many bytes, or as many as a function of the parameter set says."""
    return lambda s: Layout((Part(length if isinstance(length, int) else length(s), secrecy),))


secret = partial(public, secrecy=Secrecy.XOR)
unshared_secret = partial(public, secrecy=Secrecy.UNSHARED)


def up_to(length: int, hidden: bool = False) -> LayoutFor:
    return lambda _: Layout(up_to=length, hidden=hidden)


def reads(
    name: str, buffer: Buffer, layout: LayoutFor, places: Place = MEMORY, *kinds: SlotKind
) -> Argument:
    return Argument(name, buffer, False, layout, places, kinds)


def writes(
    name: str, buffer: Buffer, layout: LayoutFor, places: Place = MEMORY, *kinds: SlotKind
) -> Argument:
    return Argument(name, buffer, True, layout, places, kinds)


def gives_secret(name: str) -> Argument:
    """32 bytes for memory, a slot or the sideload output."""
    return writes(name, OUTPUT, secret(32), MEMORY | SLOT | SIDELOAD, SECRET)


def _dk(s: KemSet) -> Layout:
    """ŝ, then ek and its hash, then z."""
    return Layout((Part(384 * s.k, Secrecy.MOD_Q), Part(s.ek_bytes + 32), Part(32, Secrecy.XOR)))


def _sk(s: DsaSet) -> Layout:
    """ρ, K and tr, then s₁ and s₂, then t₀."""
    _, s1, s2, t0 = s.sk_parts
    key, small = Part(32, Secrecy.XOR), Part(s1 + s2, Secrecy.XOR)
    return Layout((Part(32), key, Part(s.tr_bytes), small, Part(t0)))


def _digest(function: Any) -> Layout:
    length = function.digest_bytes
    return Layout((Part(length),)) if length else Layout(up_to=ANY_LENGTH)


_EK, _C = public(lambda s: s.ek_bytes), public(lambda s: s.c_bytes)
_PK, _SIG = public(lambda s: s.pk_bytes), public(lambda s: s.sig_bytes)
_SABER_DK = unshared_secret(lambda s: s.dk_bytes)
_POLY, _VECTOR = public(512), public(lambda s: 512 * s.k)
_MESSAGE = reads("msg", Buffer.MESSAGE, up_to(ANY_LENGTH))
_CONTEXT = reads("ctx", Buffer.CONTEXT, up_to(255))
_CUSTOM = reads("custom", DATA, up_to(LONGEST_CUSTOM))
_WRAPPING_KEY = reads("wrapping_key", SEED, secret(32), SLOT, SlotKind.WRAPPING_KEY)
_CHOSEN_KEY = writes("key", OUTPUT, secret(64), SLOT, *CHOSEN_KINDS)

# A family's programs lie in ROM in this order.
# fmt: off
OPERATIONS = (
    Row("hash", 12, Family.HASH, HASH_FUNCTIONS, "sha3.digest",
        "SHA-3 or SHAKE. A SHAKE fills all of OUTPUT.",
        (_MESSAGE, writes("out", OUTPUT, _digest))),
    Row("hash_check", 15, Family.HASH, ONE_SET, "sha3.check",
        "Fails unless DATA is the SHA3-256 of MESSAGE.",
        (_MESSAGE, reads("digest", DATA, public(32)))),

    Row("derive", 14, Family.KEYS, ONE_SET, "keys.derive",
        "Gives 32 bytes of SHAKE256(secret || MESSAGE).",
        (reads("secret", SEED, secret(32), MEMORY | SLOT | ENTROPY, SECRET), _MESSAGE,
         gives_secret("out"))),
    Row("slot_erase", 16, Family.KEYS, ONE_SET, "keys.change_state",
        "Empties the target slot, unless it is locked.", change=SlotChange.ERASE),
    Row("slot_restrict", 17, Family.KEYS, ONE_SET, "keys.change_state",
        "Takes from the target slot each right that SLOT leaves out, and locks it if SLOT says so.",
        change=SlotChange.RESTRICT),

    Row("kem_keygen", 1, Family.KEM, KEM_SETS, "ml_kem.keygen",
        "ML-KEM key generation, from d || z.",
        (reads("seed", SEED, secret(64), MEMORY | SLOT | ENTROPY, KEM_SEED),
         writes("ek", PUBLIC_KEY, _EK), writes("dk", PRIVATE_KEY, _dk)),
        makes_key=True),
    Row("kem_encaps", 2, Family.KEM, KEM_SETS, "ml_kem.encaps",
        "ML-KEM encapsulation, with the modulus check.",
        (reads("ek", PUBLIC_KEY, _EK), reads("m", SEED, secret(32), MEMORY | ENTROPY),
         writes("c", DATA, _C), gives_secret("k"))),
    Row("kem_decaps", 3, Family.KEM, KEM_SETS, "ml_kem.decaps",
        "ML-KEM decapsulation, with the hash check.",
        (reads("dk", PRIVATE_KEY, _dk, MEMORY | SLOT, KEM_SEED), reads("c", DATA, _C),
         gives_secret("k"))),
    Row("kem_check_ek", 4, Family.KEM, KEM_SETS, "ml_kem.check_ek",
        "The modulus check alone.", (reads("ek", PUBLIC_KEY, _EK),)),
    Row("kem_check_dk", 5, Family.KEM, KEM_SETS, "ml_kem.check_dk",
        "The hash check alone.", (reads("dk", PRIVATE_KEY, _dk),)),
    Row("kem_pairwise", 6, Family.KEM, KEM_SETS, "ml_kem.pairwise",
        "Both key checks, then an encapsulation of m that must decapsulate.",
        (reads("dk", PRIVATE_KEY, _dk, MEMORY | SLOT, KEM_SEED),
         reads("m", SEED, secret(32), MEMORY | ENTROPY))),
    Row("kem_store", 7, Family.KEM, KEM_SETS, "keys.store",
        "Puts an ML-KEM key's d || z into the empty target slot.",
        (reads("seed", SEED, secret(64), MEMORY | ENTROPY | SIDELOAD),
         writes("slot", OUTPUT, secret(64), SLOT, KEM_SEED))),

    Row("dsa_keygen", 8, Family.DSA, DSA_SETS, "ml_dsa.keygen",
        "ML-DSA key generation.",
        (reads("seed", SEED, secret(32), MEMORY | SLOT | ENTROPY, DSA_SEED),
         writes("pk", PUBLIC_KEY, _PK), writes("sk", PRIVATE_KEY, _sk)),
        makes_key=True),
    Row("dsa_sign", 9, Family.DSA, DSA_SETS, "ml_dsa.sign",
        "ML-DSA signing.",
        (reads("sk", PRIVATE_KEY, _sk, MEMORY | SLOT, DSA_SEED),
         reads("rnd", SEED, secret(32), MEMORY | ENTROPY), _CONTEXT, _MESSAGE,
         writes("sig", DATA, _SIG)),
        repeats=True),
    Row("dsa_verify", 10, Family.DSA, DSA_SETS, "ml_dsa.verify",
        "ML-DSA verification.",
        (reads("pk", PUBLIC_KEY, _PK), _CONTEXT, reads("sig", DATA, _SIG), _MESSAGE),
        also_in=Family.VERIFY),
    Row("dsa_check_sk", 11, Family.DSA, DSA_SETS, "ml_dsa.check_sk",
        "Recomputes the public key, tr and t0 of a private key.",
        (reads("sk", PRIVATE_KEY, _sk), writes("pk", PUBLIC_KEY, _PK))),
    Row("dsa_store", 13, Family.DSA, DSA_SETS, "keys.store",
        "Puts an ML-DSA key's seed into the empty target slot.",
        (reads("seed", SEED, secret(32), MEMORY | ENTROPY | SIDELOAD),
         writes("slot", OUTPUT, secret(32), SLOT, DSA_SEED))),

    Row("run_program", 18, Family.PROGRAMS, ONE_SET, None,
        "Runs the loaded program, on the buffers that PROGRAM_BUFFERS allows.",
        (reads("seed", SEED, up_to(ANY_LENGTH), MEMORY | ENTROPY),), repeats=True),

    # One share alone is no secret, so neither are masks.
    Row("make_masks", 19, Family.MASKS, (2, 3, 4, 0), "masks.make",
        "Masks for splitting a secret: ByteEncode12 of 2, 3, 4 or no uniform polynomials, by set, "
        "then 64 bytes. The seed should come from the entropy port.",
        (reads("seed", SEED, public(32), MEMORY | ENTROPY),
         writes("masks", OUTPUT, public(lambda k: 384 * k + 64)))),
    Row("kem_reshare", 27, Family.MASKS, KEM_SETS, "masks.reshare_key",
        "The same ML-KEM private key in new shares. The two buffers must not overlap, or a "
        "command that is cut short leaves neither key whole.",
        (reads("dk", PRIVATE_KEY, _dk), writes("fresh", OUTPUT, _dk))),
    Row("secret_reshare", 28, Family.MASKS, (32, 64), "masks.reshare_secret",
        "The same secret of 32 or 64 bytes, by set, in new shares. The buffers must not overlap.",
        (reads("secret", SEED, secret(int)), writes("fresh", OUTPUT, secret(int)))),
    Row("kmac_shares", 36, Family.MASKS, KMAC_FUNCTIONS, "kmac.with_shares",
        "KMAC with a key of any length to the limit, as two strings of that length whose XOR it "
        "is. Give new shares for every command.",
        (reads("share0", PRIVATE_KEY, up_to(_MASKED_BLOCK - 5)),
         reads("share1", SEED, up_to(_MASKED_BLOCK - 5)), _CUSTOM, _MESSAGE,
         writes("out", OUTPUT, up_to(_MASKED_BLOCK)))),

    Row("dsa_reshare", 37, Family.DSA_MASKS, DSA_SETS, "masks.reshare_signing_key",
        "The same ML-DSA private key in new shares. The buffers must not overlap.",
        (reads("sk", PRIVATE_KEY, _sk), writes("fresh", OUTPUT, _sk))),

    Row("poly_ntt", 20, Family.POLY, KEM_SETS, "poly.ntt",
        "ML-KEM's NTT, from 256 little-endian 16-bit coefficients in [-q, q) to 256 in [0, q).",
        (reads("a", DATA, _POLY), writes("r", OUTPUT, _POLY))),
    Row("poly_intt", 21, Family.POLY, KEM_SETS, "poly.intt",
        "The inverse of ML-KEM's NTT.",
        (reads("a", DATA, _POLY), writes("r", OUTPUT, _POLY))),
    Row("poly_dot", 22, Family.POLY, KEM_SETS, "poly.dot",
        "The inner product of two vectors of k polynomials, in the NTT domain.",
        (reads("a", DATA, _VECTOR), reads("b", PUBLIC_KEY, _VECTOR), writes("r", OUTPUT, _POLY))),

    Row("saber_keygen", 23, Family.SABER, SABER_SETS, "saber.keygen",
        "Saber key generation.",
        (reads("seed", SEED, unshared_secret(96), MEMORY | ENTROPY),
         writes("ek", PUBLIC_KEY, _EK), writes("dk", PRIVATE_KEY, _SABER_DK))),
    Row("saber_encaps", 24, Family.SABER, SABER_SETS, "saber.encaps",
        "Saber encapsulation.",
        (reads("ek", PUBLIC_KEY, _EK), reads("m", SEED, unshared_secret(32), MEMORY | ENTROPY),
         writes("c", DATA, _C), writes("k", OUTPUT, unshared_secret(32)))),
    Row("saber_decaps", 25, Family.SABER, SABER_SETS, "saber.decaps",
        "Saber decapsulation, with a check of the secret's range.",
        (reads("dk", PRIVATE_KEY, _SABER_DK), reads("c", DATA, _C),
         writes("k", OUTPUT, unshared_secret(32)))),
    Row("saber_multiply", 26, Family.SABER, SABER_SETS, "saber.multiply",
        "One product in Saber's ring, at 13 bits a coefficient. s lies within the set's bound.",
        (reads("a", DATA, public(416)), reads("s", PRIVATE_KEY, unshared_secret(416)),
         writes("r", OUTPUT, unshared_secret(416)))),

    Row("secret_store", 29, Family.HSM, ONE_SET, "keys.store",
        "Puts a secret into the empty target slot.",
        (reads("seed", SEED, secret(32), MEMORY | ENTROPY),
         writes("slot", OUTPUT, secret(32), SLOT, SECRET))),
    Row("root_store", 30, Family.HSM, ONE_SET, "keys.store",
        "Puts the root key into the empty target slot. Its rights are fixed.",
        (reads("seed", SEED, secret(32), SIDELOAD),
         writes("slot", OUTPUT, secret(32), SLOT, SlotKind.ROOT)),
        birth=Birth.FIXED),
    Row("kmac", 31, Family.HSM, KMAC_FUNCTIONS, "kmac.with_key",
        "KMAC with a key of 32 bytes. It fills all of OUTPUT.",
        (reads("key", SEED, secret(32), MEMORY | SLOT, SECRET), _CUSTOM, _MESSAGE,
         writes("out", OUTPUT, up_to(_MASKED_BLOCK))),
        exports=True),
    Row("kdf", 32, Family.HSM, ONE_SET, "hsm.kdf",
        "Derives the key that SLOT describes from the source slot and MESSAGE, by SP 800-108r1.",
        (reads("secret", SEED, secret(32), SLOT, SECRET, SlotKind.ROOT), _MESSAGE, _CHOSEN_KEY),
        birth=Birth.DESCENDS),
    Row("wrap", 33, Family.HSM, ONE_SET, "hsm.wrap",
        "Encrypts the target slot's key, and authenticates it with its attributes and MESSAGE.",
        (_WRAPPING_KEY, reads("key", PRIVATE_KEY, secret(64), Place.TARGET), _MESSAGE,
         writes("wrapped", DATA, public(96)))),
    Row("unwrap", 34, Family.HSM, ONE_SET, "hsm.unwrap",
        "Restores a wrapped key, if SLOT gives its attributes and MESSAGE is the same as before.",
        (_WRAPPING_KEY, reads("wrapped", DATA, public(96)), _MESSAGE, _CHOSEN_KEY),
        birth=Birth.RESTORED),

    Row("kmac_any_key", 35, Family.KMAC, KMAC_FUNCTIONS, "kmac.with_key",
        "KMAC with a key of any length to the limit. It fills all of OUTPUT.",
        (reads("key", SEED, up_to(_LONGEST_ENCODED, hidden=True)), _CUSTOM, _MESSAGE,
         writes("out", OUTPUT, up_to(_LONGEST_ENCODED)))),

    Row("x25519_keygen", 40, Family.X25519, (X25519,), "x25519.keygen",
        "The X25519 public key of a private key, which is the seed itself.",
        (reads("seed", SEED, secret(32), MEMORY | SLOT | ENTROPY, X25519_KEY),
         writes("pk", PUBLIC_KEY, _EK), writes("sk", PRIVATE_KEY, secret(32))),
        makes_key=True),
    Row("x25519_shared", 41, Family.X25519, (X25519,), "x25519.shared",
        "The X25519 secret with a peer's public key. A secret of zero is refused.",
        (reads("pk", PUBLIC_KEY, _EK), reads("sk", SEED, secret(32), MEMORY | SLOT, X25519_KEY),
         gives_secret("k"))),
    Row("x25519_ephemeral", 42, Family.X25519, (X25519,), "x25519.ephemeral",
        "The same with a private key that is used once and then forgotten, and its public key.",
        (reads("pk", PUBLIC_KEY, _EK), reads("sk", SEED, secret(32), MEMORY | ENTROPY),
         writes("own_pk", DATA, _C), gives_secret("k"))),
    Row("x25519_store", 43, Family.X25519, (X25519,), "keys.store",
        "Puts an X25519 private key into the empty target slot.",
        (reads("seed", SEED, secret(32), MEMORY | ENTROPY | SIDELOAD),
         writes("slot", OUTPUT, secret(32), SLOT, X25519_KEY))),

    Row("xwing_keygen", 44, Family.XWING, (X_WING,), "x_wing.keygen",
        "X-Wing key generation. The private key is the seed itself.",
        (reads("seed", SEED, secret(32), MEMORY | SLOT | ENTROPY, XWING_SEED),
         writes("ek", PUBLIC_KEY, _EK), writes("dk", PRIVATE_KEY, secret(32))),
        makes_key=True),
    Row("xwing_encaps", 45, Family.XWING, (X_WING,), "x_wing.encaps",
        "X-Wing encapsulation, with ML-KEM's modulus check.",
        (reads("ek", PUBLIC_KEY, _EK), reads("m", SEED, secret(64), MEMORY | ENTROPY),
         writes("c", DATA, _C), gives_secret("k"))),
    Row("xwing_decaps", 46, Family.XWING, (X_WING,), "x_wing.decaps",
        "X-Wing decapsulation, which first expands the seed inside the core.",
        (reads("dk", SEED, secret(32), MEMORY | SLOT, XWING_SEED), reads("c", DATA, _C),
         gives_secret("k"))),
    Row("xwing_store", 47, Family.XWING, (X_WING,), "keys.store",
        "Puts an X-Wing key's seed into the empty target slot.",
        (reads("seed", SEED, secret(32), MEMORY | ENTROPY | SIDELOAD),
         writes("slot", OUTPUT, secret(32), SLOT, XWING_SEED))),
)
# fmt: on

BY_NAME = {row.name: row for row in OPERATIONS}
if len({row.code for row in BY_NAME.values()}) != len(OPERATIONS):
    raise ValueError("two operations have the same name or the same code")


def of_families(families: Collection[Family]) -> list[Row]:
    """The rows that a profile with those families has."""
    return [row for row in OPERATIONS if not row.families.isdisjoint(families)]


def key_maker(kind: SlotKind) -> Row:
    """The operation that expands a slot's seed into its key."""
    return next(r for r in OPERATIONS if r.makes_key and r.source and kind in r.source.slot_kinds)
