"""The language's X25519, for the shipped programs."""

from __future__ import annotations

from typing import NamedTuple

from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Check, Op
from kyanite._asm.recorder import Recorder, word
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import CURVE_BYTES, Buffer
from kyanite._spec.units import Curve

_SCALAR, _U, _RESULT = Bytes(Buffer.CURVE, 0, 3 * CURVE_BYTES).pieces(3)


class Ladder(NamedTuple):
    """A result, which lies in the unit until the next ladder."""

    result: Bytes
    nonzero: Check  # only if `checks` was asked for


class Ladders(Recorder):
    """Operations of the X25519 unit."""

    def x25519(self, scalar: Bytes, u: Bytes | None = None, checks: bool = False) -> Ladder:
        """X25519(scalar, u) of RFC 7748. Without `u`, it is the scalar's public key."""
        if self.profile.curve is not Curve.X25519:
            raise refuse(f"profile {self.profile.name} has no X25519 unit")
        self._add(self._load(scalar, copy=_SCALAR))
        if u is not None:
            self._add(self._load(u, copy=_U))
        ladder = word(isa.LADDER, base=u is None, checks=checks)
        op = Op([ladder], source_line(), loads=[_SCALAR, _U], stores=[_RESULT], rejects=checks)
        if u is None:
            op.stores.append(_U)
        self._memory.write(_RESULT, secret=True)
        return Ladder(_RESULT, Check(self._add(op), True))
