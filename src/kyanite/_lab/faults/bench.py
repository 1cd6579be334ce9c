"""Writes the scripts of sim/faults, runs them, and reads the reports."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from kyanite._build import toolchain
from kyanite._lab.faults import design
from kyanite._lab.faults.commands import MEMORY_BASE, Buffer, Command, lay_out, memory_of
from kyanite._lab.faults.faults import Fault
from kyanite._lab.faults.model import Model, Site
from kyanite._lab.trace.probe import Sample
from kyanite._runtime import binding
from kyanite._runtime.request import Port, Slot, word
from kyanite._runtime.slots import State

# A run that still issues instructions after this many golden runs' time has hung. A fault in
# signing may rightly cost many attempts.
_LAPS, _LAPS_WITH_RETRIES = 4, 8


@dataclass(frozen=True)
class Release:
    """All that left the core in one run, and how that run went."""

    statuses: tuple[str, ...]  # the driver's, such as OK, for each command that ended
    writes: tuple[tuple[int, bytes], ...]  # addresses and bytes, in order
    slots: tuple[State, ...]  # as queried afterwards, up to the first query that failed
    pauses: tuple[int, ...]  # in the masks, in cycles; a new seed makes one
    hung: bool
    alerted: bool


class Report(NamedTuple):
    """Of one run. It has no `release` if it rejoined the golden run."""

    release: Release | None
    simulated: int  # cycles


@dataclass(frozen=True)
class Golden:
    """The run without a fault."""

    release: Release
    buffers: Sequence[Buffer]
    cycles: int  # of the command under test, from the driver's call to the end of the wipe
    start: int  # the one of those in which COMMAND is written
    samples: Sequence[Sample]  # of each, if they were asked for
    changes: Sequence[tuple[Site, int, int, int]]  # a word, its bit, and when that has a new value


def run(
    model: Model,
    commands: Sequence[Command],
    tested: int = 0,
    faults: Sequence[Fault] = (),
    *,
    trace: bool = False,
    watch: Sequence[Site] = (),
    shortcuts: bool = True,
) -> tuple[Golden, list[Report]]:
    """Run the commands, and again with each fault in the one at the index `tested`."""
    buffers = lay_out(commands, model.profile.shares)
    laps = _LAPS_WITH_RETRIES if commands[tested].row.repeats else _LAPS
    lines = [
        *_signals(model),
        *_commands(commands, buffers),
        ("test", tested, laps),
        *[("trace",)] * trace,
        *[("no-shortcuts",)] * (not shortcuts),
        *(("watch", site.name) for site in watch),
        *(("inject", f.site.name, f.word, f.bit, f.zeros, f.cycle) for f in faults),
    ]
    with TemporaryDirectory(prefix="kyanite-") as folder:
        script = Path(folder) / "script"
        script.write_text("".join(" ".join(map(str, line)) + "\n" for line in lines), "ascii")
        first, timeline, *rest = map(json.loads, toolchain.run(model.program, script).splitlines())
    golden = Golden(
        _release(first),
        buffers,
        timeline["cycles"],
        timeline["start"],
        [Sample(*fields) for fields in timeline["samples"]],
        [(watch[index], *change) for index, *change in timeline["changes"]],
    )
    return golden, [
        Report(_release(each) if "writes" in each else None, each["simulated"])
        for each in sorted(rest, key=lambda each: each["number"])
    ]


def _signals(model: Model) -> Iterator[tuple[object, ...]]:
    for name in (name for name, site in model.sites.items() if site.is_ram):
        ram = name.removesuffix(design.RAM_ARRAY)
        yield "ram", name, *(ram + port for port in design.RAM_PORTS)
    for generator in model.generators:
        yield "masks", *(f"{generator}.{port}" for port in design.GENERATOR_PORTS)


def _commands(commands: Sequence[Command], buffers: list[Buffer]) -> Iterator[tuple[object, ...]]:
    yield "memory", memory_of(buffers).hex()
    for index, command in enumerate(commands):
        yield "command", command.row.code, command.level
        for each in (each for each in buffers if each.command == index):
            slot, span = Slot(0), (0, 0)
            if isinstance(each.value, Slot):
                place, slot = "SLOT", each.value
            elif isinstance(each.value, Port):
                place = each.value.name
            else:
                place = "SHARES" if each.shares > 1 else "MEMORY"
                span = each.address - MEMORY_BASE, each.length
            where = binding.constant(f"PLACE_{place}"), slot.number, word("rights", slot.rights)
            yield "argument", int(each.argument.output), int(each.argument.buffer), *where, *span


def _release(report: dict[str, Any]) -> Release:
    return Release(
        tuple(binding.enum("kyanite_status")(status).name for status in report["statuses"]),
        tuple((address, bytes.fromhex(data)) for address, data in report["writes"]),
        tuple(State(*fields) for fields in report["slots"]),
        tuple(report["pauses"]),
        bool(report["hung"]),
        bool(report["alerted"]),
    )
