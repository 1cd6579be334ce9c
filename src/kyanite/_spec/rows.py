"""What a row of the table of operations can say. Whatever a row leaves out is denied."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, auto
from typing import Any

from kyanite._spec.instructions import Buffer

CODE_BITS = 7
SET_BITS = 2
SLOT_KIND_BITS = 4
ANY_LENGTH = (1 << 32) - 1


class Family(Enum):
    """Operations that a profile has all or none of. A family's programs may share words in ROM."""

    HASH = auto()
    KEYS = auto()
    KEM = auto()
    DSA = auto()
    VERIFY = auto()  # of DSA's, only verification
    MASKS = auto()
    POLY = auto()
    SABER = auto()
    PROGRAMS = auto()
    HSM = auto()
    KMAC = auto()
    X25519 = auto()
    XWING = auto()
    DSA_MASKS = auto()


class SlotKind(IntEnum):
    """What a key slot holds."""

    EMPTY = 0
    KEM_SEED = 1
    DSA_SEED = 2
    SECRET = 3
    WRAPPING_KEY = 4
    ROOT = 5
    X25519_KEY = 6
    XWING_SEED = 7


SLOT_CONTENTS = {
    SlotKind.EMPTY: "Nothing",
    SlotKind.KEM_SEED: "An ML-KEM key's d || z",
    SlotKind.DSA_SEED: "An ML-DSA key's seed",
    SlotKind.SECRET: "A shared or derived secret",
    SlotKind.WRAPPING_KEY: "A key that only wraps and unwraps",
    SlotKind.ROOT: "The device's root key, which only the KDF takes",
    SlotKind.X25519_KEY: "An X25519 private key",
    SlotKind.XWING_SEED: "An X-Wing key's seed",
}

#: What the KDF and an unwrap may make, as SLOT.kind chooses. A root comes only from its port.
CHOSEN_KINDS = tuple(kind for kind in SlotKind if kind not in (SlotKind.EMPTY, SlotKind.ROOT))
#: The kinds that a build can hold only if it has that family.
OPTIONAL_KINDS = {SlotKind.X25519_KEY: Family.X25519, SlotKind.XWING_SEED: Family.XWING}


class Secrecy(Enum):
    """Whether bytes are secret, and how a masked core shares them."""

    PUBLIC = 0
    XOR = 32  # each 32 bytes become two strings with that XOR
    MOD_Q = 384  # each ByteEncode12 of a polynomial becomes those of two with that sum
    UNSHARED = -1  # secret, and with no layout of shares: no masked profile can have the operation


class Place(Flag):
    """Where an argument's bytes may be."""

    MEMORY = auto()
    SLOT = auto()
    ENTROPY = auto()
    SIDELOAD = auto()
    TARGET = auto()  # an input that is the target slot's key, which its rights must let be wrapped


class SlotChange(Enum):
    """What an operation does to the state of the target slot, other than fill it."""

    NONE = auto()
    ERASE = auto()
    RESTRICT = auto()


class Birth(Enum):
    """Where the rights of a key that an operation puts into a slot come from."""

    ASKED = auto()  # SLOT's, within those of the source slot
    DESCENDS = auto()  # the same, but exactly, and the key is rooted if the source is
    RESTORED = auto()  # SLOT's, which the program authenticates
    FIXED = auto()  # the root's, whatever SLOT says


@dataclass(frozen=True)
class Part:
    """A stretch of an argument's bytes."""

    length: int
    secrecy: Secrecy = Secrecy.PUBLIC


@dataclass(frozen=True)
class Layout:
    """An argument's parts in order or, if it has none, bytes of any length to `up_to`."""

    parts: tuple[Part, ...] = ()
    up_to: int = 0
    hidden: bool = False  # bytes of any length are secret, and have no layout of shares

    @property
    def secrecies(self) -> set[Secrecy]:
        free = Secrecy.UNSHARED if self.hidden else Secrecy.PUBLIC
        return {part.secrecy for part in self.parts} or {free}

    @property
    def secret(self) -> bool:
        return self.secrecies != {Secrecy.PUBLIC}

    def length(self, shares: int = 1) -> int | None:
        """On a core with that many shares. None if the caller chooses."""
        if not self.parts:
            return None
        return sum(p.length * (1 if p.secrecy is Secrecy.PUBLIC else shares) for p in self.parts)


