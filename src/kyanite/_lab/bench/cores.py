"""Measures a profile of any core."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kyanite._build.k163_hardware import PROFILES as K163_PROFILES
from kyanite._build.rlwe_hardware import PROFILE as RLWE_PROFILE
from kyanite._lab.bench import coprocessor, memory
from kyanite._lab.bench.k163 import bench as bench_k163
from kyanite._lab.bench.rlwe import bench as bench_rlwe
from kyanite._runtime import k163, rlwe
from kyanite._runtime.device import get_device, profile_of
from kyanite._spec.budgets import SLOW_LATENCY
from kyanite._spec.k163_curve import NAME as K163
from kyanite._spec.profiles import PROFILES
from kyanite.errors import UnsupportedAlgorithm


def algorithms(profile: str) -> list[str]:
    """The names of the parameter sets that the profile has."""
    if profile in K163_PROFILES:
        return [K163]
    if profile == RLWE_PROFILE:
        return [rlwe.NAME]
    return [entry.name for entry in coprocessor.parameter_sets(PROFILES[profile])]


def bench(
    device: str,
    chosen: Sequence[str],
    progress: Callable[[str], None] = lambda _: None,
    *,
    latency: int | None = None,
    queued: bool = False,
) -> coprocessor.Report:
    """Run every operation of the `chosen` among the device's algorithms.

    A simulator's memory may have another `latency`. If they are `queued` it is slow by default.
    """
    profile = profile_of(device)
    if profile not in PROFILES and (latency or queued):
        raise UnsupportedAlgorithm(f"profile {profile} has no DMA, and no command queue")
    if profile in K163_PROFILES:
        return bench_k163(k163.get_device(profile), progress)
    if profile == RLWE_PROFILE:
        return bench_rlwe(rlwe.get_device())
    sets = {entry.name: entry for entry in coprocessor.parameter_sets(PROFILES[profile])}
    core, entries = get_device(device), [sets[name] for name in chosen]
    if queued:
        return memory.bench_queued(core, entries, latency or SLOW_LATENCY, progress)
    if latency:
        return memory.bench_slow(core, entries, latency, progress)
    return coprocessor.bench(core, entries, progress)
