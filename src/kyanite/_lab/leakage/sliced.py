"""Builds the bit-sliced model of some RTL, and runs commands of the C driver in all its lanes."""

from __future__ import annotations

import ctypes
import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_size_t, c_uint, c_uint8, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyanite._build import models, toolchain
from kyanite._build.cache import ensure, entry
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.leakage import schedule
from kyanite._lab.leakage.moments import Moments
from kyanite._lab.leakage.netlist import Netlist
from kyanite._lab.synth.runner import READ_DESIGN
from kyanite.errors import DeviceError, ToolchainError

LANES = 512

#: Bytes, with a row for each lane.
Rows = NDArray[np.uint8]

_LAB = Path(__file__).parent
_ENGINE = SOURCE_ROOT / "sim" / "sliced"
_DRIVER = SOURCE_ROOT / "sw" / "driver"
_COMPILERS = ("logic.py", "cells.py", "netlist.py", "schedule.py", "sliced.py")
# No pass that merges or retimes registers.
_PASSES = ("proc", "memory_collect", "write_json design.json")
_FLAGS = ("-O2", "-march=native", "-fPIC", "-shared", "-static-libstdc++", "-static-libgcc")
_RECURSION_LIMIT = 20_000


class _Record(ctypes.Structure):
    _fields_ = (
        ("fault", c_char_p),
        ("command_cycles", c_uint64),
        ("log_bytes", c_size_t),
        ("log", POINTER(c_uint8)),
    )


_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "create": (c_void_p, c_void_p, c_uint32, c_uint32),
    "destroy": (None, c_void_p),
    "pin": (None, c_void_p, c_uint32),
    "end_after": (None, c_void_p, c_uint32, c_uint32),
    "create_power": (c_void_p, c_uint32, c_uint),
    "destroy_power": (None, c_void_p),
    "point_count": (c_size_t, c_void_p),
    "copy_sums": (None, c_void_p, c_void_p, c_void_p),
    "run": (
        None,
        c_void_p,
        c_char_p,
        c_uint32,
        c_void_p,
        c_size_t,
        c_void_p,
        c_uint,
        POINTER(_Record),
    ),
}


@dataclass(frozen=True)
class Recording:
    """One command, and the wipe after it."""

    cycles: int  # up to the interrupt, or to an earlier end
    watched: NDArray[np.uint64]  # in lane 0, by cycle and wire


@dataclass(frozen=True)
class Signals:
    """The groups whose toggles are counted, and how many wires and cells of a word they have."""

    groups: tuple[str, ...]
    bits: int

    def of_register(self, ending: str) -> list[int]:
        """The groups of the register whose name ends so."""
        names = enumerate(self.groups)
        return [at for at, name in names if re.search(rf"\.{re.escape(ending)}(\[.*\])?$", name)]


class Model:
    """A `kyanite_top`, built at its first use. `rtl` maps paths to texts, in compile order."""

    def __init__(self, name: str, rtl: Mapping[str, str], watched: Sequence[str]) -> None:
        compilers = [_LAB / file for file in _COMPILERS]
        content = [toolchain.YOSYS.version, _PASSES, list(rtl.items()), watched, _texts(compilers)]
        self._entry = entry("models", f"{name}-sliced", content)
        self._design = name, rtl, watched
        #: Changes with the RTL, Yosys and the lab. Sums of different fingerprints do not add up.
        self.fingerprint = _digest([self._entry.name, _lab_fingerprint()])

    @cached_property
    def _facts(self) -> dict[str, Any]:
        folder = ensure(self._entry, lambda work: _compile(*self._design, work))
        facts: dict[str, Any] = json.loads((folder / "groups.json").read_text(encoding="utf-8"))
        return facts | {"program": np.fromfile(folder / "program.bin", np.uint32)}

    @cached_property
    def signals(self) -> Signals:
        return Signals(tuple(self._facts["groups"]), self._facts["bits"])

    @contextmanager
    def start(self, even: int = 0, odd: int = 0) -> Iterator[Lanes]:
        """Copies of the core after a reset. The arguments are their EVALUATION registers."""
        host = _engine().kyanite_sliced_create(self._facts["program"].ctypes.data, even, odd)
        try:
            yield Lanes(host, self.signals, self._facts["watched_widths"])
        finally:
            _engine().kyanite_sliced_destroy(host)

    @contextmanager
    def tally(self, order: int) -> Iterator[Tally]:
        """Empty sums, for a test of that order."""
        power = _engine().kyanite_sliced_create_power(len(self.signals.groups), 2 * order)
        try:
            yield Tally(power, order)
        finally:
            _engine().kyanite_sliced_destroy_power(power)


@dataclass(frozen=True)
class Tally:
    """The sums of the toggles of any number of commands, each counted from its first cycle."""

    power: int
    order: int

    def moments(self) -> Moments:
        """sim/sliced/power.h explains the points and the sums."""
        count = _engine().kyanite_sliced_point_count(self.power)
        points, sums = np.empty(count, np.uint32), np.empty((count, 2, 2 * self.order), np.uint64)
        _engine().kyanite_sliced_copy_sums(self.power, points.ctypes.data, sums.ctypes.data)
        return Moments(points, sums)


