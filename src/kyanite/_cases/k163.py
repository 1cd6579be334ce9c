"""K-163 cases."""

from __future__ import annotations

from kyanite._cases.case import Answer, Case, Family
from kyanite._inputs import require_length
from kyanite.k163._curve import BYTES, NAME
from kyanite.k163._device import Device, Point, get_device
from kyanite.k163._hardware import PROFILES

_METHODS = {"ladder": Device.multiply, "tnaf": Device.multiply_public}


def _point(case: Case) -> Point:
    return Point(*(require_length(name, case.hex(name), BYTES) for name in ("px", "py")))


def _scalar_mul(case: Case, profile: str) -> Answer:
    multiply = _METHODS[case.choice("method", _METHODS, default="ladder")]
    scalar, point = case.hex("scalar"), _point(case)
    result = multiply(get_device(profile), scalar, point)
    return Answer(result.cycles, {"qx": result.value.x, "qy": result.value.y})


def _validate_point(case: Case, profile: str) -> Answer:
    point = _point(case)
    return Answer(get_device(profile).validate(point).cycles)


FAMILY = Family(
    profiles=list(PROFILES),
    handlers={NAME: {"scalar_mul": _scalar_mul, "validate_point": _validate_point}},
)
