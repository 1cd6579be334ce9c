"""KMAC cases."""

from __future__ import annotations

from functools import partial

from kyanite._formats.case import Answer, Case, Family
from kyanite._runtime.device import get_device
from kyanite._spec import rows
from kyanite._spec.algorithms import KMAC_FUNCTIONS, KmacFunction
from kyanite._spec.profiles import PROFILES


def _mac(function: KmacFunction, case: Case, device: str) -> Answer:
    key, message, length = case.hex("key"), case.hex("msg"), case.integer("out_len")
    custom = case.hex("custom", default="")
    result = get_device(device).kmac(function.index, key, custom, message, length)
    return Answer(result.cycles, {"out": result.value})


FAMILY = Family(
    profiles=[name for name, profile in PROFILES.items() if rows.Family.HSM in profile.families],
    handlers={function.name: {"mac": partial(_mac, function)} for function in KMAC_FUNCTIONS},
)
