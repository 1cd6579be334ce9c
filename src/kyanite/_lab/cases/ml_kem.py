"""ML-KEM cases."""

from __future__ import annotations

from functools import partial

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.device import get_device
from kyanite._runtime.modulus import naming_bad_coefficient
from kyanite._runtime.user_input import require_length
from kyanite._spec.algorithms import KEM_SETS
from kyanite._spec.profiles import PROFILES


def _keygen(level: int, case: Case, device: str) -> Answer:
    # The core sees only d || z, in which a short d and a long z would pass.
    seed = require_length("d", case.hex("d"), 32) + require_length("z", case.hex("z"), 32)
    result = get_device(device).kem_keygen(level, seed)
    ek, dk = result.value
    return Answer(result.cycles, {"ek": ek, "dk": dk})


def _encaps(level: int, case: Case, device: str) -> Answer:
    ek, m = case.hex("ek"), case.hex("m")
    with naming_bad_coefficient(ek):
        result = get_device(device).kem_encaps(level, ek, m)
    c, k = result.value
    return Answer(result.cycles, {"c": c, "k": k})


def _decaps(level: int, case: Case, device: str) -> Answer:
    dk, c = case.hex("dk"), case.hex("c")
    result = get_device(device).kem_decaps(level, dk, c)
    return Answer(result.cycles, {"k": result.value})


def _check_ek(level: int, case: Case, device: str) -> Answer:
    ek = case.hex("ek")
    with naming_bad_coefficient(ek):
        return Answer(get_device(device).kem_check_ek(level, ek).cycles)


def _check_dk(level: int, case: Case, device: str) -> Answer:
    dk = case.hex("dk")
    return Answer(get_device(device).kem_check_dk(level, dk).cycles)


_OPERATIONS = {
    "keygen": _keygen,
    "encaps": _encaps,
    "decaps": _decaps,
    "check_ek": _check_ek,
    "check_dk": _check_dk,
}

FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if profile.kem],
    handlers={
        parameters.name: {op: partial(run, parameters.level) for op, run in _OPERATIONS.items()}
        for parameters in KEM_SETS
    },
)
