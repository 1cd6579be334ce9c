"""The X25519 unit's instruction and its buffer. The facts are those of rtl/units/x25519."""

from __future__ import annotations

from kyanite._spec.instructions import CURVE_BYTES, Unit
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Curve
from kyanite._waits import places
from kyanite._waits.job import Job
from kyanite._waits.places import Places
from kyanite._waits.words import Malformed, Word

_SCALAR, _U, _RESULT = places.CURVE


def _require_unit(profile: Profile) -> None:
    if profile.curve is not Curve.X25519:
        raise Malformed(f"uses the X25519 unit, which {profile.name} does not have")


def reached(profile: Profile, start: int, length: int, writing: bool) -> Places:
    """The parts that a transfer covers. The unit takes any other address for one of these."""
    _require_unit(profile)
    parts = range(start // CURVE_BYTES, -(-(start + length) // CURVE_BYTES))
    if not set(parts) <= ({0, 1} if writing else {2}):
        what = "writes more than the operands" if writing else "reads more than the result"
        raise Malformed(f"{what} of the X25519 unit")
    return sum(places.CURVE[part] for part in parts)


def ladder(profile: Profile, word: Word, _: bool) -> Job:
    _require_unit(profile)
    writes = _RESULT | _U * word.operands["base"]
    return Job(Unit.CURVE, _SCALAR | _U, writes, places.REJECT_FLAG * word.operands["checks"])
