"""The units that a profile can list. Each kind is one place in the datapath, with fixed ports."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Ring(Enum):
    """What the coefficients of a polynomial are, and so how it lies in memory."""

    KEM = auto()  # modulo 3329, two to a word
    DSA = auto()  # modulo 8380417
    SABER = auto()  # modulo 2¹³

    @property
    def whole_words(self) -> bool:
        """Whether each coefficient has a word of the memory to itself."""
        return self is not Ring.KEM

    @property
    def words(self) -> int:
        """In one polynomial."""
        return 256 if self.whole_words else 128


class Arithmetic(Enum):
    """What adds and multiplies polynomials. Each brings its own kind of polynomial memory."""

    LANES = auto()  # butterflies modulo a prime
    SHUFFLED_LANES = auto()  # the same for each share, which take the rows in a random order
    SCHOOLBOOK = auto()  # a multiplier modulo a power of two
    KARATSUBA = auto()  # another
    HALVED_LANES = auto()  # shuffled within halves, so that passes overlap; public data ascends


class Sponge(Enum):
    """What hashes."""

    NONE = auto()
    PLAIN = auto()
    FOLDED = auto()  # a few slices of the state at a time
    MASKED = auto()
    WIDE = auto()  # a plain one whose output, and its sampler, are twice as wide as the profile's


class Sampler(Enum):
    """What makes a polynomial from bytes."""

    MODULAR = auto()  # the formats of ML-KEM and ML-DSA
    SABER = auto()
    WORDS = auto()  # only 16-bit coefficients
    MASKED = auto()


class Packer(Enum):
    """What makes bytes from a polynomial. Each has the formats of the sampler of its name."""

    MODULAR = auto()
    SABER = auto()
    WORDS = auto()
    MASKED = auto()


class Curve(Enum):
    """What multiplies a point of an elliptic curve by a scalar."""

    NONE = auto()
    X25519 = auto()


class Guard(Enum):
    """What keeps a faulty result from leaving the core."""

    NONE = auto()
    TWICE = auto()  # a command runs twice, and whatever both runs share has a second copy


class Channel(NamedTuple):
    """A sponge and the sampler that it feeds. An instruction picks one by its number."""

    sponge: Sponge
    sampler: Sampler


class Tiles(NamedTuple):
    """How many polynomials of a ring the memory has places for."""

    ring: Ring
    work: int  # in the part that only the arithmetic reaches
    shared: int  # in the part that the samplers and the packer reach too
