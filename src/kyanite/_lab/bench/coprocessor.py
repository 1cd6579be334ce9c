"""Measures each operation's cycles on the ideal bus, and holds them against the budgets."""

from __future__ import annotations

import hashlib
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from kyanite._build.paths import shared_root
from kyanite._formats import reader
from kyanite._lab.trace.commands import signer
from kyanite._runtime import poly_calls
from kyanite._runtime.device import Device, Result
from kyanite._runtime.kem import Kem
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS, SABER_SETS, X25519, X_WING, ParameterSet
from kyanite._spec.budgets import budget_of, fits
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family
from kyanite._spec.units import Ring
from kyanite.errors import DeviceError

KEYS = 20

_MESSAGES_FOR_EACH_KEY = 5
_VECTORS = Path("vectors/ml-dsa.cctv-benchmark.jsonl.gz")

_Sample = tuple[str, Result[object]]


@dataclass(frozen=True)
class Figure:
    """One operation of one parameter set. `cycles` is the mean, and `wipe_cycles` the most."""

    alg: str
    op: str
    samples: int
    cycles: float
    min_cycles: int
    max_cycles: int
    wipe_cycles: int
    budget: int | None
    ideal_cycles: float | None = None  # of the same commands, if these were not on ideal memory

    @property
    def within_budget(self) -> bool | None:
        """Whether both the command and its wipe fit, or None if there is no budget."""
        if self.budget is None:
            return None
        wipe = self.wipe_cycles if self.ideal_cycles is None else 0  # it is judged there
        return fits(self.cycles, wipe, self.budget)


@dataclass(frozen=True)
class Report:
    """A profile's figures. `signing_inputs` is "cctv-benchmark" or "seeded"."""

    profile: str
    signing_inputs: str
    cycles_per_second: int | None  # of the simulation, if it is one
    figures: list[Figure]
    memory_latency: int | None = None  # if one was asked for
    queued: bool = False


class _SigningCase(NamedTuple):
    sk: bytes
    msg: bytes
    ctx: bytes
    rnd: bytes
    sig: bytes


def parameter_sets(profile: Profile) -> list[ParameterSet]:
    """The sets that a profile has."""
    kem, dsa, saber = (ring in profile.rings for ring in (Ring.KEM, Ring.DSA, Ring.SABER))
    curves = {Family.X25519: X25519, Family.XWING: X_WING}
    on_curve = (entry for family, entry in curves.items() if family in profile.families)
    return [*KEM_SETS * kem, *DSA_SETS * dsa, *SABER_SETS * saber, *on_curve]


def bench(
    device: Device,
    sets: Sequence[ParameterSet],
    progress: Callable[[str], None] = lambda _: None,
) -> Report:
    """Run every operation of `sets`. `progress` is told of each command."""
    arithmetic_only = device.profile == poly_calls.PROFILE
    cases = {} if arithmetic_only else _read_signing_cases()
    results: dict[tuple[str, str], list[Result[object]]] = defaultdict(list)
    speed = stopwatch(device)
    for entry in sets:
        if arithmetic_only:
            samples = _arithmetic(device, entry)
        elif entry in DSA_SETS and signer(device) is not device:
            samples = _verifications(device, entry)
        elif entry in DSA_SETS:
            samples = _dsa(device, entry, cases[entry.name] if cases else [])
        elif entry is X25519:
            samples = _x25519(device)
        else:
            samples = _kem(device, entry)
        for op, result in samples:
            results[entry.name, op].append(result)
            progress(f"{entry.name} {op} {len(results[entry.name, op])}")
    figures = [summarise(device.profile, *key, group) for key, group in results.items()]
    return Report(device.profile, "cctv-benchmark" if cases else "seeded", speed(), figures)


def stopwatch(device: Device) -> Callable[[], int | None]:
    """Gives what tells a simulator's speed from now on. A real core has a clock of its own."""
    if device.platform.shared:
        return lambda: None
    simulator = device.simulator
    first_cycle, began = simulator.total_cycles, time.process_time()
    return lambda: round((simulator.total_cycles - first_cycle) / (time.process_time() - began))


def summarise(profile: str, alg: str, op: str, results: list[Result[object]]) -> Figure:
    """The figure for the runs of one operation."""
    cycles = [result.cycles for result in results]
    wipe = max(result.wipe_cycles for result in results)
    budget = budget_of(profile).cycles.get((alg, op))
    return Figure(alg, op, len(cycles), fmean(cycles), min(cycles), max(cycles), wipe, budget)


