"""Turns a schedule into instruction words: the order of issue, and the waits that make it safe."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from kyanite._asm.ir import Op, Poly, Role, Word
from kyanite._asm.schedule import Schedule
from kyanite._asm.tiles import Tile
from kyanite._asm.timing import pairs_transforms
from kyanite._asm.trailing import can_trail
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Action, Condition, Unit

Wait = tuple[Unit, int]
NO_WAIT: Wait = (Unit.NONE, 0)
WIPE_GROUP = 16
_FLUSH_ROWS = 64  # long enough for zeros to flow through every pipeline
_SMALL_MEMORY_ROWS = 256  # the challenge's and the hints' memories


@dataclass
class Line:
    """One finished instruction. A branch's target counts from the start of its program."""

    instruction: isa.Instruction
    operands: dict[str, int] = field(default_factory=dict)
    wait: Wait = NO_WAIT
    source: str = ""

    def encode(self) -> int:
        return self.instruction.encode(self.wait, **self.operands)


def control(action: Action, value: int = 0, wait: Wait = NO_WAIT, source: str = "") -> Line:
    return Line(isa.CONTROL, {"action": action, "value": value}, wait, source)


def _issue_order(schedule: Schedule, ops: list[Op]) -> list[Op]:
    """Sorts by the time from which each can be issued, so that a wait holds up little behind it."""
    issue: dict[Op, int] = {}
    queues: dict[Unit, list[Op]] = defaultdict(list)
    trailing: Op | None = None  # no other store may be issued between it and its PACK
    for op in ops:
        place = schedule.placed[op]
        times = [issue[earlier] for earlier in place.issued_after]
        for word, (earlier, access) in place.follows:
            if earlier in issue:
                other = schedule.placed[earlier]
                same_unit = other.unit(access) == place.unit(word)
                if can_trail(schedule.profile, schedule.listing.plan, word, access):
                    times += [issue[earlier], other.start]
                    trailing = op
                else:
                    times.append(issue[earlier] if same_unit else other.done)
        for unit in (place.unit(word) for word in op.words):
            if unit is Unit.STORE and trailing in issue:
                times.append(issue[trailing])
            if unit is not Unit.NONE:
                queue = [
                    earlier for earlier in queues[unit][-isa.QUEUE_DEPTH :] if earlier is not op
                ]
                times += [issue[earlier] for earlier in queue]
                if len(queues[unit]) >= isa.QUEUE_DEPTH and queue:
                    times.append(schedule.placed[queue[0]].done)
                queues[unit].append(op)
        issue[op] = max(times, default=0)
    return sorted(ops, key=issue.__getitem__)


