"""Finds each program's fastest plan on the RTL: `python -m kyanite._lab.tuning PROFILE...`.

A candidate runs as a loaded program, so the search builds no model but the profile's own. What it
finds is kept in `_programs/generated/plans.py`, and costs nothing when a ROM is assembled.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import get_args, get_type_hints

from kyanite import _programs
from kyanite._asm import loadable
from kyanite._asm.builder import Message, Program
from kyanite._asm.errors import OutOfTiles
from kyanite._asm.image import Image
from kyanite._asm.ir import Bytes
from kyanite._asm.plan import Plan
from kyanite._lab.bench.coprocessor import seeded
from kyanite._programs import ml_dsa
from kyanite._programs.generated import plans
from kyanite._runtime import loader
from kyanite._runtime.device import Device
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import BY_NAME
from kyanite._spec.profiles import PROFILES, Profile

_KEYS = 5  # their median leaves out a seed whose sample is replayed
_KEM = ("kem_keygen", "kem_encaps", "kem_decaps", "kem_pairwise")
_DSA = ("dsa_keygen", "dsa_sign", "dsa_verify", "dsa_check_sk")
_HEADER = '''"""Written by `python -m kyanite._lab.tuning`. Do not edit."""

from kyanite._asm.plan import Plan

# By lanes, sponges, operation and set. A program that is not here has the default plan.
# fmt: off
PLANS: dict[tuple[int, int, str, int], Plan] = {
'''

_Values = dict[str, bytes]


def descend(cycles: Callable[[Plan], float]) -> Plan:
    """Changes one choice at a time, for as long as that gains."""
    best, before = Plan(), None
    while best != before:
        before = best
        for name, values in get_type_hints(Plan).items():
            others = (best._replace(**{name: value}) for value in get_args(values))
            best = min(best, *others, key=cycles)
    return best


def _values(device: Device, kem: bool, level: int) -> Iterator[_Values]:
    """Inputs for each of a scheme's operations, by the names of their arguments."""
    for key in range(_KEYS):
        seed, m = seeded(64 if kem else 32, "tuning", key), seeded(32, "tuning", "m", key)
        if kem:
            ek, dk = device.kem_keygen(level, seed).value
            c, _ = device.kem_encaps(level, ek, m).value
            yield {"seed": seed, "ek": ek, "dk": dk, "m": m, "c": c}
        else:
            pk, sk = device.dsa_keygen(level, seed).value
            sig = device.dsa_sign(level, sk, m, rnd=seed).value
            yield {"seed": seed, "pk": pk, "sk": sk, "sig": sig, "rnd": seed, "msg": bytes(2) + m}


def _hash_formatted(p: Program, tr: Bytes, mu: Bytes) -> None:
    """A loaded program has no context, so it is given M′ whole."""
    p.hash(ml_dsa.H, tr, Message(formatted=False), into=mu)


_ROUTINES: dict[str, _programs.Routine] = {
    "dsa_sign": partial(ml_dsa.sign, hash_message=_hash_formatted),
    "dsa_verify": partial(ml_dsa.verify, hash_message=_hash_formatted),
}


def tune(profile: Profile, device: Device, operation: str, level: int) -> Plan:
    """The best plan that `descend` finds for one program."""
    row = BY_NAME[operation]
    cases = list(_values(device, operation in _KEM, level))
    names = {Buffer(each.buffer).name.lower(): each.name for each in row.arguments}
    measured: dict[tuple[int, ...], float] = {}

    def run(image: Image, values: _Values) -> int:
        inputs = {buffer: values[names[buffer]] for buffer in image.inputs}
        message = values["msg"] if image.takes_message else None
        return loader.run(device, image, inputs, message).cycles

    @cache
    def cycles(plan: Plan) -> float:
        source = _programs.source(row, row.sets[level], _ROUTINES.get(operation), plan)
        try:
            image, _ = loadable.assemble(profile, source, operation)
        except OutOfTiles:
            return float("inf")
        if image.words not in measured:
            measured[image.words] = median(run(image, values) for values in cases)
        return measured[image.words]

    best = descend(cycles)
    print(f"{profile.name} {operation} {level}: {cycles(Plan())} cycles, then {cycles(best)}")
    return best


def table(found: dict[tuple[int, int, str, int], Plan]) -> str:
    """The text of the generated module."""
    text = _HEADER
    for key, plan in sorted(found.items()):
        changed = plan._asdict().items() - Plan()._asdict().items()
        if changed:
            choices = ", ".join(f"{name}={value!r}" for name, value in sorted(changed))
            text += f"    {key}: Plan({choices}),\n".replace("'", '"')
    return text + "}\n"


def main(names: list[str]) -> None:
    found = dict(plans.PLANS)
    for profile in (PROFILES[name] for name in names):
        device = Device(profile.name)
        for operation in (*_KEM * profile.kem, *_DSA * profile.dsa):
            for level in range(len(BY_NAME[operation].sets)):
                key = profile.lanes, profile.sponges, operation, level
                found[key] = tune(profile, device, operation, level)
    Path(plans.__file__).write_text(table(found), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
