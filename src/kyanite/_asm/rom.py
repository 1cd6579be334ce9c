"""Assembles every command of a profile into one microcode ROM.

Programs are unrolled, so that each can be scheduled as a whole. Where one repeats a run of words
that the ROM already holds, the run becomes a CALL.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kyanite._asm.builder import Program
from kyanite._asm.emit import Line, control, emit
from kyanite._asm.errors import OutOfTiles
from kyanite._asm.fusion import fuse
from kyanite._asm.guarded import GuardedProgram
from kyanite._asm.ir import Listing
from kyanite._asm.recompute import Recomputation
from kyanite._asm.refreshing import RefreshingProgram
from kyanite._asm.saber import SaberProgram
from kyanite._asm.schedule import Schedule
from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Guard, Packer

Command = tuple[int, int]  # COMMAND.op and COMMAND.set
Source = Callable[[Any], None]  # takes the profile's kind of Program

# The formats that a core has decide what its programs can say.
_DIALECTS: dict[tuple[Packer, Guard], type[Program]] = {
    (Packer.MODULAR, Guard.NONE): Program,
    (Packer.WORDS, Guard.NONE): Program,
    (Packer.MASKED, Guard.NONE): RefreshingProgram,
    (Packer.MASKED, Guard.TWICE): GuardedProgram,
    (Packer.SABER, Guard.NONE): SaberProgram,
}

_SHORTEST_CALL = 2
_LONGEST_CALL = 255
_OPENING = 8  # while the queues first fill, a call's few cycles would add to the latency


@dataclass
class Rom:
    """The instructions, and where each command starts. Address 0 refuses all other commands."""

    lines: list[Line] = field(
        default_factory=lambda: [control(isa.Action.FAIL, isa.Error.UNSUPPORTED)]
    )
    entries: dict[Command, int] = field(default_factory=dict)


def record(profile: Profile, source: Source, dialect: type[Program] | None = None) -> Listing:
    """One program's operations, by default in the dialect of the profile's units."""
    program = (dialect or _DIALECTS[profile.packer, profile.guard])(profile)
    source(program)
    return program.listing


def assemble(profile: Profile, source: Source, dialect: type[Program] | None = None) -> list[Line]:
    """One program's instructions, for address 0."""
    return emit(_schedule(profile, source, dialect))


def _schedule(profile: Profile, source: Source, dialect: type[Program] | None) -> Schedule:
    """With as few lines recomputed as let the program fit. Shares are never copied for that."""
    lines = 0
    while True:
        listing = record(profile, source, dialect)
        recomputation = Recomputation(profile, listing)
        candidates = recomputation.by_line() if profile.shares == 1 else []
        if lines:
            recomputation.apply([poly for line in candidates[:lines] for poly in line])
        fuse(profile, listing)
        try:
            return Schedule(profile, listing)
        except OutOfTiles:
            if lines == len(candidates):
                raise
            lines += 1


class _Linker:
    """Appends programs to a ROM. They may call each other's words, but none that came before."""

    def __init__(self, rom: Rom) -> None:
        self._rom = rom
        self._words: dict[int, int] = {}  # what a call may run, by address
        self._addresses: dict[int, list[int]] = defaultdict(list)

    def _longest_run(self, words: list[int]) -> tuple[int, int]:
        """The length and the address of the longest run that `words` starts with."""

        def length(address: int) -> int:
            differing = (i for i, word in enumerate(words) if self._words.get(address + i) != word)
            return next(differing, len(words))

        return max(((length(at), at) for at in self._addresses[words[0]]), default=(0, 0))

    def add(self, command: Command, program: list[Line]) -> None:
        lines = self._rom.lines
        self._rom.entries[command] = len(lines)
        words = [line.encode() for line in program]
        branches = [line for line in program if line.instruction is isa.BRANCH]
        targets = {line.operands["target"] for line in branches}
        moved = {}
        at = 0
        while at < len(program):
            moved[at] = len(lines)
            end = min([at + _LONGEST_CALL, *(target for target in targets if target > at)])
            length, address = self._longest_run(words[at:end]) if at >= _OPENING else (0, 0)
            if length >= _SHORTEST_CALL:
                operands = {"target": address, "words": length}
                lines.append(Line(isa.CALL, operands, source=program[at].source))
                at += length
                continue
            if program[at].instruction is not isa.BRANCH:
                self._words[len(lines)] = words[at]
                self._addresses[words[at]].append(len(lines))
            lines.append(program[at])
            at += 1
        for line in branches:
            line.operands["target"] = moved[line.operands["target"]]


def fold(program: list[Line]) -> list[Line]:
    """A shorter and slightly slower program, which calls the runs of words that it repeats."""
    alone = Rom(lines=[])
    _Linker(alone).add((0, 0), program)
    return alone.lines


def link(
    profile: Profile,
    families: Iterable[Mapping[Command, Source]],
    dialect: type[Program] | None = None,
) -> Rom:
    """Assembles the programs and lays them one after another.

    No call crosses from one family to another, so leaving a family out changes no other's timing.
    """
    rom = Rom()
    for sources in families:
        linker = _Linker(rom)
        for command, source in sources.items():
            linker.add(command, assemble(profile, source, dialect))
    return rom
