"""Runs a command on a model that has sim/probe bound into it, and samples each of its cycles."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_bool, c_uint8, c_uint32, c_uint64
from pathlib import Path
from typing import NamedTuple

from kyanite._build import models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._runtime.device import Device, Result
from kyanite._spec.profiles import Profile

_PROBE = "sim/probe/kyanite_probe.sv"
_RELAY = SOURCE_ROOT / "sim" / "probe" / "probe.c"


class Sample(NamedTuple):
    """One cycle. `push` and `retire` have a bit for each unit, and `permuting` for each sponge."""

    instruction: int
    address: int
    push: int
    retire: int
    permuting: int
    fetched: bool
    issue: bool
    reading: bool
    writing: bool
    irq: bool


_Listener = CFUNCTYPE(None, c_uint64, c_uint32, *[c_uint8] * 3, *[c_bool] * 5)


def source() -> dict[str, str]:
    """The probe, which binds itself into the RTL that it follows."""
    return {_PROBE: (SOURCE_ROOT / _PROBE).read_text(encoding="utf-8")}


def flags(profile: Profile) -> list[str]:
    """What Verilator needs to fit the probe to a profile."""
    macros = {"MASKED": profile.shares > 1, "FOLDED": profile.keccak_fold > 1}
    return [f"-D{name}" for name, wanted in macros.items() if wanted]


def build(profile: Profile, *, waveform: bool = False) -> Path:
    """The profile's model with the probe in it."""
    return models.build(
        f"{profile.name}-probed",
        models.profile_rtl(profile) | source(),
        [*models.DRIVER_SOURCES, _RELAY],
        waveform=waveform,
        verilator_flags=flags(profile),
        optimisation="-Og",
    )


def record(device: Device, command: Callable[[Device], Result[object]]) -> list[Sample]:
    """The cycles from the command's start to its interrupt. The device runs a model of `build`."""
    samples: list[Sample] = []
    listener = _Listener(lambda *fields: samples.append(Sample(*fields)))
    device.simulator.library.kyanite_probe_listen(listener)
    try:
        cycles = command(device).cycles
    finally:
        device.simulator.library.kyanite_probe_listen(None)
    end = max(i for i in range(1, len(samples)) if samples[i].irq and not samples[i - 1].irq)
    return samples[end - cycles : end]