@dataclass(frozen=True)
class Argument:
    """One buffer of an operation. `layout_for` takes a member of the row's `sets`."""

    name: str
    buffer: Buffer
    output: bool
    layout_for: Callable[[Any], Layout]
    places: Place = Place.MEMORY
    # Of the slot that it comes from or goes to. Among an output's several, SLOT.kind chooses.
    slot_kinds: tuple[SlotKind, ...] = ()


# The slot whose state an operation changes. A caller names it like an output, but no byte moves.
_CHANGED_SLOT = Argument("slot", Buffer.OUTPUT, True, lambda _: Layout(), Place.SLOT)

# The hardware has routes for these buffers only. An input's key is (buffer, False).
_ROUTES = {
    (Buffer.PRIVATE_KEY, False): Place.MEMORY | Place.SLOT | Place.TARGET,
    (Buffer.SEED, False): Place.MEMORY | Place.SLOT | Place.ENTROPY | Place.SIDELOAD,
    (Buffer.OUTPUT, True): Place.MEMORY | Place.SLOT | Place.SIDELOAD,
}


@dataclass(frozen=True)
class Row:
    """One operation.

    `program` names its microcode, as "module.function" in `kyanite._programs`. COMMAND.set is an
    index into `sets`, and the program is given that member.
    """

    name: str
    code: int
    family: Family
    sets: Sequence[Any]
    program: str | None  # None runs the loaded program, whose directions PROGRAM_BUFFERS gives
    summary: str
    arguments: tuple[Argument, ...] = ()
    change: SlotChange = SlotChange.NONE
    birth: Birth = Birth.ASKED
    exports: bool = False  # its public output could serve as a key, so a slot needs may_export
    makes_key: bool = False  # from a slot's seed it gives the public key alone, and needs no right
    repeats: bool = False  # it tries again until it succeeds, so it gets the long time-out
    also_in: Family | None = None  # a smaller family, for a profile that lacks the first

    def __post_init__(self) -> None:
        if flaw := self._flaw():
            raise ValueError(f"operation {self.name}: {flaw}")

    def _flaw(self) -> str | None:
        if not 0 < self.code < 1 << CODE_BITS or not 0 < len(self.sets) <= 1 << SET_BITS:
            return "its code or its number of sets does not fit COMMAND"
        if len({each.buffer for each in self.arguments}) != len(self.arguments):
            return "two arguments share a buffer"
        if sum(Place.SLOT in each.places for each in self.arguments if not each.output) > 1:
            return "a command has only one source slot"
        for each in self.arguments:
            if each.places not in _ROUTES.get((each.buffer, each.output), Place.MEMORY):
                return f"the hardware has no such route for {each.name}"
            if (Place.SLOT in each.places) != bool(each.slot_kinds):
                return f"{each.name} needs both a slot's place and its kind, or neither"
            if Place.TARGET in each.places and each.places != Place.TARGET:
                return f"no command can choose between the target slot and memory for {each.name}"
            # The export right guards OUTPUT, and a key that is made from a slot stays inside.
            guarded = Buffer.PRIVATE_KEY if self.makes_key else Buffer.OUTPUT
            if self.source and each.output and self.is_secret(each) and each.buffer != guarded:
                return f"{each.name} would take a secret out of a slot past its rights"
        return None

    @property
    def families(self) -> set[Family]:
        return {self.family, self.also_in or self.family}

    def argument(self, name: str) -> Argument:
        return {each.name: each for each in self.arguments}[name]

    def in_buffer(self, buffer: Buffer) -> Argument | None:
        return next((each for each in self.arguments if each.buffer == buffer), None)

    def layout(self, argument: Argument, level: int) -> Layout:
        return argument.layout_for(self.sets[level])

    def is_secret(self, argument: Argument) -> bool:
        return any(argument.layout_for(each).secret for each in self.sets)

    @property
    def given(self) -> tuple[Argument, ...]:
        """All that a caller names: the buffers, and any slot whose state the operation changes."""
        changes = self.change is not SlotChange.NONE
        return (*self.arguments, _CHANGED_SLOT) if changes else self.arguments

    @property
    def chooses_key(self) -> bool:
        """Whether SLOT gives the kind and the set of what it puts into the target."""
        return any(each.output and len(each.slot_kinds) > 1 for each in self.arguments)

    @property
    def wraps(self) -> bool:
        """Whether it reads the target slot's key."""
        return any(each.places == Place.TARGET for each in self.arguments)

    @property
    def source(self) -> Argument | None:
        """The input that the source slot may stand for."""
        inputs = (each for each in self.arguments if not each.output)
        return next((each for each in inputs if Place.SLOT in each.places), None)
