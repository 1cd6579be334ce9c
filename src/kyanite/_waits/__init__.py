"""Shows from linked words that no timing of the units can reorder two accesses that conflict.

It is a second opinion on the assembler, so it shares no code with it, and takes its facts from
the RTL. docs/develop/assembler.md describes the model.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import OPERATIONS
from kyanite._spec.profiles import Profile
from kyanite._waits.walk import Hazard, Point, Walk

__all__ = ["Hazard", "check_program", "check_rom", "key_may_be_inside"]


def key_may_be_inside(code: int) -> bool:
    """Whether that operation can run with a slot's private key in the top of the stash."""
    rows = (row for row in OPERATIONS if row.code == code)
    return any(
        row.source and (row.makes_key or row.source.buffer == Buffer.PRIVATE_KEY) for row in rows
    )


def check_program(profile: Profile, words: Sequence[int], sources: Sequence[str]) -> None:
    """Raises `Hazard` unless a loadable program is safe. `sources` has a line for each word."""
    Walk(profile).explore(words, sources, [Point(0)], set())


def check_rom(
    profile: Profile,
    words: Sequence[int],
    sources: Sequence[str],
    entries: Mapping[tuple[int, int], int],
) -> None:
    """The same for each program of a ROM, whose entries go by operation code and set."""
    walks = [Walk(profile, key_inside) for key_inside in (False, True)]
    for (code, _), entry in entries.items():
        walks[key_may_be_inside(code)].explore(words, sources, [Point(entry)], set())