class _Block:
    """Emits a stretch of code that starts with every unit idle."""

    def __init__(self, schedule: Schedule, lines: list[Line], in_flight: set[Tile]) -> None:
        self._schedule = schedule
        self._lines = lines
        self._issued: dict[Unit, int] = defaultdict(int)
        self._retired: dict[Unit, int] = defaultdict(int)  # known to be, by a wait or a full queue
        self._number: dict[Word, int] = {}
        self._last_store: Word | None = None
        self._trailed = 0  # the number of the last LOAD that trails
        self.in_flight = in_flight  # what the lanes' last operation writes

    def _waits(self, op: Op, word: Word) -> list[Wait]:
        place = self._schedule.placed[op]
        needed: dict[Unit, int] = defaultdict(int)
        for own, (earlier, access) in place.follows:
            unit = self._schedule.placed[earlier].unit(access)
            # A branch's target is fixed, so nothing may be put among the words that it skips.
            waiter = op.words[0] if any(other.jump for other in op.words) else own
            if waiter is word and access in self._number and unit != place.unit(own):
                needed[unit] = max(needed[unit], self._number[access])
        last, profile, plan = self._last_store, self._schedule.profile, self._schedule.listing.plan
        pending = last and needed.get(Unit.STORE) == self._number[last] > self._retired[Unit.STORE]
        if last and pending and can_trail(profile, plan, word, last):
            word.operands["trails"] = 1
            needed[Unit.STORE] -= 1
            if last.instruction is isa.STORE:
                # The digest may need the LOAD that trailed last, which this one would hold up.
                needed[Unit.LOAD] = max(needed[Unit.LOAD], self._trailed)
                self._last_store = None  # so a second reader of it gains nothing by trailing
            self._trailed = self._issued[Unit.LOAD] + 1
        waits = []
        for unit, number in needed.items():
            if number > self._retired[unit]:
                self._retired[unit] = number
                waits.append((unit, self._issued[unit] - number))
        return waits

    def _operands(self, op: Op, word: Word) -> dict[str, int]:
        operands = {}
        for name, value in word.operands.items():
            if isinstance(value, Poly):
                tile = self._schedule.tiles.of(value)
                value = tile.operand if word.instruction.unit == "lanes" else tile.index
            operands[name] = value if name == "format" else int(value)
        if any(field.name == "sampler" for field in word.instruction.layout.fields):
            operands["sampler"] = self._schedule.placed[op].sampler
        if word.jump is not None:
            operands["target"] = len(self._lines) + word.jump
        return operands

    def _mark_prompt(self, op: Op) -> None:
        """Spares a step the lanes' wait for a short pass before it, if it reads nothing of that."""
        first, profile = op.words[0] if op.words else None, self._schedule.profile
        if first and first.instruction.unit == "lanes" and profile.completes_inverse:
            tiles = self._schedule.tiles
            read = {tiles.of(poly) for poly in first.reads}
            if pairs_transforms(profile, first.reads[0].dsa) and read.isdisjoint(self.in_flight):
                first.operands["prompt"] = 1
            self.in_flight = {tiles.of(poly) for word in op.words for poly in word.writes}

    def add(self, op: Op) -> None:
        self._mark_prompt(op)
        for word in op.words:
            *earlier, wait = self._waits(op, word) or [(word.drains or Unit.NONE, 0)]
            self._lines += [control(Action.WAIT, wait=other, source=op.source) for other in earlier]
            self._lines.append(Line(word.instruction, self._operands(op, word), wait, op.source))
            unit = self._schedule.placed[op].unit(word)
            if unit is Unit.STORE:
                self._last_store = None if word.skippable else word
            if unit is not Unit.NONE and not word.skippable:
                self._number[word] = self._issued[unit] = self._issued[unit] + 1
                self._retired[unit] = max(self._retired[unit], self._issued[unit] - isa.QUEUE_DEPTH)


def _wipe_rows(schedule: Schedule) -> int:
    stash_rows = -(-schedule.listing.stash_bytes // schedule.profile.bus_bytes)
    dsa = any(poly.dsa for op in schedule.placed for word in op.words for poly in word.writes)
    small_memories = _SMALL_MEMORY_ROWS if dsa and schedule.profile.hints else _FLUSH_ROWS
    return max(schedule.profile.wipe_cycles(schedule.tiles.rows_used), stash_rows, small_memories)


def emit(schedule: Schedule) -> list[Line]:
    """The program's instructions."""
    drain: Wait = (Unit.ALL, 0)
    lines: list[Line] = []
    retries: list[Line] = []
    top = 0
    in_flight: set[Tile] = set()  # a pass retires with its first row, so it outlasts a drain
    for ops in schedule.blocks:
        if lines:
            lines.append(control(Action.WAIT, wait=drain))
        top = len(lines)
        block = _Block(schedule, lines, in_flight)
        for op in _issue_order(schedule, ops):
            block.add(op)
            if op.role is Role.RETRY:
                retries.append(lines[-1])
        in_flight = block.in_flight
    lines.append(control(Action.END, -(-_wipe_rows(schedule) // WIPE_GROUP), drain))
    if retries:
        for branch in retries:
            branch.operands["target"] = len(lines)
        lines.append(control(Action.RETRY, schedule.listing.counter_step, drain))
        lines.append(Line(isa.BRANCH, {"condition": Condition.ALWAYS, "target": top}))
    return lines
