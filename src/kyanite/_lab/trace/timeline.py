"""Turns the probe's samples into what each unit worked on, and why it had nothing to do."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from kyanite._asm.emit import Line
from kyanite._lab.trace.probe import Sample
from kyanite._lab.trace.source import follow
from kyanite._spec.instructions import Unit
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Curve

ISSUING = "issuing"
FETCHING = "fetching"
ENDING = "ending"
#: The source of a job that no line asks for, such as the reseeding of the masks.
ASSEMBLER = "assembler"

_Queues = dict[Unit, deque[tuple[int, Line]]]  # outstanding instructions, with their addresses


@dataclass(frozen=True)
class Span:
    """The cycles from `start` up to `end`."""

    start: int
    end: int


@dataclass(frozen=True)
class Job(Span):
    """The cycles in which an instruction was the oldest in its unit."""

    address: int
    instruction: str
    source: str


@dataclass(frozen=True)
class Stall(Span):
    """Cycles in which the sequencer issued nothing. `source` is the line that was held up."""

    cause: str
    source: str


@dataclass(frozen=True)
class Timeline:
    """One command. `activity` is for the parts that take no instructions: Keccak and the bus."""

    cycles: int
    jobs: dict[str, list[Job]]
    activity: dict[str, list[Span]]
    stalls: list[Stall]

    def busy(self, name: str) -> int:
        spans: Sequence[Span] = self.jobs[name] if name in self.jobs else self.activity[name]
        return sum(span.end - span.start for span in spans)

    def idle_causes(self, unit: str) -> dict[str, int]:
        """What the sequencer was doing in the cycles in which the unit had no instruction."""
        causes: list[str | None] = [ISSUING] * self.cycles
        for stall in self.stalls:
            causes[stall.start : stall.end] = [stall.cause] * (stall.end - stall.start)
        for job in self.jobs[unit]:
            causes[job.start : job.end] = [None] * (job.end - job.start)
        return dict(Counter(filter(None, causes)).most_common())


def analyse(profile: Profile, samples: Sequence[Sample]) -> Timeline:
    """Replay the units' queues. A unit retires its instructions in order."""
    units = [unit for unit in Unit if unit < Unit.SAMPLER0 + profile.sponges]
    units += [Unit.CURVE] * (profile.curve is not Curve.NONE)
    queues: _Queues = {unit: deque() for unit in units}
    jobs: dict[Unit, list[Job]] = {unit: [] for unit in units}
    since = dict.fromkeys(units, 0)
    states: list[tuple[str, str]] = []

    for cycle, (sample, line) in enumerate(zip(samples, follow(profile, samples), strict=False)):
        if line is None:
            states.append((FETCHING, ""))
        elif sample.issue:
            # Only its issue shows which queue an instruction was held up by.
            full = [f"{_name(unit)} full" for unit in units if sample.push >> unit & 1]
            _settle(states, full[0] if full else FETCHING)
            states.append((ISSUING, ""))
        else:
            states.append((_unmet_wait(line, queues), line.source))
        for unit, queue in queues.items():
            if sample.retire >> unit & 1:
                address, done = queue.popleft()
                name, source = done.instruction.name, done.source or ASSEMBLER
                jobs[unit].append(Job(since[unit], cycle + 1, address, name, source))
                since[unit] = cycle + 1
            if line and sample.push >> unit & 1:
                if not queue:
                    since[unit] = cycle + 1
                queue.append((sample.address, line))

    states += [(ENDING, "")] * (len(samples) - len(states))
    activity = {
        **{
            f"keccak{sponge}": _spans(bool(s.permuting >> sponge & 1) for s in samples)
            for sponge in range(profile.sponges)
        },
        "bus read": _spans(sample.reading for sample in samples),
        "bus write": _spans(sample.writing for sample in samples),
    }
    return Timeline(len(samples), {_name(u): jobs[u] for u in units}, activity, _stalls(states))


def _name(unit: Unit) -> str:
    return unit.name.lower()


def _unmet_wait(line: Line, queues: _Queues) -> str:
    """The wait that holds the instruction up, or "" if something else does."""
    unit, count = line.wait
    unmet = any(queues.values()) if unit is Unit.ALL else len(queues.get(unit, ())) > count
    return f"wait for {_name(unit)}" if unmet else ""


def _settle(states: list[tuple[str, str]], cause: str) -> None:
    cycle = len(states) - 1
    while cycle >= 0 and not states[cycle][0]:
        states[cycle] = cause, states[cycle][1]
        cycle -= 1


def _stalls(states: Iterable[tuple[str, str]]) -> list[Stall]:
    stalls, start = [], 0
    for (cause, source), run in groupby(states):
        end = start + len(list(run))
        if cause != ISSUING:
            stalls.append(Stall(start, end, cause, source))
        start = end
    return stalls


def _spans(flags: Iterable[bool]) -> list[Span]:
    spans, start = [], 0
    for flag, run in groupby(flags):
        end = start + len(list(run))
        if flag:
            spans.append(Span(start, end))
        start = end
    return spans
