"""Follows a program along every branch, until no way leads to a state that is new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Action, Condition, Unit
from kyanite._spec.profiles import Profile
from kyanite._waits import curve, lanes, places, transfers
from kyanite._waits.job import Job
from kyanite._waits.state import Clash, Site, State
from kyanite._waits.words import Malformed, Word, decode, name_of, unknown
from kyanite.errors import KyaniteError


class Hazard(KyaniteError):
    """Words that can go wrong. The message starts with the later instruction's source line."""


class Point(NamedTuple):
    """The sequencer has come to `address`, and has not begun its wait."""

    address: int
    caller: int | None = None
    state: State = State()


# What each reads and writes.
_ACTIONS = {
    Action.WAIT: (0, 0),
    Action.RETRY: (0, places.REJECT_FLAG | places.COUNTER),
    Action.HINT_LIMIT: (0, places.HINT_LIMIT),
    Action.REQUIRE: (places.REJECT_FLAG, 0),
    Action.FAIL: (0, 0),
    Action.END: (0, places.COMMAND),
}
_CONDITIONS = {Condition.REJECT: places.REJECT_FLAG} | dict.fromkeys(
    (Condition.ALWAYS, Condition.NO_PREFIX, Condition.MU, Condition.NOT_MU, Condition.FRAGMENT), 0
)

# By an instruction's name. Each takes the profile, the word and `key_inside`.
_JOBS: dict[str, Callable[[Profile, Word, bool], Job]] = {
    **dict.fromkeys(("TRANSFORM", "MAC", "MAC_EVEN", "MAC_ODD", "SCALE"), lanes.job),
    **dict.fromkeys(("MAC_PAIR", "MAC_CROSS"), lanes.job),
    **dict.fromkeys(("SAMPLE", "UNPACK"), transfers.sampler),
    **dict.fromkeys(("LOAD", "LOAD_SELECT", "LOAD_CHOICES", "LITERAL"), transfers.load),
    "STORE": transfers.store,
    "PACK": transfers.pack,
    "LADDER": curve.ladder,
    "BRANCH": lambda _, word, __: Job(Unit.NONE, word.look_up("condition", _CONDITIONS)),
    "CALL": lambda *_: Job(Unit.NONE),
    "CONTROL": lambda _, word, __: Job(Unit.NONE, *word.look_up("action", _ACTIONS)),
}


class Walk:
    """Checks words for one profile. With `key_inside`, PRIVATE_KEY may lie in the stash."""

    def __init__(self, profile: Profile, key_inside: bool = False) -> None:
        self._profile = profile
        self._key_inside = key_inside
        self._decoded: dict[int, tuple[Word, Job]] = {}
        self._jobs: dict[tuple[int, ...], Job] = {}  # words that differ in their wait share one

    def explore(
        self,
        words: Sequence[int],
        sources: Sequence[str],
        starts: Iterable[Point],
        seen: set[Point],
    ) -> None:
        """Adds to `seen` each point that the starts lead to, and stops at those already there."""

        def describe(address: int, caller: int | None) -> str:
            line = f", {sources[address]}" if sources[address] else ""
            call = "" if caller is None else f", from {describe(caller, None)}"
            return f"{name_of(words[address])} (word {address}{line}{call})"

        pending = list(starts)
        while pending:
            point = pending.pop()
            try:
                for successor in self._step(words, point):
                    if successor not in seen:
                        seen.add(successor)
                        pending.append(successor)
                continue
            except Malformed as error:
                complaint, lines = str(error), []
            except Clash as error:
                address, caller, _ = error.earlier
                complaint, lines = error.complaint.format(describe(address, caller)), [address]
            lines[:0] = [at for at in (point.caller, point.address) if at is not None]
            line = next((f"{sources[at]}: " for at in lines if sources[at]), "")
            raise Hazard(f"{line}{describe(point.address, point.caller)} {complaint}")

    def _step(self, words: Sequence[int], point: Point) -> Iterator[Point]:
        address, caller, state = point
        word, job = self._decode(words[address])
        state = state.after_wait(word.wait_unit, word.wait_count)
        state = state.after_issue(Site(address, caller, job))
        for successor in self._successors(words, word, Point(address, caller, state)):
            if successor.address >= len(words):
                raise Malformed("leads past the last word")
            yield successor

    def _successors(self, words: Sequence[int], word: Word, point: Point) -> Iterator[Point]:
        address, caller, state = point
        operands = word.operands
        if operands.get("action") == Action.END:
            state.require_all_read()
        elif operands.get("action") == Action.FAIL:
            return
        elif "target" not in operands:
            call = None if caller is None else self._decode(words[caller])[0].operands
            if caller is not None and call and address + 1 == call["target"] + call["words"]:
                address, caller = caller, None
            yield Point(address + 1, caller, state)
        elif caller is not None:
            raise Malformed("lies inside a call")
        elif word.instruction is isa.CALL:
            yield Point(operands["target"], address if operands["words"] else None, state)
        else:
            if operands["condition"] != Condition.ALWAYS:
                yield Point(address + 1, None, state)
            if operands["condition"] == Condition.FRAGMENT:
                state = state.after_wait(Unit.LOAD, 0)  # before it asks the host for more
            yield Point(operands["target"], None, state)

    def _decode(self, bits: int) -> tuple[Word, Job]:
        if bits not in self._decoded:
            word = decode(bits)
            key = (word.instruction.opcode, *word.operands.values())
            if key not in self._jobs:
                self._jobs[key] = self._job(word)
            self._decoded[bits] = word, self._jobs[key]
        return self._decoded[bits]

    def _job(self, word: Word) -> Job:
        if word.instruction.name not in _JOBS:
            raise unknown(f"opcode {word.instruction.opcode}")
        job = _JOBS[word.instruction.name](self._profile, word, self._key_inside)
        if job.unit != Unit.NONE:
            job.reads |= places.COMMAND
        return job