@dataclass(frozen=True)
class Lanes:
    """`LANES` cores under one driver."""

    _host: int
    _signals: Signals
    _watched_widths: list[int]

    def pin(self, register: str) -> None:
        """From now on, every lane goes on with what lane 0 has in that register."""
        for group in self._signals.of_register(register):
            _engine().kyanite_sliced_pin(self._host, group)

    def end_after(self, wires: Sequence[int]) -> None:
        """Stop for good once those watched wires, by their numbers, have changed in that order."""
        for wire in wires:
            first, width = sum(self._watched_widths[:wire]), self._watched_widths[wire]
            _engine().kyanite_sliced_end_after(self._host, first, width)

    def run(
        self,
        command: str,
        level: int,
        buffers: Sequence[Rows],
        entropy: Rows,
        tally: Tally | None = None,
        traces: int = LANES // 2,
    ) -> Recording:
        """One of the calls in sim/sliced/commands.h.

        The toggles of the first `traces` lanes of each half are added to `tally`.
        """
        lent = [*buffers, entropy]
        assert all(rows.flags.c_contiguous and len(rows) == LANES for rows in lent)
        spans = np.array([(rows.ctypes.data, rows.shape[1]) for rows in lent], np.uintp)
        record = _Record()
        call = command.encode(), level, spans.ctypes.data, len(spans)
        _engine().kyanite_sliced_run(self._host, *call, tally and tally.power, traces, record)
        if record.fault:
            raise DeviceError(f"{command}: {record.fault.decode()}")
        widths = self._watched_widths
        log = np.ctypeslib.as_array(record.log, (record.log_bytes,)).reshape(-1, sum(widths))
        places = np.concatenate([np.arange(width, dtype=np.uint64) for width in widths])
        watched = np.add.reduceat(log << places, np.cumsum([0, *widths[:-1]]), axis=1)
        return Recording(record.command_cycles, watched)


def _lab_fingerprint() -> str:
    """Names the code that runs a campaign: this package, the simulator and the driver."""
    lab = [path for path in sorted(_LAB.glob("*.py")) if path.name != "evidence.py"]
    return _digest(_texts([*lab, *_engine_sources()]))


def _engine_sources() -> list[Path]:
    return [*sorted(_ENGINE.iterdir()), *sorted(_DRIVER.glob("*.[ch]"))]


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def _texts(paths: Sequence[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in paths]


def _compile(name: str, rtl: Mapping[str, str], watched: Sequence[str], folder: Path) -> None:
    print(f"kyanite: building the sliced {name} model; later runs reuse it", file=sys.stderr)
    models.write_sources(rtl, folder)
    script = "; ".join((READ_DESIGN, *_PASSES))
    toolchain.run(toolchain.find(toolchain.YOSYS), "-q", "-p", script, cwd=folder)
    design = folder / "design.json"
    module = json.loads(design.read_text(encoding="utf-8"))["modules"][models.TOP]
    design.unlink()
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        netlist = Netlist(module, watched)
    except RecursionError:
        raise ToolchainError(f"the logic of {name} has a loop") from None
    finally:
        sys.setrecursionlimit(limit)
    np.array(schedule.program(netlist), np.uint32).tofile(folder / "program.bin")
    written = sum(memory.width * len(memory.writes) for memory in netlist.memories.values())
    facts = {
        "groups": schedule.group_names(netlist),
        "bits": written + sum(len(each.state) for each in netlist.clocked),
        "watched_widths": [len(nodes) for nodes in netlist.watched.values()],
    }
    (folder / "groups.json").write_text(json.dumps(facts), encoding="utf-8")


@cache
def _engine() -> ctypes.CDLL:
    """The simulator with the driver linked in. It is the same for all RTL."""
    compiler = toolchain.compiler(toolchain.find(toolchain.VERILATOR))
    # Machines with different processors may share a cache.
    machine = toolchain.run(compiler, "-march=native", "-dM", "-E", "-x", "c", "-")
    sources = _engine_sources()

    def fill(folder: Path) -> None:
        files = _ENGINE / "host.cpp", *toolchain.as_c(*models.DRIVER_SOURCES)
        private = "-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic"
        toolchain.run(compiler, *_FLAGS, *private, f"-I{_DRIVER}", *files, "-o", folder / "lab.so")

    folder = entry("models", "sliced", [sorted(machine.splitlines()), _FLAGS, _texts(sources)])
    try:
        library = ctypes.CDLL(str(ensure(folder, fill) / "lab.so"))
    except OSError as error:
        raise ToolchainError(f"cannot load {error}; delete its folder to rebuild it") from error
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, f"kyanite_sliced_{name}")
        function.restype, function.argtypes = result, arguments
    return library
