"""What a campaign is. Equal settings on equal RTL give equal results, wherever they run."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kyanite._spec.algorithms import KEM_SETS, KemSet
from kyanite._spec.profiles import PROFILES, Profile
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
#: The operations that can take their secret from a key slot.
SLOT_OPERATIONS = ("decaps", "pairwise", "derive")
MASKED_PROFILES = [name for name, profile in PROFILES.items() if profile.shares > 1]

#: The registers that may hold an unmasked value, by the endings of their names. Each takes a public
#: output, or a slice of it, in words of so many bytes.
Declassified = dict[str, tuple[slice, int]]
PUBLIC_KEY_REGISTERS: Declassified = {
    "u_masked.u_packer.revealed_q": (slice(-32), 3),  # t̂
    "u_masked.u_sender.revealed_q": (slice(-32, None), 4),  # ρ
}
CIPHERTEXT_REGISTERS: Declassified = {"u_masked.u_packer.u_sender.revealed_q": (slice(None), 4)}
_DIGEST_REGISTERS: Declassified = {"u_masked.u_sender.revealed_q": (slice(None), 4)}
_DECLASSIFIED = {
    "keygen": PUBLIC_KEY_REGISTERS,
    "encaps": CIPHERTEXT_REGISTERS,
    "kmac": _DIGEST_REGISTERS,
    "wrap": _DIGEST_REGISTERS | CIPHERTEXT_REGISTERS,
    "unwrap": _DIGEST_REGISTERS,
}

# With fewer traces, t is too far from normal for the threshold. With more, a sum could overflow.
MIN_TRACES, MAX_TRACES = 200, 10_000_000
DEFAULT_TRACES = 5000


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
    profile: str = "masked"

    def __post_init__(self) -> None:
        names = [entry.name for entry in KEM_SETS]
        if self.profile not in MASKED_PROFILES:
            choices = ", ".join(MASKED_PROFILES)
            raise UnsupportedAlgorithm(f"profile {self.profile} is not masked; choose {choices}")
        if self.alg not in names:
            raise UnsupportedAlgorithm(f"{self.alg} is not masked; choose from {', '.join(names)}")
        if self.classes == REUSE and REUSE not in CLASSES[self.op]:
            others = ", ".join(op for op in CLASSES if REUSE in CLASSES[op])
            cause = f"{self.op} uses no stored secret with an input that varies"
            raise InputError(f"{cause}; --reuse-shares is for {others}", "range")
        if self.classes not in CLASSES[self.op]:
            choices = " or ".join(CLASSES[self.op])
            raise InputError(f"the classes of {self.op} are {choices}, not {self.classes}", "range")
        if self.from_slot and self.op not in SLOT_OPERATIONS:
            raise InputError(f"--from-slot is for {', '.join(SLOT_OPERATIONS)}", "range")
        if not MIN_TRACES <= self.traces <= MAX_TRACES or self.traces % 2:
            limits = f"an even number from {MIN_TRACES} to {MAX_TRACES:,}"
            raise InputError(f"the traces must be {limits}, not {self.traces}", "range")

    @property
    def parameters(self) -> KemSet:
        return next(entry for entry in KEM_SETS if entry.name == self.alg)

    @property
    def build(self) -> Profile:
        """The profile, with the switches that turn masks and shuffling off."""
        return replace(PROFILES[self.profile], name=f"{self.profile}-evaluation", evaluation=True)

    @property
    def declassified(self) -> Declassified:
        """The registers that are set apart, since a public value differs between the classes."""
        # The core makes a slot's key from its seed at each use.
        if self.from_slot and self.classes == "key":
            return PUBLIC_KEY_REGISTERS
        return _DECLASSIFIED.get(self.op, {})

    def __str__(self) -> str:
        facts = [
            f"{self.alg} {self.op}{' from a slot' * self.from_slot}",
            CLASSES[self.op][self.classes],
            f"{self.traces:,} traces",
            f"{('first', 'second')[self.order - 1]} order",
            f"masks {'on' if self.masks else 'off'}",
            f"shuffling {'on' if self.shuffling else 'off'}",
            *(f"planted {flaw}" for flaw in self.flaws),
        ]
        return ", ".join(facts)
