"""Measures the points of a sweep in a pool, and keeps each one's figures in the cache."""

from __future__ import annotations

import functools
import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import kyanite
from kyanite import _programs
from kyanite._build import cache, models
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.explore import simulate
from kyanite._lab.explore.axes import settings_of
from kyanite._lab.explore.sweep import Sweep
from kyanite._lab.jobs import Pool
from kyanite._lab.synth import liberty, memories, xilinx
from kyanite._lab.synth.runner import Design
from kyanite._spec.profiles import Profile
from kyanite.errors import KyaniteError

_FIGURES = "figures.json"


@dataclass(frozen=True)
class Figures:
    """What was measured on one build. A failure leaves what came before it."""

    runs: dict[str, simulate.Run] = field(default_factory=dict)
    hardware: dict[str, float] = field(default_factory=dict)
    error: str = ""


@dataclass(frozen=True)
class _Job:
    profile: Profile
    algorithms: tuple[str, ...]
    fpga: bool
    #: The Liberty library's name and driving cell, and its text compressed for the journey.
    cells: tuple[str, str, bytes] | None = field(repr=False)
    sources: str

    @property
    def folder(self) -> Path:
        library = self.cells and hashlib.sha256(self.cells[2]).hexdigest()
        # With the sources, the axes and the units fix the rest of the profile.
        build = settings_of(self.profile), self.profile.arithmetic.name
        content = asdict(self) | {"profile": build, "cells": library}
        return cache.entry("points", self.profile.name, content)


def measure(
    sweep: Sweep, pool: Pool, *, fpga: bool, library: liberty.Library | None
) -> Iterator[tuple[Profile, Figures, bool]]:
    """Each distinct build as it ends, with its figures and whether they came from the cache.

    The cache is this machine's, so a sweep resumes whichever workers it then has. A failure is not
    kept: the next run tries again.
    """
    cells = None
    if library:
        cells = library.name, library.driver, zlib.compress(library.text.encode())
    missing = []
    for profile in dict.fromkeys(point.profile for point in sweep.points):
        job = _Job(profile, sweep.algorithms, fpga, cells, _sources())
        if (figures := _recall(job)) is None:
            missing.append(job)
        else:
            yield profile, figures, True
    for done in pool.run(_measure, missing):
        figures = Figures(error=f"worker: {done.error}") if done.error else done.result()
        if not figures.error:
            _keep(done.job, figures)
        yield done.job.profile, figures, False


@functools.cache
def _sources() -> str:
    """A hash of all that a figure can depend on. It is quicker than making a point's RTL."""
    digest = hashlib.sha256()
    folders = {Path(kyanite.__file__).parent: {".py"}} | {
        SOURCE_ROOT / name: {".sv", ".f", ".c", ".cpp", ".h"} for name in ("rtl", "sim", "sw")
    }
    for folder, suffixes in folders.items():
        for path in sorted(path for path in folder.rglob("*") if path.suffix in suffixes):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _recall(job: _Job) -> Figures | None:
    try:
        return Figures(**json.loads((job.folder / _FIGURES).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _keep(job: _Job, figures: Figures) -> None:
    # A file that is cut short is not JSON, and so is measured again.
    folder = cache.ensure(job.folder, lambda _: None)
    (folder / _FIGURES).write_text(json.dumps(asdict(figures)), encoding="utf-8")


def _measure(job: _Job) -> Figures:
    if job.sources != _sources():
        raise KyaniteError("its Kyanite differs from this machine's; install the same version")
    figures = Figures()
    try:
        _fill(job, figures)
    except KyaniteError as error:
        return replace(figures, error=str(error))
    return figures


def _fill(job: _Job, figures: Figures) -> None:
    """The known answers come first, so that a wrong design costs no synthesis."""
    with _stage("build"):
        _programs.check_rom(job.profile)
        design = Design(job.profile.name, models.profile_rtl(job.profile))
        model = simulate.build(job.profile, design.rtl)
    with _stage("simulation"):
        for algorithm in job.algorithms:
            figures.runs[algorithm] = simulate.run(job.profile, model, algorithm)
    with _stage("memories"):
        figures.hardware.update(asdict(memories.count(design)))
    if job.fpga:
        with _stage("FPGA synthesis"):
            flat = xilinx.flat(design)
        figures.hardware.update(asdict(flat.area), fpga_ns=flat.logic_ns)
    if job.cells:
        name, driver, packed = job.cells
        library = liberty.Library(name, zlib.decompress(packed).decode(), driver)
        with _stage("standard cells"):
            mapped = liberty.map_cells(design, library)
        figures.hardware.update(cell_area=mapped.area, cell_ns=mapped.logic_ns)


@contextmanager
def _stage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the assembler refuses an odd build with exceptions of its own
        raise KyaniteError(f"{name}: {str(error) or type(error).__name__}") from error
