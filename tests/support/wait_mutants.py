"""Drops a program's waits one at a time, and asks both the checker and the machine about each."""

from collections import defaultdict
from typing import NamedTuple

from kyanite._spec.instructions import Unit
from kyanite._waits.walk import Hazard, Point, Walk
from support.linked import wait_of, with_wait
from support.timings import Machine, paths

DROPPED = (Unit.NONE, 0)


class Verdict(NamedTuple):
    address: int
    refusal: str | None
    reorders: bool  # on the machine


class Mutants:
    def __init__(self, program):
        self.program = program
        self._walk = Walk(program.profile, program.key_inside)
        self._sources = [""] * len(program.words)
        self._seen = {Point(program.entry)}
        self._walk.explore(program.words, self._sources, set(self._seen), self._seen)
        self._points = defaultdict(list)
        for point in self._seen:
            self._points[point.address].append(point)
        self.addresses = [
            at for at in sorted(self._points) if wait_of(program.words[at]) != DROPPED
        ]

    def refusal(self, address):
        """The checker's. It need not walk again from a point that the whole program has passed."""
        words = with_wait(self.program.words, address)
        try:
            self._walk.explore(words, self._sources, self._points[address], set(self._seen))
        except Hazard as hazard:
            return str(hazard)
        return None

    def verdicts(self):
        """On the program without each of its waits in turn."""
        ways = paths(self.program.words, self.program.entry)
        machines = [Machine(self.program, path) for path in ways]
        for address in self.addresses:
            reorders = any(_reorders(*way, address) for way in zip(machines, ways, strict=True))
            yield Verdict(address, self.refusal(address), reorders)


def _reorders(machine, path, address):
    numbers, waits = [n for n, at in enumerate(path) if at == address], machine.waits
    machine.waits = [DROPPED if at == address else own for at, own in zip(path, waits, strict=True)]
    try:
        return any(map(machine.reorders_around, numbers))
    finally:
        machine.waits = waits


def without_needless_waits(programs):
    """The words that these share, less each wait in turn that none of them needs by then."""
    mutants, words = list(map(Mutants, programs)), programs[0].words
    for address in sorted({address for each in mutants for address in each.addresses}):
        if not any(each.refusal(address) for each in mutants if address in each.addresses):
            words = with_wait(words, address)
            mutants = [
                Mutants(each.program._replace(words=words)) if address in each.addresses else each
                for each in mutants
            ]
    return words
