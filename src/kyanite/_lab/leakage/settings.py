"""What a campaign is. Equal settings on equal RTL give equal results, wherever they run."""

from __future__ import annotations

from dataclasses import dataclass

from kyanite._lab.leakage.flaws import DSA_FLAWS, keeps_microcode
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, DsaSet, KemSet
from kyanite._spec.profiles import MASKED_PROFILES, PROFILES, Profile, evaluation_build
from kyanite._spec.rows import Family
from kyanite.errors import InputError, UnsupportedAlgorithm

#: The classes that `--reuse-shares` chooses.
REUSE = "reuse"

#: For each operation, the pairs of classes that it can be tested with. The first is the default.
CLASSES = {
    "keygen": {"seed": "fixed against random seed"},
    "encaps": {"message": "fixed against random message"},
    "decaps": {
        "key": "fixed against random key",
        "validity": "valid against invalid ciphertext",
        REUSE: "reused shares under varying ciphertexts",
    },
    "pairwise": {REUSE: "reused shares under varying messages"},
    "store": {"seed": "fixed against random seed"},
    "reshare": {"key": "fixed against random key"},
    "derive": {
        "secret": "fixed against random secret",
        REUSE: "reused shares under varying labels",
    },
    "kmac": {"key": "fixed against random key", "short-key": "the same, for a key of 16 bytes"},
    "kdf": {"secret": "fixed against random secret"},
    "wrap": {"key": "fixed against random key and wrapping key"},
    "unwrap": {"key": "fixed against random wrapping key"},
}
#: The same for ML-DSA.
DSA_CLASSES = {
    "keygen": {"seed": "fixed against random seed"},
    "check": {"key": "fixed against random key"},
    "sign": {
        "accepted": "fixed against random key and rnd, in an attempt that is accepted",
        "rejected": "fixed against random key and rnd, in an attempt that is rejected",
        REUSE: "reused shares under varying messages",
    },
}
#: The operations that can take their secret from a key slot.
SLOT_OPERATIONS = ("decaps", "pairwise", "derive", "sign")
SETS: dict[str, KemSet | DsaSet] = {entry.name: entry for entry in (*KEM_SETS, *DSA_SETS)}

#: The registers in which an unmasked value first appears, by the endings of their names.
KEM_POLYNOMIAL = "u_masked.u_packer.revealed_q"  # t̂
CIPHERTEXT = "u_masked.u_packer.u_sender.revealed_q"
DIGEST = "u_masked.u_sender.revealed_q"  # ρ, a tag or an IV
DSA_POLYNOMIAL = "u_joiner.revealed_q"  # t, z and r
HIGH_BITS = "gen_gamma2[0].u_high.revealed_q", "gen_gamma2[1].u_high.revealed_q"  # w₁, by γ₂
VERDICT = "u_verdict.revealed_q"
SKIPPED = "u_bounded.revealed_q"  # whether ExpandS rejects a half-byte

PUBLIC_KEY_REGISTERS = KEM_POLYNOMIAL, DIGEST
_DECLASSIFIED = {
    "keygen": PUBLIC_KEY_REGISTERS,
    "encaps": (CIPHERTEXT,),
    "kmac": (DIGEST,),
    "wrap": (DIGEST, CIPHERTEXT),
    "unwrap": (DIGEST,),
}

# With fewer traces, t is too far from normal for the threshold. With more, a sum could overflow.
MIN_TRACES, MAX_TRACES = 200, 10_000_000
DEFAULT_TRACES = 5000
DEFAULT_PROFILE = "masked"


def _operations(alg: str) -> dict[str, dict[str, str]]:
    if alg not in SETS:
        raise UnsupportedAlgorithm(f"{alg} is not masked; choose from {', '.join(SETS)}")
    return DSA_CLASSES if SETS[alg] in DSA_SETS else CLASSES


def classes_of(alg: str, op: str) -> dict[str, str]:
    """The pairs of classes that an operation can be tested with, and what each is."""
    if op not in (operations := _operations(alg)):
        raise InputError(f"the operations of {alg} are {', '.join(operations)}, not {op}", "range")
    return operations[op]


