"""K-163 cases."""

from __future__ import annotations

from kyanite._build.k163_hardware import PROFILES
from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.k163 import Device, Point, get_device
from kyanite._runtime.user_input import require_length
from kyanite._spec.k163_curve import BYTES, NAME

_METHODS = {"ladder": Device.multiply, "tnaf": Device.multiply_public}


def _point(case: Case) -> Point:
    return Point(*(require_length(name, case.hex(name), BYTES) for name in ("px", "py")))


def _scalar_mul(case: Case, device: str) -> Answer:
    multiply = _METHODS[case.choice("method", _METHODS, default="ladder")]
    scalar, point = case.hex("scalar"), _point(case)
    result = multiply(get_device(device), scalar, point)
    return Answer(result.cycles, {"qx": result.value.x, "qy": result.value.y})


def _validate_point(case: Case, device: str) -> Answer:
    point = _point(case)
    return Answer(get_device(device).validate(point).cycles)


FAMILY = Family(
    profiles=list(PROFILES),
    handlers={NAME: {"scalar_mul": _scalar_mul, "validate_point": _validate_point}},
)
