"""What one instruction does, as far as the order of instructions matters."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._waits import places
from kyanite._waits.places import Places
from kyanite._waits.words import Malformed


class Tile(NamedTuple):
    shared: bool
    number: int
    whole_words: bool

    @classmethod
    def of(cls, profile: Profile, operand: int, whole_words: bool) -> Tile:
        """A lane operand. One beyond the memory would wrap round to another tile."""
        shared, number = divmod(operand, isa.SHARED_MEMORY)
        tile = cls(bool(shared), number, whole_words)
        bank_words = profile.bank_rows[shared] * profile.lanes
        if (number + 1) * tile.words > profile.memory_banks * bank_words:
            raise Malformed(f"uses {tile}, which {profile.name} does not have")
        return tile

    def __str__(self) -> str:
        return f"tile {'WS'[self.shared]}{self.number}"

    @property
    def words(self) -> int:
        return 128 << self.whole_words

    @property
    def places(self) -> Places:
        return places.halves(self.shared, self.number << self.whole_words, 1 + self.whole_words)

    @property
    def first_half(self) -> Places:
        return places.halves(self.shared, self.number << self.whole_words, 1)


def whole_words(profile: Profile, wanted: bool) -> bool:
    """A build with one ring computes in that, whatever an instruction says."""
    return wanted if len(profile.rings) > 1 else profile.rings[0].whole_words


class Order(Enum):
    """The order in which the lanes take a polynomial's rows."""

    POINTWISE = auto()
    FORWARD = auto()
    BEGUN = auto()  # forward, from its third layer
    INVERSE = auto()


class Passes(NamedTuple):
    """An instruction of lanes that begin one pass before the last has left the pipeline."""

    lanes: int
    order: Order
    sources: tuple[Tile, ...]
    targets: tuple[Tile, ...]
    leads_pair: bool = False
    prompt: bool = False  # it starts with no pause

    @property
    def layer_steps(self) -> int:
        """A layer of a transform takes two rows a step, and a pointwise pass one."""
        return self.targets[0].words // self.lanes // 2


class Stream(NamedTuple):
    """Bytes from the load unit. Each path delivers them in order, and knows no instruction."""

    path: str
    length: int | None = None  # None suits any


def to_sampler(number: int, length: int | None) -> Stream:
    return Stream(f"bytes for sampler {number}", length)


def to_store(length: int) -> Stream:
    return Stream("bytes for the store unit", length)


def digest(number: int) -> Stream:
    return Stream(f"a digest of sponge {number}")


@dataclass(eq=False)
class Job:
    """One instruction. It may touch its places at any time from its start until it is done."""

    unit: int  # an `isa.Unit`; NONE for the sequencer's own, which take no time
    reads: Places = 0
    writes: Places = 0
    raises: Places = 0  # flags, which several may raise in any order
    whole_words: bool = False  # of its tiles

    gives: tuple[Stream, ...] = ()
    takes: tuple[Stream, ...] = ()
    leaves_open: bool = False  # the next reader goes on in the same digest
    may_be_empty: bool = False  # then it is done without a byte of its stream

    sponge: int = 0
    seeds: bool | None = None  # whether it leaves a seed in the sponge's input, if it writes there
    launches: bool = False  # hashes the seed as soon as it is queued

    trails: bool = False  # it reads the stash only behind the store unit's one instruction
    leads: bool = False  # it writes the stash in order, and takes no bytes from a LOAD

    flushes: bool = False  # it only pushes a stored secret's shares out of the load unit

    passes: Passes | None = None
    first_half: Places = 0  # where a sampler or the packer begins
    retires_early: bool = False  # with the first row of its last pass
    behind: Places = 0  # halves that it has not reached when it retires

    def meets(self, other: Job) -> Places:
        """Where the order of the two matters."""
        return (
            self.writes & (other.reads | other.writes | other.raises)
            | self.reads & (other.writes | other.raises)
            | self.raises & (other.reads | other.writes)
        )
