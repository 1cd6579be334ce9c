"""Turns the probe's samples into what each unit worked on, and why it had nothing to do."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from kyanite._profiles import Profile
from kyanite._trace.probe import Sample
from kyanite.errors import DeviceError
from kyanite.isa.emit import Line
from kyanite.isa.table import Unit
from kyanite.programs import rom

ISSUING = "issuing"
FETCHING = "fetching"
ENDING = "ending"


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
    lines = rom(profile).lines
    units = [unit for unit in Unit if unit < Unit.SAMPLER0 + profile.sponges]
    queues: dict[Unit, deque[int]] = {unit: deque() for unit in units}
    jobs: dict[Unit, list[Job]] = {unit: [] for unit in units}
    since = dict.fromkeys(units, 0)
    states: list[tuple[str, str]] = []

    for cycle, sample in enumerate(samples):
        if sample.issue:
            line = _line(lines, sample)
            # Only its issue shows which queue an instruction was held up by.
            full = [f"{_name(unit)} full" for unit in units if sample.push >> unit & 1]
            _settle(states, full[0] if full else FETCHING)
            states.append((ISSUING, ""))
        elif sample.fetched:
            line = _line(lines, sample)
            states.append((_unmet_wait(line, queues), line.source))
        else:
            states.append((FETCHING, ""))
        for unit, queue in queues.items():
            if queue and sample.retire >> unit & 1:
                address = queue.popleft()
                name, source = lines[address].instruction.name, lines[address].source
                jobs[unit].append(Job(since[unit], cycle + 1, address, name, source))
                since[unit] = cycle + 1
            if sample.push >> unit & 1:
                if not queue:
                    since[unit] = cycle + 1
                queue.append(sample.address)

    last_issue = max(cycle for cycle, sample in enumerate(samples) if sample.issue)
    states[last_issue + 1 :] = [(ENDING, "")] * (len(samples) - last_issue - 1)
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


def _line(lines: Sequence[Line], sample: Sample) -> Line:
    if sample.address >= len(lines) or lines[sample.address].encode() != sample.instruction:
        raise DeviceError(f"the probe saw an instruction that is not at address {sample.address}")
    return lines[sample.address]


def _unmet_wait(line: Line, queues: dict[Unit, deque[int]]) -> str:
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
