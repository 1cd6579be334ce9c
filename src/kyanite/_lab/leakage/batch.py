"""A batch is one run of the sliced model. A worker takes some at a time, and returns their sums."""

from __future__ import annotations

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage import dsa_experiments, experiments, lines
from kyanite._lab.leakage.core import model, start
from kyanite._lab.leakage.moments import Moments
from kyanite._lab.leakage.settings import Settings
from kyanite._lab.leakage.shares import Noise
from kyanite._lab.leakage.sliced import LANES, Recording
from kyanite._spec.rows import Family
from kyanite.errors import DeviceError, KyaniteError

Fixed = experiments.Fixed | dsa_experiments.Fixed


@dataclass(frozen=True)
class Batches:
    """Set 0 finds the peaks, and set 1 confirms them."""

    settings: Settings
    fingerprint: str
    fixed: Fixed
    set: int
    indices: tuple[int, ...]


def batch_count(settings: Settings) -> int:
    return -(-settings.traces // LANES)


def traces_in(settings: Settings, index: int) -> int:
    return min(LANES, settings.traces - index * LANES)


def run(batches: Batches) -> tuple[Recording, Moments]:
    """Simulate them, and check that their classes are what they are meant to be."""
    settings = batches.settings
    if model(settings).fingerprint != batches.fingerprint:
        raise KyaniteError("a worker has other RTL, or another version of Kyanite")
    recordings = []
    with model(settings).tally(settings.order) as tally:
        for index in batches.indices:
            noise = Noise(settings.alg, settings.seed, settings.classes, batches.set, index)
            with start(settings, noise, tally) as core:
                traces = traces_in(settings, index)
                _designs(settings).Experiment(core, settings, batches.fixed, noise, traces).run()
            watched = core.recording.watched[:, : len(lines.WATCHED)]
            recordings.append(replace(core.recording, watched=watched))
            require_aligned(recordings[0].watched, watched)
        return recordings[0], tally.moments()


def require_aligned(watched: NDArray[np.uint64], other: NDArray[np.uint64]) -> None:
    if not np.array_equal(watched, other):
        raise DeviceError("the traces are not aligned: two batches ran in different cycles")


def make_fixed(settings: Settings) -> Fixed:
    fixed: Fixed = _designs(settings).make_fixed(settings)
    return fixed


def _designs(settings: Settings) -> ModuleType:
    return dsa_experiments if settings.family is Family.DSA else experiments
