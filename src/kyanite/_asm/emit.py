"""Turns a schedule into instruction words: the order of issue, and the waits that make it safe."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from kyanite._asm.ir import Op, Poly, Role, Word
from kyanite._asm.schedule import Schedule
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
    for op in ops:
        place = schedule.placed[op]
        times = [issue[earlier] for earlier in place.issued_after]
        for word, (earlier, access) in place.follows:
            if earlier in issue:
                other = schedule.placed[earlier]
                same_unit = other.unit(access) == place.unit(word)
                at_once = word.reads_single_row_of(access) and place.start < other.done + 1
                times.append(issue[earlier] if same_unit and not at_once else other.done)
        for unit in (place.unit(word) for word in op.words):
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

    def __init__(self, schedule: Schedule, lines: list[Line]) -> None:
        self._schedule = schedule
        self._lines = lines
        self._issued: dict[Unit, int] = defaultdict(int)
        self._retired: dict[Unit, int] = defaultdict(int)  # known to be, by a wait or a full queue
        self._number: dict[Word, int] = {}
        self._single_rows: list[Word] = []  # the lanes' latest, with no whole pass behind them

    def _waits(self, op: Op, word: Word) -> list[Wait]:
        place = self._schedule.placed[op]
        needed: dict[Unit, int] = defaultdict(int)
        for own, (earlier, access) in place.follows:
            unit = self._schedule.placed[earlier].unit(access)
            # A branch's target is fixed, so nothing may be put among the words that it skips.
            waiter = op.words[0] if any(other.jump for other in op.words) else own
            too_soon = access in self._single_rows and own.reads_single_row_of(access)
            if waiter is word and access in self._number and (unit != place.unit(own) or too_soon):
                needed[unit] = max(needed[unit], self._number[access])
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

    def add(self, op: Op) -> None:
        for word in op.words:
            *earlier, wait = self._waits(op, word) or [(word.drains or Unit.NONE, 0)]
            self._lines += [control(Action.WAIT, wait=other, source=op.source) for other in earlier]
            self._lines.append(Line(word.instruction, self._operands(op, word), wait, op.source))
            unit = self._schedule.placed[op].unit(word)
            if unit is Unit.LANES:
                self._single_rows = [*self._single_rows, word] if word.number("first_row") else []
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
    for ops in schedule.blocks:
        if lines:
            lines.append(control(Action.WAIT, wait=drain))
        top = len(lines)
        block = _Block(schedule, lines)
        for op in _issue_order(schedule, ops):
            block.add(op)
            if op.role is Role.RETRY:
                retries.append(lines[-1])
    lines.append(control(Action.END, -(-_wipe_rows(schedule) // WIPE_GROUP), drain))
    if retries:
        for branch in retries:
            branch.operands["target"] = len(lines)
        lines.append(control(Action.RETRY, schedule.listing.counter_step, drain))
        lines.append(Line(isa.BRANCH, {"condition": Condition.ALWAYS, "target": top}))
    return lines