def seeded(length: int, *label: object) -> bytes:
    """Bytes that are the same in every run."""
    return hashlib.shake_128(" ".join(map(str, label)).encode()).digest(length)


def _arithmetic(device: Device, entry: ParameterSet) -> Iterator[_Sample]:
    rng = random.Random(entry.name)
    for _ in range(KEYS):
        a, b = (
            [rng.choices(range(poly_calls.Q), k=poly_calls.COEFFICIENTS) for _ in range(entry.k)]
            for _ in range(2)
        )
        ntt = poly_calls.transform(device, "ntt", a[0])
        intt = poly_calls.transform(device, "intt", ntt.value)
        if intt.value != a[0]:
            raise DeviceError(f"{entry.name}: the inverse NTT does not undo the NTT")
        yield from (("ntt", ntt), ("intt", intt), ("dot", poly_calls.dot(device, entry, a, b)))


def _kem(device: Device, entry: ParameterSet) -> Iterator[_Sample]:
    kem = Kem(entry)
    for key in range(KEYS):
        keygen = kem.keygen(device, seeded(kem.seed_bytes, entry.name, "seed", key))
        ek, dk = keygen.value
        encaps = kem.encaps(device, ek, seeded(kem.m_bytes, entry.name, "m", key))
        c, k = encaps.value
        decaps = kem.decaps(device, dk, c)
        if decaps.value != k:
            raise DeviceError(f"{entry.name}: the two sides of an exchange disagree")
        yield from (("keygen", keygen), ("encaps", encaps), ("decaps", decaps))


def _x25519(device: Device) -> Iterator[_Sample]:
    for pair in range(KEYS // 2):
        seeds = [seeded(32, X25519.name, "seed", pair, side) for side in range(2)]
        keygens = [device.run("x25519_keygen", seed=seed) for seed in seeds]
        exchanges = [
            device.run("x25519_shared", sk=own, pk=peer.value["pk"])
            for own, peer in zip(seeds, reversed(keygens), strict=True)
        ]
        if exchanges[0].value != exchanges[1].value:
            raise DeviceError(f"{X25519.name}: the two sides of an exchange disagree")
        yield from (("keygen", result) for result in keygens)
        yield from (("shared", result) for result in exchanges)


def _dsa(device: Device, entry: ParameterSet, cases: list[_SigningCase]) -> Iterator[_Sample]:
    verifications = []
    for key in range(KEYS):
        keygen = device.dsa_keygen(entry.level, seeded(32, entry.name, "seed", key))
        yield "keygen", keygen
        pk, sk = keygen.value
        for index in range(1 if cases else _MESSAGES_FOR_EACH_KEY):
            message = seeded(32, entry.name, "message", key, index)
            sign = device.dsa_sign(entry.level, sk, message, rnd=bytes(32))
            if not cases:
                yield "sign", sign
        verifications.append(device.dsa_verify(entry.level, pk, sign.value, message))
    for case in cases:
        sign = device.dsa_sign(entry.level, case.sk, case.msg, rnd=case.rnd, context=case.ctx)
        if sign.value != case.sig:
            raise DeviceError(f"{entry.name}: a signature differs from its vector")
        yield "sign", sign
    yield from (("verify", result) for result in verifications)


def _verifications(device: Device, entry: ParameterSet) -> Iterator[_Sample]:
    """For a core that only verifies."""
    maker = signer(device)
    for key in range(KEYS):
        pk, sk = maker.dsa_keygen(entry.level, seeded(32, entry.name, "seed", key)).value
        message = seeded(32, entry.name, "message", key, 0)
        signature = maker.dsa_sign(entry.level, sk, message, rnd=bytes(32)).value
        yield "verify", device.dsa_verify(entry.level, pk, signature, message)


def _read_signing_cases() -> dict[str, list[_SigningCase]]:
    cases: dict[str, list[_SigningCase]] = defaultdict(list)
    path = shared_root() / _VECTORS
    if path.is_file():
        with path.open("rb") as file, reader.open_text(file) as text:
            for _, line in reader.numbered_lines(text):
                case = reader.parse_line(line)
                cases[case.text("alg")].append(_SigningCase(*map(case.hex, _SigningCase._fields)))
    return cases
