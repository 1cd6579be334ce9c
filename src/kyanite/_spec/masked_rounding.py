"""How a masked core gets each of ML-DSA's encodings and norms from one sum of fractions.

Each share x becomes m·x / q, and the first also gets an offset. What a format needs then lies in
the top bits of the sum, which masked adders give without joining the shares.
"""

from __future__ import annotations

from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from kyanite._spec.formats import DSA_Q, EncodeKind, Encoding

OFFSET_BITS = 28
_HALF = Fraction(1, 2)
# The adders drop each share's bits below the 25th, which loses this much on average.
_TRUNCATION = Fraction(1, 1 << 25)


class Multiplier(IntEnum):
    """The values of m."""

    ONE = 0
    SIXTEEN = 1
    FORTY_FOUR = 2
    SIXTEENTH = 3  # 2¹⁹, which is near enough to q / 16 for a coefficient of s₁ or s₂


class Rounding(NamedTuple):
    """A format's m, and the offsets of its two sums, as fractions of OFFSET_BITS bits."""

    multiplier: Multiplier = Multiplier.ONE
    first: int = 0
    second: int = 0


_BY_STEPS = {16: Multiplier.SIXTEEN, 44: Multiplier.FORTY_FOUR}


def _offset(value: Fraction) -> int:
    return round((value + _TRUNCATION) * (1 << OFFSET_BITS)) % (1 << OFFSET_BITS)


def _interval(multiplier: Multiplier, least: int, most: int) -> Rounding:
    """Each end lies halfway between two residues, so that no error of rounding crosses it."""
    return Rounding(multiplier, _offset((_HALF - least) / DSA_Q), _offset((-_HALF - most) / DSA_Q))


def rounding(row: Encoding) -> Rounding:
    """All zeros for a format that no gadget serves."""
    steps = (DSA_Q - 1) // (2 * row.gamma2) if row.gamma2 else 0
    match row.kind:
        case EncodeKind.DSA_NORM:
            return _interval(Multiplier.ONE, row.low, row.high - 1)
        case EncodeKind.DSA_LOW_NORM:
            # With δ steps, δ·r is δ·r₀ - r₁ modulo q, and r₁ is below δ. These are the r that fail.
            bound = row.gamma2 - row.high
            return _interval(_BY_STEPS[steps], steps * (bound - 1) + 1, DSA_Q - steps * bound)
        case EncodeKind.DSA_HIGH:
            return Rounding(_BY_STEPS[steps], _offset(_HALF))
        case EncodeKind.DSA_OFFSET if row.width <= 4:
            return Rounding(Multiplier.SIXTEENTH, _offset((_HALF - row.origin) / 16))
    return Rounding()
