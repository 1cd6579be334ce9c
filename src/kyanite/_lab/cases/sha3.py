"""SHA-3 and SHAKE cases."""

from __future__ import annotations

from functools import partial

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.device import get_device
from kyanite._spec import rows
from kyanite._spec.algorithms import HASH_FUNCTIONS, HashFunction
from kyanite._spec.profiles import PROFILES
from kyanite.errors import InputError

# A short line must not be able to ask for hours of simulation.
_MAX_OUTPUT_BYTES = 1 << 20


def _hash(function: HashFunction, case: Case, device: str) -> Answer:
    message = case.hex("msg")
    length = case.integer("out_len", default=function.digest_bytes)
    if function.digest_bytes not in (None, length):
        raise InputError(f"out_len: {function.name} gives {function.digest_bytes} bytes", "length")
    if not 0 <= length <= _MAX_OUTPUT_BYTES:
        raise InputError(f"out_len: not between 0 and {_MAX_OUTPUT_BYTES}", "length")
    result = get_device(device).hash(function.index, message, length)
    return Answer(result.cycles, {"out": result.value})


FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if rows.Family.HASH in profile.families],
    handlers={function.name: {"hash": partial(_hash, function)} for function in HASH_FUNCTIONS},
)
