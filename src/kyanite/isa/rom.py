"""Assembles every command of a profile into one microcode ROM."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from kyanite._profiles import Profile
from kyanite.isa import table as isa
from kyanite.isa.builder import Program
from kyanite.isa.emit import Line, control, emit
from kyanite.isa.schedule import Schedule

Command = tuple[int, int]  # COMMAND.op and COMMAND.set
Source = Callable[[Program], None]


@dataclass(frozen=True)
class Rom:
    """The instructions, and where each command starts. Address 0 refuses all other commands."""

    lines: list[Line]
    entries: dict[Command, int]


def assemble(profile: Profile, source: Source) -> list[Line]:
    """One program's instructions, for address 0."""
    program = Program(profile)
    source(program)
    return emit(Schedule(profile, program.listing))


def link(profile: Profile, sources: Mapping[Command, Source]) -> Rom:
    """Assembles the programs and lays them one after another."""
    lines = [control(isa.Action.FAIL, isa.Error.UNSUPPORTED)]
    entries = {}
    for command, source in sources.items():
        base = entries[command] = len(lines)
        for line in assemble(profile, source):
            if line.instruction is isa.BRANCH:
                target = base + line.operands["target"]
                line = replace(line, operands={**line.operands, "target": target})
            lines.append(line)
    return Rom(lines, entries)
