"""A second way to judge waits: a machine whose units move in any order, and a search of its moves.

It shares nothing with `kyanite._waits`. An instruction issues, begins and ends, and two that
conflict are out of order if the later has begun while the earlier has not ended. The machine may
do all that the hardware may and more, since no reader ever holds the load unit up.
"""

import functools
from collections import defaultdict, deque
from typing import NamedTuple

from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Action, Condition, Unit
from support.accesses import Step, fields
from support.linked import wait_of

_step = functools.cache(Step)
_FRAGMENT = isa.CONTROL.encode((Unit.LOAD, 0), action=Action.WAIT)


def _calls_expanded(words, address):
    instruction, o = fields(words[address])
    yield address
    if instruction is isa.CALL:
        yield from range(o["target"], o["target"] + o["words"])


def paths(words, entry):
    """Ways through a program: with no branch taken, and with each one taken once.

    Each is a list of addresses, with None where the sequencer asks the host for a fragment.
    """
    branches, found = [None], []
    for chosen in branches:
        path, address = [], entry
        while True:
            path += _calls_expanded(words, address)
            instruction, o = fields(words[path[-1]])
            if instruction is isa.CONTROL and o["action"] in (Action.END, Action.FAIL):
                break
            if instruction is not isa.BRANCH:
                address += 1
            elif o["condition"] == Condition.ALWAYS or address == chosen:
                path += [None] * (o["condition"] == Condition.FRAGMENT)
                chosen, address = None if address == chosen else chosen, o["target"]
            else:
                branches += [address] * (address not in branches)
                address += 1
        found.append(path)
    return found


def _flushes(program, steps):
    """For a masked core's next input after a LOAD that only flushes, where that prologue ends."""
    flushed, end = False, None
    for number, step in enumerate(steps if program.profile.shares > 1 else ()):
        if flushed and step.name == "CONTROL":
            end = end or number
        if step.name != "LOAD":
            continue
        if flushed and step.o["buffer"] in isa.HOST_BUFFERS:
            yield number, end or number
            flushed, end = False, None
        flushed |= not (step.o["absorb"] or step.gives)


class Timing(NamedTuple):
    """How many instructions have issued, and which of those have not begun and not ended."""

    issued: int = 0
    queued: frozenset = frozenset()
    busy: frozenset = frozenset()


class Machine:
    """Runs one path. `waits` has a unit and a count for each of its steps, and may be changed."""

    def __init__(self, program, path):
        words = [_FRAGMENT if at is None else program.words[at] for at in path]
        self.steps = [_step(program.profile, program.key_inside, each) for each in words]
        self.waits = [wait_of(each) for each in words]
        self.feeders, unread = [], defaultdict(deque)
        for number, step in enumerate(self.steps):
            for path in step.gives:
                unread[path].append(number)
            feeders = [(path, unread[path][0]) for path in step.takes]
            self.feeders.append(feeders if step.length or step.name != "STORE" else [])
            for path in step.takes * (not step.o["more"]):
                unread[path].popleft()
        self.prologue_ends = dict(_flushes(program, self.steps))

    def moves(self, timing):
        """All that can happen next: the instruction that begins, if any, and the new state."""
        issued, queued, busy = timing
        open_ = queued | busy
        units = [self.steps[number].unit for number in open_]
        for number in busy:
            if not self._behind(number, open_) and all(
                feeder not in open_ for _, feeder in self.feeders[number]
            ):
                yield None, Timing(issued, queued, busy - {number})
        for number in queued:
            if not self._behind(number, open_) and all(
                feeder not in (open_ if path.startswith("digest") else queued)
                for path, feeder in self.feeders[number]
            ):
                yield number, Timing(issued, queued - {number}, busy | {number})
        if issued < len(self.steps):
            step, (unit, count) = self.steps[issued], self.waits[issued]
            waits = bool(units) if unit == Unit.ALL else units.count(unit) > count
            if waits or units.count(step.unit) == isa.QUEUE_DEPTH:
                return
            if step.unit is None:
                yield issued, Timing(issued + 1, queued, busy)
            elif step.launches:
                yield issued, Timing(issued + 1, queued, busy | {issued})
            else:
                holds_another = step.o["trails"] and any(self.steps[n].o["trails"] for n in open_)
                yield issued if holds_another else None, Timing(issued + 1, queued | {issued}, busy)

    def _behind(self, number, open_):
        return any(n < number and self.steps[n].unit == self.steps[number].unit for n in open_)

    def _overtakes(self, number, timing):
        step = self.steps[number]
        others = [self.steps[n] for n in timing.queued | timing.busy if n < number]
        prologue = range(self.prologue_ends.get(number, 0))
        if any(
            self.steps[n].unit != Unit.LOAD for n in timing.queued | timing.busy if n in prologue
        ):
            return True  # a stored secret's old shares may still be moving
        stores = [other for other in others if other.unit == Unit.STORE]
        if step.o["trails"] and any(other.o["trails"] for other in others):
            # From its issue, it holds that LOAD until a store retires which may need the LOAD.
            return any(other.takes for other in stores)
        if step.o["trails"] and len(stores) == 1 and "store" not in stores[0].takes:
            others.remove(*stores)  # the hardware keeps it behind that one
        return any(other.unit != step.unit and other.conflicts(step) for other in others)

    def reorders_in_any_timing(self):
        """Tries every interleaving, so it is for short programs."""
        seen, pending = set(), [Timing()]
        while pending:
            for begun, timing in self.moves(pending.pop()):
                if begun is not None and self._overtakes(begun, timing):
                    return True
                if timing not in seen:
                    seen.add(timing)
                    pending.append(timing)
        return False

    def reorders_if_stalled(self, stalled):
        """Holds one instruction up for ever, and lets all else run as far as it can.

        No move disables another, so this is the worst timing for that instruction.
        """
        timing = Timing(stalled + 1, frozenset({stalled}))
        if self.steps[stalled].unit is None:
            return False
        while True:
            moves = (m for m in self.moves(timing) if stalled in m[1].queued | m[1].busy)
            begun, timing = next(moves, (None, None))
            if timing is None:
                return False
            if begun is not None and self._overtakes(begun, timing):
                return True

    def reorders_around(self, number):
        """Stalls each instruction that can be outstanding when that one issues."""
        counts = defaultdict(int)
        for earlier in reversed(range(number)):
            unit = self.steps[earlier].unit
            counts[unit] += 1
            if counts[unit] <= isa.QUEUE_DEPTH and self.reorders_if_stalled(earlier):
                return True
        return False
