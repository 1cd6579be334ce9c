"""Lets neighbouring transforms alternate their layers, where one alone leaves gaps in the pipeline.

A transform joins the next one of its kind by moving down to it, with all that depends on it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kyanite._asm.ir import Listing, Op, Poly, Role, Task, Word
from kyanite._asm.ordering import must_follow
from kyanite._asm.plan import Groups
from kyanite._asm.timing import LANE_LATENCY, layer_steps
from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic

_PASSABLE = (Role.PLAIN, Role.REQUIRE)
_SIZES: dict[Groups, Callable[[int], list[int]]] = {
    "alone": lambda count: [1] * count,
    "pairs": lambda count: _pairs(count),
    "first alone": lambda count: [1, *_pairs(count - 1)],
    "last alone": lambda count: [*_pairs(count - 1), 1],
    "twos": lambda count: [2] * ((count - 1) // 2) + [1] * (2 - count % 2),
}


def _part_groups(listing: Listing) -> None:
    """Gives each transform a task of its own."""
    tasks = []
    for task in listing.tasks:
        words = task.ops[0].words
        if _transform(task):
            tasks += [Task([Op([each], task.ops[0].source)]) for each in words]
            words[0].operands.pop("paired", None)
        else:
            tasks.append(task)
    listing.tasks = tasks


def group_transforms(profile: Profile, listing: Listing) -> None:
    """Replaces the pairs that `ntts` made."""
    if profile.arithmetic is not Arithmetic.LANES:
        return
    _part_groups(listing)
    for inverse, groups in enumerate((listing.plan.forward, listing.plan.inverse)):
        for run in list(_runs(profile, listing.tasks, inverse)):
            steps = layer_steps(profile, run[0].ops[0].words[0].reads[0].dsa)
            gaps = steps < LANE_LATENCY + steps // 2
            for size in _SIZES[groups if gaps else "alone"](len(run)):
                first, *others = run[:size]
                for other in others:
                    first = _join(listing.tasks, first, other)
                run = run[size:]


def _pairs(count: int) -> list[int]:
    return [1] * count if count < 2 else [2] * (count // 2 - 1) + [2 + count % 2]


def _transform(task: Task) -> Word | None:
    words = task.ops[0].words
    return words[0] if words and words[0].instruction is isa.TRANSFORM else None


def _runs(profile: Profile, tasks: list[Task], inverse: int) -> Iterator[list[Task]]:
    """Transforms in that direction, each of which could join the one before it."""
    run: list[Task] = []
    for task in tasks:
        if (word := _transform(task)) and word.number("inverse") == inverse:
            if run and not _can_join(profile, tasks, run[-2:], task):
                yield run
                run = []
            run.append(task)
    if run:
        yield run


def _can_join(profile: Profile, tasks: list[Task], group: list[Task], later: Task) -> bool:
    (before,), (after,) = group[-1].ops, later.ops
    between = tasks[tasks.index(group[-1]) + 1 : tasks.index(later)]
    words = [word for task in between for op in task.ops for word in op.words]
    if any(task.hashes or task.ops[0].role not in _PASSABLE for task in between):
        return False
    if any(word.instruction is isa.TRANSFORM for word in words):
        return False
    # A forward transform's input may come late, unless it is the next of the same vector.
    apart = before.source != after.source or any(word.polys("w") for word in words)
    if apart and not after.words[0].number("inverse"):
        return False
    # Where samples set the pace and results queue for the packer, a small gap is the lesser loss.
    small_gap = layer_steps(profile, after.words[0].reads[0].dsa) >= LANE_LATENCY
    sampled = after.words[0].polys("addend") and any(task.seed for task in between)
    packs = sum(word.instruction is isa.PACK for word in words)
    if small_gap and after.words[0].number("inverse") and (sampled or packs > 1):
        return False
    follows = _follower(*group)
    passed = tasks[tasks.index(group[0]) + 1 : tasks.index(later) + 1]
    alike = all(before.words[0].number(n) == after.words[0].number(n) for n in ("dsa", "begun"))
    return alike and not [follows(task) for task in passed][-1]


def _follower(*leaders: Task) -> Callable[[Task], bool]:
    """Gives what tells, of each later task in turn, whether it must stay behind these."""
    moved: list[Task] = []
    made: set[Poly] = set()

    def take(task: Task) -> None:
        moved.append(task)
        made.update(poly for op in task.ops for word in op.words for poly in word.writes)

    def follows(task: Task) -> bool:
        reads = (poly for op in task.ops for word in op.words for poly in word.reads)
        # One flag serves all checks, so they keep their order among the steps that act on them.
        ordered = any(_flags(each) for each in moved) and _flags(task)
        if ordered or made.intersection(reads) or any(must_follow(task, each) for each in moved):
            take(task)
            return True
        return False

    for leader in leaders:
        take(leader)
    return follows


def _flags(task: Task) -> bool:
    return any(op.rejects or op.role is not Role.PLAIN for op in task.ops)


def _join(tasks: list[Task], group: Task, later: Task) -> Task:
    start, end = tasks.index(group), tasks.index(later)
    follows = _follower(group)
    between = tasks[start + 1 : end]
    behind = [task for task in between if follows(task)]
    words = group.ops[0].words + later.ops[0].words
    words[-2].operands["paired"] = 1
    joined = Task([Op(words, group.ops[0].source)])
    tasks[start : end + 1] = [*(task for task in between if task not in behind), joined, *behind]
    return joined
