"""Moves the steps that make an addend: noise that the lanes need only when they add it to a sum."""

from __future__ import annotations

from collections import defaultdict
from itertools import product
from typing import NamedTuple

from kyanite._asm.ir import Listing, Poly, Task, Word
from kyanite._asm.ordering import must_follow
from kyanite._spec import instructions as isa


class _Addend(NamedTuple):
    sample: Task
    steps: list[Task]  # that transform it, or only write it out
    adder: Task


def _find(tasks: list[Task]) -> list[_Addend]:
    """In the order in which they are added."""
    readers: dict[Poly, list[tuple[Task, str]]] = defaultdict(list)
    for task in tasks:
        for word in (word for op in task.ops for word in op.words):
            for role, poly in word.operands.items():
                if isinstance(poly, Poly) and poly in word.reads:
                    readers[poly].append((task, role))

    found = []
    for sample in (task for task in tasks if task.seed):
        steps, (poly,) = [], sample.ops[0].words[0].writes
        *others, (last, role) = readers[poly] or [(sample, "")]
        first, *group = last.ops[0].words
        if role == "v" and first.instruction is isa.TRANSFORM and not (others or group):
            steps.append(last)
            *others, (last, role) = readers[first.writes[0]] or [(last, "")]
        crosses = last.ops[0].words[0].instruction is isa.MAC_CROSS
        adds = role == "addend" or (role == "u" and crosses)
        if adds and all(use == "src" and task.ops[0].stores for task, use in others):
            found.append(_Addend(sample, steps + [task for task, _ in others], last))
    return sorted(found, key=lambda addend: tasks.index(addend.adder))


def _move_down(tasks: list[Task], moved: list[Task], target: Task) -> None:
    between = tasks[tasks.index(moved[0]) : tasks.index(target)]
    pairs = product([task for task in between if task not in moved], moved)
    if not any(must_follow(later, task, outputs_in_order=False) for later, task in pairs):
        tasks[:] = [task for task in tasks if task not in moved]
        tasks[tasks.index(target) : tasks.index(target)] = moved


def _move_up(tasks: list[Task], sample: Task) -> None:
    """To just after the last sample of its seed."""
    assert sample.seed
    at = tasks.index(sample)
    alike = [n for n in range(at) if (seed := tasks[n].seed) and seed.loads == sample.seed.loads]
    if alike and not any(must_follow(sample, passed) for passed in tasks[alike[-1] : at]):
        tasks.insert(alike[-1] + 1, tasks.pop(at))


def _first_product(tasks: list[Task], adder: Task) -> Task:
    """The first pass for the adder's pair of rows."""
    firsts = (task for task in tasks[: tasks.index(adder)] if _begins_rows(task.ops[0].words[0]))
    return [*firsts][-1]


def _begins_rows(word: Word) -> bool:
    return word.instruction is isa.MAC_PAIR and not word.polys("y")


def place_addends(listing: Listing) -> None:
    """As the plan says. A loop keeps its order."""
    tasks, when = listing.tasks, listing.plan.addends
    found = [] if when == "as written" or listing.counter_step else _find(tasks)
    for sample, steps, adder in found[-1:] if when == "last late" else found:
        if when in ("early", "by rows"):
            _move_up(tasks, sample)
        else:
            _move_down(tasks, [sample, *steps], adder)
        if when == "by rows" and len(steps) == 1 and not steps[0].ops[0].stores:
            tasks.remove(steps[0])
            at = max(tasks.index(_first_product(tasks, adder)), tasks.index(sample) + 1)
            tasks.insert(at, steps[0])
