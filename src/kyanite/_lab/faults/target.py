"""An input with its golden run, and what the sequencer does in each cycle of that."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property

from kyanite._asm.emit import Line
from kyanite._lab.faults import bench
from kyanite._lab.faults.inputs import Input
from kyanite._lab.faults.judge import OK
from kyanite._lab.faults.model import Model, Site
from kyanite._lab.trace.source import follow
from kyanite._spec import instructions as isa
from kyanite.errors import DeviceError

_UNITS = 8  # bits of a sample's `push` and `retire`
# The registers between COMMAND and the grant, and between the program's end and the interrupt.
_STAGES = 4


class Target:
    """The changes of the `watch`ed sites are recorded."""

    def __init__(self, model: Model, input: Input, watch: Sequence[Site] = ()) -> None:
        self.model, self.input = model, input
        self.golden, _ = bench.run(model, input.commands, input.tested, trace=True, watch=watch)
        expected = [OK] * len(input.commands)
        expected[input.tested] = input.status
        release = self.golden.release
        if list(release.statuses) != expected or release.alerted:
            found = ", ".join(release.statuses) + " and an alert" * release.alerted
            raise DeviceError(f"without any fault, the input {input.name} gives {found}")

    @property
    def cycles(self) -> int:
        return self.golden.cycles

    @cached_property
    def issues(self) -> list[int]:
        """The cycles in which an instruction issues."""
        return [cycle for cycle, sample in enumerate(self.golden.samples) if sample.issue]

    @cached_property
    def end(self) -> int:
        """The first cycle with the interrupt."""
        return next(
            at for at in range(self.golden.start, self.cycles) if self.golden.samples[at].irq
        )

    @cached_property
    def decisions(self) -> list[int]:
        """The cycles in which an instruction issues that acts on a check."""
        return self.issues_of(_decides)

    def issues_of(self, chosen: Callable[[Line], bool]) -> list[int]:
        """The cycles in which such an instruction issues."""
        return [cycle for cycle in self.issues if chosen(self._lines[cycle])]

    @cached_property
    def turning_points(self) -> list[int]:
        """When the command is granted, acts on a check, ends a program, first writes to the bus,
        and ends.
        """
        writes = [cycle for cycle, sample in enumerate(self.golden.samples) if sample.writing]
        granted = range(self.golden.start + 1, self.golden.start + 1 + _STAGES)
        ends = [cycle + 1 for cycle in self.issues_of(lambda line: _does(line, isa.Action.END))]
        return [
            *granted,
            *self.decisions,
            *ends,
            *writes[:1],
            *range(self.end - _STAGES, self.end + 1),
        ]

    def line_at(self, cycle: int) -> str:
        """The microcode that is next to issue."""
        if cycle <= self.golden.start:
            return "before the command"
        lines = filter(None, map(self._lines.get, range(cycle, self.cycles)))
        return next(map(_describe, lines), "after the program")

    def running_at(self, cycle: int) -> list[str]:
        """The microcode that the units are at work on."""
        return [_describe(line) for line in self._running[cycle]]

    @cached_property
    def _lines(self) -> dict[int, Line]:
        lines = follow(self.model.profile, self.golden.samples) if self.issues else ()
        return {cycle: line for cycle, line in enumerate(lines) if line}

    @cached_property
    def _running(self) -> list[list[Line]]:
        queues: list[deque[Line]] = [deque() for _ in range(_UNITS)]
        running = []
        for cycle, sample in enumerate(self.golden.samples):
            running.append([queue[0] for queue in queues if queue])
            for unit, queue in enumerate(queues if sample.push | sample.retire else ()):
                if sample.push >> unit & 1:
                    queue.append(self._lines[cycle])
                if sample.retire >> unit & 1 and queue:
                    queue.popleft()
        return running


def _decides(line: Line) -> bool:
    if line.instruction is isa.BRANCH:
        return line.operands["condition"] == isa.Condition.REJECT
    selects = line.instruction in (isa.LOAD_SELECT, isa.LOAD_CHOICES)
    return selects or _does(line, isa.Action.REQUIRE)


def _does(line: Line, action: isa.Action) -> bool:
    return line.instruction is isa.CONTROL and line.operands["action"] == action


def _describe(line: Line) -> str:
    return f"{line.instruction.name} {line.source}".strip()
