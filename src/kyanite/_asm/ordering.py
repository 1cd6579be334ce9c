"""Changes to the order of a program's steps, and so of their claims on the units."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import product
from typing import TypeVar

from kyanite._asm.ir import Bytes, Listing, Op, Role, Task, Word
from kyanite._asm.memory import span
from kyanite._asm.recorder import Recorder
from kyanite._asm.schedule import Schedule
from kyanite._asm.timing import rate_bytes
from kyanite._spec.instructions import INSTRUCTIONS, LOAD, Buffer
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Secrecy

_Program = TypeVar("_Program", bound=Recorder)
_DELAYS = (0.0, 0.2, 0.5, 0.95)  # how much of the second routine precedes the first one's last step


def side_by_side(
    p: _Program,
    halves: Sequence[Callable[[_Program], None]],
    finish: Callable[[Profile, Listing], None],
) -> None:
    """Records two routines, with the closing hash of one beside the other's arithmetic.

    `finish` is what will rewrite the listing before it is scheduled.
    """

    def record(onto: _Program, order: Sequence[Callable[[_Program], None]], delay: float) -> None:
        first, second = order
        tasks = onto.listing.tasks
        first(onto)
        closing_hash, start = tasks.pop(), len(tasks)
        second(onto)
        tasks.insert(start + int(delay * (len(tasks) - start)), closing_hash)

    def estimated_cycles(plan: tuple[Sequence[Callable[[_Program], None]], float]) -> int:
        trial = deepcopy(p, {id(each): each for each in INSTRUCTIONS})
        record(trial, *plan)
        finish(p.profile, trial.listing)
        return Schedule(p.profile, trial.listing).cycles

    record(p, *min(product((halves, halves[::-1]), _DELAYS), key=estimated_cycles))


def postpone_long_masked_hashes(listing: Listing) -> None:
    """Moves each to just before the first step that needs it, to take the time that is left.

    The masked sponge is slow, and holds up the load unit for as long as it absorbs.
    """
    tasks = listing.tasks
    for task in [task for task in tasks if task.hashes and task.ops[0].shared]:
        absorbed = sum(map(len, _loads(task))) - Secrecy.XOR.value  # two shares count once
        if absorbed > rate_bytes(task.ops[0].words[0]):
            # A gap before a hash that it passed may fit by the estimate, and still delay that one.
            for passed in _postpone(tasks, task):
                if passed.hashes and passed.ops[0].shared:
                    passed.ops[0].in_order = task.ops[0].in_order = True


def postpone_hashes_of_copies(listing: Listing) -> None:
    """Lets an input that is also copied be unpacked at full pace, and hashes its copy later."""
    tasks = listing.tasks
    for task in [task for task in tasks if task.hashes and any(map(_unpacks_and_copies, task.ops))]:
        for at, op in enumerate(task.ops):
            if _unpacks_and_copies(op):
                absorbs = {name: op.words[0].operands.pop(name) for name in ("absorb", "hash")}
                load = Word(LOAD, {**span(op.stores[0]), **absorbs})
                task.ops[at] = Op([load], op.source, loads=op.stores[:1])
                tasks.insert(tasks.index(task), Task([op]))
        _postpone(tasks, task)


def _unpacks_and_copies(op: Op) -> bool:
    return bool(op.stores and op.words[0].number("to_sampler"))


def _postpone(tasks: list[Task], task: Task) -> list[Task]:
    """Moves it to just before the first step that needs it. Gives those that it passed."""
    start = tasks.index(task)
    tasks.remove(task)
    waiting = (at for at in range(start, len(tasks)) if must_follow(tasks[at], task))
    end = next(waiting, len(tasks))
    tasks.insert(end, task)
    return tasks[start:end]


def _loads(task: Task) -> list[Bytes]:
    return [data for op in filter(None, [task.seed, *task.ops]) for data in op.loads]


def _stores(task: Task) -> list[Bytes]:
    return [data for op in task.ops for data in op.stores]


def must_follow(later: Task, task: Task, outputs_in_order: bool = True) -> bool:
    """Whether bytes or a check keep the two in order. Separate outputs need none for the result."""
    pairs = [
        *product(_stores(task), _loads(later)),
        *product(_loads(task), _stores(later)),
    ]
    outputs = list(product(_stores(task), _stores(later)))
    pairs += [(a, b) for a, b in outputs if outputs_in_order or a.overlaps(b)]
    # Any two accesses to the host's memory keep their order, if one of them writes.
    clashes = any(a.overlaps(b) or Buffer.STASH not in (a.buffer, b.buffer) for a, b in pairs)
    acts_on_it = any(check in task.ops for op in later.ops for check in op.checks)
    return clashes or acts_on_it or any(op.role in (Role.FENCE, Role.ATTEMPT) for op in later.ops)
