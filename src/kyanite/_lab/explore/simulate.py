"""Runs the workloads on one build, and counts its cycles and toggles."""

from __future__ import annotations

import ctypes
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from kyanite._build import models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.explore import workload
from kyanite._runtime import binding
from kyanite._runtime.device import Device
from kyanite._runtime.simulator import Simulator
from kyanite._spec.profiles import PROFILES, Profile

_COUNTER = SOURCE_ROOT / "sim" / "probe" / "toggles.c"
# Several times the longest workload's, so that a build that locks up fails within minutes.
_TIMEOUT_CYCLES = 1_000_000
# For the masks of a masked build, so that its toggles too are the same in every run.
_ENTROPY_BYTES = 4096


class Run(TypedDict):
    """One algorithm's cycles by operation, and the toggles of them all."""

    cycles: dict[str, int]
    toggles: int


def build(profile: Profile, rtl: Mapping[str, str]) -> Path:
    """A named profile shares its compiled RTL with other commands. Any other runs only briefly."""
    drivers = [*models.DRIVER_SOURCES, _COUNTER]
    if profile.name in PROFILES:
        return models.build(profile.name, rtl, drivers)
    # The top refuses an illegal combination of parameters with what Verilator takes for a warning.
    strict = ["-Werror-USERERROR"]
    return models.build(profile.name, rtl, drivers, verilator_flags=strict, optimisation="-Og")


class ToggleCounter:
    """Counts on a model of `build`. It must last until the simulator closes or is reset."""

    def __init__(self, simulator: Simulator) -> None:
        self._library = simulator.library
        self._library.kyanite_toggles_count.restype = ctypes.c_uint64
        self._scratch = ctypes.create_string_buffer(simulator.state_place()[1])
        transport = ctypes.c_void_p(binding.address(simulator.transport))
        self._library.kyanite_toggles_attach(transport, self._scratch)

    @property
    def count(self) -> int:
        return int(self._library.kyanite_toggles_count())


def run(profile: Profile, model: Path, algorithm: str) -> Run:
    """Each algorithm starts from power-up, so that its figures do not depend on the others."""
    device = Device(profile.name, model=model)
    device.set_timeout(_TIMEOUT_CYCLES * profile.keccak_fold)
    with device.simulator.bus(entropy=hashlib.shake_128().digest(_ENTROPY_BYTES)):
        # The first run overwrites the arbitrary values that the model's variables start with.
        workload.run(device, algorithm)
        toggles = ToggleCounter(device.simulator)
        cycles = workload.run(device, algorithm)
    return {"cycles": cycles, "toggles": toggles.count}
