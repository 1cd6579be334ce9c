"""Work that is done ahead of its place in a program, as far ahead as the profile gains by it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from kyanite._asm.errors import AssemblyError
from kyanite._asm.ir import Bytes, Decoded, Keep, Listing, Op, Part, Poly, Role, Task, Word
from kyanite._asm.timing import layer_steps
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DECODINGS, DecodeFormat
from kyanite._spec.profiles import Profile

_HASH_AND_SAMPLE = 400  # cycles from an attempt's last commitment to its challenge, roughly


class _Decoder(Protocol):
    profile: Profile

    def stash(self, length: int) -> Bytes: ...
    def decoded(self, format: DecodeFormat, source: Bytes) -> Decoded: ...
    def run(self, decoded: Decoded) -> Decoded: ...


@dataclass(frozen=True)
class Fetched:
    """`parts` go into a hash. After that, the polynomials and the bytes behind them can be used."""

    parts: list[Part]
    polys: Iterable[Decoded]
    rest: Bytes


def fetch(p: _Decoder, source: Bytes, format: DecodeFormat, count: int) -> Fetched:
    """Decodes an input while it is hashed, if the sampler can keep up with the sponge."""
    length = 32 * DECODINGS[format].width * count
    if p.profile.codec_words > 1:
        rest = p.stash(len(source) - length)
        polys = [p.decoded(format, piece) for piece in source[:length].pieces(count)]
        return Fetched([*polys, Keep(source[length:], rest)], polys, rest)
    kept = p.stash(len(source))
    later = (p.run(p.decoded(format, piece)) for piece in kept[:length].pieces(count))
    return Fetched([Keep(source, kept)], later, kept[length:])


def across_attempts(profile: Profile, listing: Listing) -> None:
    """Lets each attempt prepare the samples that the next one starts by transforming.

    The lanes would otherwise idle while the attempt's hash is made and its result is sampled, and
    again while the next attempt's first polynomial is. So some samples and their transforms go
    before that hash, and some more samples after the transform that follows it.
    """
    tasks = listing.tasks
    top = next(at for at, task in enumerate(tasks) if task.ops[0].role is Role.ATTEMPT)
    opening = list(_sampled_and_transformed(tasks[top + 1 :]))
    depth = max(round(_HASH_AND_SAMPLE / (8 * layer_steps(profile, dsa=True))), 1)
    whole = [task for pair in opening[:depth] for task in pair]
    begun = [sample for sample, _ in opening[depth:][: 2 if profile.lanes > 1 else 0]]
    body = [task for task in tasks[top + 1 :] if task not in whole + begun]

    hashing = next((at for at, task in enumerate(body) if task.hashes), len(body))
    resumed = next((at for at in range(hashing, len(body)) if _is(body[at], isa.TRANSFORM)), None)
    if resumed is None or any(task.ops[0].role is Role.RETRY for task in body[:resumed]):
        cause = "prefetching needs a hash and then a transform before the first retry"
        raise AssemblyError(f"{tasks[top].ops[0].source}: {cause}")
    handed_on = [_result(task) for task in (*whole[1::2], *begun)]
    for op in (op for task in body[hashing:] for op in task.ops):
        if any(poly in handed_on for word in op.words for poly in word.reads):
            raise AssemblyError(f"{op.source}: uses a sample that the next attempt's has replaced")

    following: dict[Poly, Poly] = {}
    body[resumed + 1 : resumed + 1] = [_for_next(task, listing, following) for task in begun]
    body[hashing:hashing] = [_for_next(task, listing, following) for task in whole]
    listing.carried = {following[poly]: poly for poly in handed_on}
    kept = _worth_keeping(profile, body[: hashing + len(whole)])
    tasks[top:] = [*whole, *begun, *kept, tasks[top], *(task for task in body if task not in kept)]


def _worth_keeping(profile: Profile, tasks: list[Task]) -> list[Task]:
    """Samples that are the same in every attempt, spread evenly, in a quarter of the shared tiles.

    Several lanes would otherwise wait for the sponges. A key that cannot be stacked leaves half
    that room, and beside shares the tiles serve better for sampling ahead.
    """
    samples = (task for task in tasks if _is(task, isa.SAMPLE))
    same = [task for task in samples if not task.ops[0].words[0].number("add_counter")]
    room = profile.tiles_for(True).shared // (4 if profile.stacks_keys else 8)
    count = min(room, len(same)) if profile.lanes > 1 and profile.shares == 1 else 0
    return [same[-1 - at * len(same) // count] for at in reversed(range(count))]


def _is(task: Task, instruction: isa.Instruction) -> bool:
    return [word.instruction for op in task.ops for word in op.words] == [instruction]


def _result(task: Task) -> Poly:
    return task.ops[0].words[0].writes[0]


def _sampled_and_transformed(tasks: list[Task]) -> Iterator[tuple[Task, Task]]:
    """The leading pairs of a sample that takes the counter, and its transform."""
    for sample, transform in zip(tasks[::2], tasks[1::2], strict=False):
        counts = _is(sample, isa.SAMPLE) and sample.ops[0].words[0].number("add_counter")
        if not (counts and _is(transform, isa.TRANSFORM)):
            return
        if transform.ops[0].words[0].reads != [_result(sample)]:
            return
        yield sample, transform


def _for_next(task: Task, listing: Listing, following: dict[Poly, Poly]) -> Task:
    """The same step, with the values and the counter of the next attempt."""

    def again(op: Op) -> Op:
        return replace(op, words=list(map(word_again, op.words)))

    def word_again(word: Word) -> Word:
        following.update({poly: replace(poly) for poly in word.writes})
        operands = {
            name: following[value] if isinstance(value, Poly) else value
            for name, value in word.operands.items()
        }
        if word.instruction is isa.SAMPLE:
            operands["low"] = word.number("low") + listing.counter_step
        return replace(word, operands=operands)

    return Task([again(task.ops[0])], seed=task.seed and again(task.seed))
