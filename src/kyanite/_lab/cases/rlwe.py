"""R-LWE cases."""

from __future__ import annotations

from kyanite._build.rlwe_hardware import PROFILE
from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.rlwe import NAME, OPERATION, get_device


def _multiply(case: Case, _device: str) -> Answer:
    a, b = case.array("a"), case.array("b")
    result = get_device().multiply(a, b)
    return Answer(result.cycles, polynomials={"r": result.value})


FAMILY = Family(profiles=[PROFILE], handlers={NAME: {OPERATION: _multiply}})