@dataclass(frozen=True)
class Settings:
    """`traces` is the size of one set, of which each class has half."""

    alg: str
    op: str
    classes: str
    traces: int
    seed: int = 0
    order: int = 1
    masks: bool = True
    shuffling: bool = False
    flaws: tuple[str, ...] = ()
    from_slot: bool = False
    profile: str = DEFAULT_PROFILE

    def __post_init__(self) -> None:
        if self.profile not in MASKED_PROFILES:
            choices = ", ".join(MASKED_PROFILES)
            raise UnsupportedAlgorithm(f"profile {self.profile} is not masked; choose {choices}")
        table = classes_of(self.alg, self.op)
        if self.family not in self.build.families:
            able = (name for name in MASKED_PROFILES if self.family in PROFILES[name].families)
            cause = f"profile {self.profile} has no {self.alg}"
            raise UnsupportedAlgorithm(f"{cause}; choose --profile {' or '.join(able)}")
        operations = _operations(self.alg)
        if self.classes == REUSE and REUSE not in table:
            others = ", ".join(op for op in operations if REUSE in operations[op])
            cause = f"{self.op} uses no stored secret with an input that varies"
            raise InputError(f"{cause}; --reuse-shares is for {others}", "range")
        if self.classes not in table:
            choices = " or ".join(table)
            raise InputError(f"the classes of {self.op} are {choices}, not {self.classes}", "range")
        if self.from_slot and self.op not in SLOT_OPERATIONS:
            others = ", ".join(op for op in operations if op in SLOT_OPERATIONS)
            raise InputError(f"--from-slot is for {others}", "range")
        for flaw in set(self.flaws) & set(DSA_FLAWS):
            if Family.DSA not in self.build.families:
                cause = f"{flaw} is a flaw in ML-DSA, which profile {self.profile} lacks"
                raise InputError(cause, "range")
        if self.build.dsa and not keeps_microcode(self.flaws):
            cause = "stale-shares has no ML-DSA microcode; choose --profile masked"
            raise InputError(cause, "range")
        if not MIN_TRACES <= self.traces <= MAX_TRACES or self.traces % 2:
            limits = f"an even number from {MIN_TRACES} to {MAX_TRACES:,}"
            raise InputError(f"the traces must be {limits}, not {self.traces}", "range")

    @property
    def parameters(self) -> KemSet | DsaSet:
        return SETS[self.alg]

    @property
    def family(self) -> Family:
        return Family.DSA if self.parameters in DSA_SETS else Family.KEM

    @property
    def build(self) -> Profile:
        """The profile, with the switches that turn masks and shuffling off."""
        return evaluation_build(PROFILES[self.profile])

    @property
    def masks_fresh_shares(self) -> bool:
        """The reuse test's fresh traces always have masks, or they would equal the others."""
        return self.masks or self.classes == REUSE

    @property
    def high_bits(self) -> str:
        """The register that takes ML-DSA's w₁."""
        return HIGH_BITS[self.parameters.level > 0]

    @property
    def declassified(self) -> tuple[str, ...]:
        """The registers that are set apart, since a public value differs between the classes."""
        # The core makes a slot's key from its seed at each use.
        makes_key = self.from_slot and self.classes in ("key", "accepted", "rejected")
        if self.family is Family.DSA:
            # The verdict of a key check is the same in both classes, and so is tested.
            pinned: dict[str, tuple[str, ...]] = {
                "seed": (DIGEST, SKIPPED, DSA_POLYNOMIAL),
                "key": (DSA_POLYNOMIAL,),
                "accepted": (self.high_bits, VERDICT, DSA_POLYNOMIAL),
                "rejected": (self.high_bits, VERDICT),
                REUSE: (),
            }
            return tuple(dict.fromkeys(pinned["seed"] * makes_key + pinned[self.classes]))
        return PUBLIC_KEY_REGISTERS if makes_key else _DECLASSIFIED.get(self.op, ())

    def __str__(self) -> str:
        facts = [
            f"{self.alg} {self.op}{' from a slot' * self.from_slot}"
            + f" on {self.profile}" * (self.profile != DEFAULT_PROFILE),
            classes_of(self.alg, self.op)[self.classes],
            f"{self.traces:,} traces",
            f"{('first', 'second')[self.order - 1]} order",
            f"masks {'on' if self.masks else 'off'}",
            f"shuffling {'on' if self.shuffling else 'off'}",
            *(f"planted {flaw}" for flaw in self.flaws),
        ]
        return ", ".join(facts)
