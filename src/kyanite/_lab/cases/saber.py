"""Saber cases."""

from __future__ import annotations

from functools import partial

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime import saber_calls
from kyanite._runtime.device import get_device
from kyanite._runtime.user_input import require_length
from kyanite._spec import rows
from kyanite._spec.algorithms import SABER_SETS
from kyanite._spec.profiles import PROFILES


def _keygen(level: int, case: Case, device: str) -> Answer:
    seed = b"".join(require_length(name, case.hex(name), 32) for name in ("seed_a", "seed_s", "z"))
    result = saber_calls.keygen(get_device(device), level, seed)
    return Answer(result.cycles, dict(zip(("ek", "dk"), result.value, strict=True)))


def _encaps(level: int, case: Case, device: str) -> Answer:
    ek, m = case.hex("ek"), case.hex("m")
    result = saber_calls.encaps(get_device(device), level, ek, m)
    return Answer(result.cycles, dict(zip(("c", "k"), result.value, strict=True)))


def _decaps(level: int, case: Case, device: str) -> Answer:
    dk, c = case.hex("dk"), case.hex("c")
    result = saber_calls.decaps(get_device(device), level, dk, c)
    return Answer(result.cycles, {"k": result.value})


def _multiply(level: int, case: Case, device: str) -> Answer:
    a, b = case.array("a"), case.array("b")
    result = saber_calls.multiply(get_device(device), level, a, b)
    return Answer(result.cycles, polynomials={"r": result.value})


_OPERATIONS = {"keygen": _keygen, "encaps": _encaps, "decaps": _decaps, "poly_mul": _multiply}

FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if rows.Family.SABER in profile.families],
    handlers={
        entry.name: {op: partial(run, entry.level) for op, run in _OPERATIONS.items()}
        for entry in SABER_SETS
    },
)
