"""When each unit and each sponge is taken, as the scheduler fills them in."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter

from kyanite._asm.ir import Op

FOREVER = 1 << 40


class Timeline:
    """A unit's busy intervals."""

    def __init__(self) -> None:
        self._busy: list[tuple[int, int]] = []

    def first_gap(self, earliest: int, length: int) -> int:
        past = bisect_right(self._busy, earliest, key=itemgetter(1))
        for start, end in islice(self._busy, past, None):
            if earliest + length <= start:
                break
            earliest = max(earliest, end)
        return earliest

    def take(self, start: int, length: int) -> None:
        insort(self._busy, (start, start + length))


def first_common_gap(needs: list[tuple[Timeline, int]], earliest: int) -> int:
    """The first time at which each of the units is free for as long as it is needed."""
    while True:
        start = max((line.first_gap(earliest, length) for line, length in needs), default=earliest)
        if start == earliest:
            return start
        earliest = start


@dataclass(eq=False)
class Run:
    """A stretch in which a sponge holds one message, or one seed and the samples made from it."""

    start: int
    end: int
    seed: object = None
    seeded: int = 0  # when the first sample's block can be ready
    ops: list[Op] = field(default_factory=list)


class Sponge:
    """A sponge's runs, in order."""

    def __init__(self) -> None:
        self.runs: list[Run] = []

    def gaps(self, after: int) -> Iterator[tuple[Run | None, int]]:
        """Each run, or None for the beginning, with the start of the next, from `after` on."""
        starts = [run.start for run in self.runs] + [FOREVER]
        return (gap for gap in zip([None, *self.runs], starts, strict=True) if gap[1] >= after)

    def add(self, run: Run) -> None:
        insort(self.runs, run, key=lambda other: other.start)
