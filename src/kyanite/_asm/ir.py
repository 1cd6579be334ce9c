"""What a program is made of, between the builder and the scheduler."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from kyanite._asm.errors import refuse
from kyanite._asm.plan import Plan
from kyanite._spec.instructions import Buffer, Instruction, Unit


@dataclass(eq=False)
class Poly:
    """A polynomial. It is written once; the assembler finds it a tile."""

    dsa: bool
    secret: bool
    product: bool = False  # ML-DSA: it carries the factor that `mac` leaves and `intt` takes off
    transformed: bool = False  # it comes straight from a forward transform
    overwrites: Poly | None = None  # it must take the tile of this operand


@dataclass(frozen=True)
class Bytes:
    """A byte string in a host's buffer or in the stash. A length of None is the whole buffer."""

    buffer: Buffer
    offset: int
    length: int | None

    def __len__(self) -> int:
        return self.length or 0

    def __getitem__(self, part: slice) -> Bytes:
        if not isinstance(part, slice) or part.step is not None:
            raise refuse("bytes can only be cut as [start:stop]")
        if any(abs(edge or 0) > self._value_length for edge in (part.start, part.stop)):
            raise refuse(f"the slice reaches beyond these {self._value_length} bytes")
        start, stop, _ = part.indices(self._value_length)
        if start >= stop:
            raise refuse("the slice is empty")
        return self._cut(start, stop)

    @property
    def _value_length(self) -> int:
        return len(self)

    def _cut(self, start: int, stop: int) -> Bytes:
        return Bytes(self.buffer, self.offset + start, stop - start)

    def split(self, *lengths: int) -> list[Bytes]:
        """Consecutive parts of these lengths, which must add up."""
        if sum(lengths) != self._value_length:
            raise refuse(f"splits {self._value_length} bytes into parts of {sum(lengths)} in all")
        starts = [sum(lengths[:i]) for i in range(len(lengths))]
        return [self[start : start + size] for start, size in zip(starts, lengths, strict=True)]

    def pieces(self, count: int) -> list[Bytes]:
        """Consecutive parts of equal length."""
        length = self._value_length
        if not 0 < count <= length or length % count:
            raise refuse(f"{length} bytes do not make {count} equal pieces")
        return self.split(*[length // count] * count)

    def overlaps(self, other: Bytes) -> bool:
        return (
            self.buffer == other.buffer
            and self.offset < other.offset + len(other)
            and other.offset < self.offset + len(self)
        )


@dataclass(eq=False)
class Word:
    """An instruction whose tiles, sampler and wait are still open."""

    instruction: Instruction
    operands: dict[str, int | Poly]
    jump: int | None = None  # a branch's target, relative to itself
    skippable: bool = False  # a branch may pass over it, so no wait may count on it
    drains: Unit | None = None  # a fixed wait for all of a unit's instructions

    def number(self, name: str) -> int:
        """An operand that is no polynomial. One that is left out is zero."""
        value = self.operands.get(name, 0)
        assert isinstance(value, int)
        return value

    def polys(self, *names: str) -> list[Poly]:
        values = (self.operands.get(name) for name in names)
        return [value for value in values if isinstance(value, Poly)]

    @property
    def reads(self) -> list[Poly]:
        return self.polys("u", "v", "w", "y", "addend", "src")

    @property
    def writes(self) -> list[Poly]:
        return self.polys("dst", "copy")


class Role(Enum):
    """How an operation bears on the flow of the program."""

    PLAIN = auto()
    REQUIRE = auto()  # ends the command if a check failed
    FENCE = auto()  # all before it ends before anything after it starts
    ATTEMPT = auto()  # the top of the attempt loop
    RETRY = auto()  # goes back there if a check failed


@dataclass(eq=False)
class Op:
    """Words that are issued together, such as a LOAD and the UNPACK that takes its bytes."""

    words: list[Word]
    source: str  # file:line in the program
    loads: list[Bytes] = field(default_factory=list)
    stores: list[Bytes] = field(default_factory=list)
    vacates: list[Bytes] = field(default_factory=list)  # where its load finds a slot's key
    role: Role = Role.PLAIN
    rejects: bool = False  # may set the reject flag
    shared: bool = False  # it needs the masked sponge or sampler
    unmasks: bool = False  # it joins a polynomial's shares, so it never passes a branch
    first_channel: bool = False  # it leaves the other sponge to a hash
    in_order: bool = False  # on its units, it never passes an earlier operation that says the same
    checks: list[Op] = field(default_factory=list)  # whose flag it reads


@dataclass(frozen=True)
class Check:
    """The outcome of a test. A program may act on it only if it is public."""

    op: Op
    secret: bool


@dataclass(frozen=True)
class Keep:
    """A part of a hash's input that is also copied, so that it is read only once."""

    source: Bytes
    copy: Bytes


@dataclass(frozen=True)
class Message:
    """The host's MESSAGE with all its fragments, and for ML-DSA the prefix of its format."""

    formatted: bool


@dataclass(frozen=True)
class Decoded:
    """A part of a hash's input that is also unpacked. `poly` exists once the hash is written."""

    op: Op
    poly: Poly

    @property
    def reduced(self) -> Check:
        """For CHECKED12 and WORDS16: fails if a coefficient is out of range."""
        return Check(self.op, self.poly.secret)


Part = Bytes | Keep | Decoded | Message | bytes


@dataclass(eq=False)
class Task:
    """Operations that the scheduler places as one, because they need the same sponge."""

    ops: list[Op]
    hashes: bool = False  # the operations are one message and its output
    seed: Op | None = None  # what must be in the sponge before the one operation, a SAMPLE


@dataclass
class Listing:
    """A whole program in the order in which it was written."""

    tasks: list[Task] = field(default_factory=list)
    carried: dict[Poly, Poly] = field(default_factory=dict)  # next attempt's value -> this one's
    counter_step: int = 0
    prefetches: bool = False  # an attempt may make the first samples of the next
    plan: Plan = field(default_factory=Plan)
    stash_bytes: int = 0
    key_bytes: int = 0  # at the top of the stash, for a slot's key
    buffers: list[tuple[Bytes, str]] = field(default_factory=list)  # the host's, and source lines
    declassified: list[tuple[str, str]] = field(default_factory=list)  # source line, reason

    @property
    def ops(self) -> list[Op]:
        return [op for task in self.tasks for op in task.ops]
