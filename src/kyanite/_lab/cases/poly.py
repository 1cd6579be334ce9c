"""Cases of ML-KEM's polynomial arithmetic."""

from __future__ import annotations

from functools import partial
from typing import Literal

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime import poly_calls
from kyanite._runtime.device import get_device
from kyanite._spec.algorithms import KEM_SETS, ParameterSet


def _transform(op: Literal["ntt", "intt"], case: Case, device: str) -> Answer:
    result = poly_calls.transform(get_device(device), op, case.array("a"))
    return Answer(result.cycles, polynomials={"r": result.value})


def _dot(parameters: ParameterSet, case: Case, device: str) -> Answer:
    result = poly_calls.dot(get_device(device), parameters, case.array("a"), case.array("b"))
    return Answer(result.cycles, polynomials={"r": result.value})


FAMILY = Family(
    profiles=[poly_calls.PROFILE],
    handlers={
        parameters.name: {
            "ntt": partial(_transform, "ntt"),
            "intt": partial(_transform, "intt"),
            "dot": partial(_dot, parameters),
        }
        for parameters in KEM_SETS
    },
)
