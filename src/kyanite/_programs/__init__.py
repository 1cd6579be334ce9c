"""The microcode: the program that each row of the table of operations names.

Private: any release may change it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from kyanite import _waits
from kyanite._asm.builder import Program
from kyanite._asm.plan import Plan
from kyanite._asm.rom import Command, Rom, Source, link
from kyanite._programs.generated.plans import PLANS
from kyanite._spec.operations import of_families
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family, Row

Routine = Callable[[Any, Any], None]  # takes a member of a row's `sets`, and the builder


def source(
    row: Row, member: Any, routine: Routine | None = None, plan: Plan | None = None
) -> Source:
    """The row's program for one parameter set, or another routine with the same buffers."""

    def program(p: Program) -> None:
        p.listing.plan = plan or _tuned(p.profile, row, member)
        p.implement(row, member, routine or _routine_of(row))

    return program


def _tuned(profile: Profile, row: Row, member: Any) -> Plan:
    """A plan suits every unmasked build with those lanes and sponges."""
    key = profile.lanes, profile.sponges, row.name, getattr(member, "level", 0)
    return PLANS.get(key, Plan()) if profile.stacks_keys else Plan()


def _routine_of(row: Row) -> Routine:
    module, _, function = str(row.program).rpartition(".")
    routine: Routine = getattr(import_module(f"{__name__}.{module}"), function)
    return routine


def by_family(profile: Profile) -> Iterator[dict[Command, Source]]:
    """The programs of each family that the profile has."""
    for family in (family for family in Family if family in profile.families):
        yield {
            (row.code, level): source(row, member)
            for row in of_families([family])
            for level, member in enumerate(row.sets)
            if row.program
        }


def sources(profile: Profile) -> dict[Command, Source]:
    """The program for each command that the profile has."""
    return {command: each for family in by_family(profile) for command, each in family.items()}


@cache
def rom(profile: Profile, dialect: type[Program] | None = None) -> Rom:
    """The profile's microcode. Only a planted flaw needs a dialect other than the profile's own."""
    return link(profile, by_family(profile), dialect)


@cache
def check_rom(profile: Profile) -> None:
    """Raises `_waits.Hazard` unless the profile's microcode is safe under any timing.

    `rom` leaves this out, since every simulator starts by calling it.
    """
    microcode = rom(profile)
    words, sources = zip(*((line.encode(), line.source) for line in microcode.lines), strict=True)
    _waits.check_rom(profile, words, sources, microcode.entries)
