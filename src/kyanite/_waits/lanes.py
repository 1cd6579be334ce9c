"""The arithmetic unit's instructions, and the hazards inside the lanes, which no wait can mend.

The facts are those of kyanite_poly_control.sv and kyanite_saber_unit.sv.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache

from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic
from kyanite._waits import places
from kyanite._waits.job import Job, Order, Passes, Tile, whole_words
from kyanite._waits.places import Places
from kyanite._waits.words import Malformed, Word

LATENCY = 13  # cycles from a step's read to the first read that sees its result
LARGEST_GROUP = 3  # of transforms whose layers alternate


def _union(tiles: Iterable[Tile]) -> Places:
    return sum({tile.places for tile in tiles})


def _job(sources: Iterable[Tile], targets: Iterable[Tile], whole: bool) -> Job:
    return Job(isa.Unit.LANES, _union(sources), _union(targets), whole_words=whole)


def _multiplier(profile: Profile, word: Word) -> Job:
    """It runs one instruction at a time, and retires each after its last access."""

    def tiles(*names: str) -> list[Tile]:
        return [Tile.of(profile, word.operands[name] | isa.SHARED_MEMORY, True) for name in names]

    if word.instruction is isa.MAC:
        return _job(tiles("v", "w"), [], True)
    if word.instruction is not isa.SCALE:
        raise Malformed(f"is not one that {profile.name} has")
    return _job(tiles("u") if word.operands["has_u"] else [], tiles("dst"), True)


def _passes(profile: Profile, word: Word) -> Passes:
    operands = word.operands
    whole = whole_words(profile, bool(operands.get("dsa", word.instruction is isa.MAC)))

    def tile(name: str) -> Tile:
        return Tile.of(profile, operands[name], whole)

    _require_offered(profile, word, whole)
    prompt = bool(operands["prompt"])
    if word.instruction is not isa.TRANSFORM:
        names = ["v"] + ["u"] * operands["has_u"] + ["w"] * ("w" in operands)
        names += ["y"] * operands.get("has_y", 0)
        sources = tuple(dict.fromkeys(map(tile, names)))
        banks: dict[tuple[bool, int], Tile] = {}
        for source in sources:
            if (other := banks.setdefault((source.shared, source.number % 2), source)) != source:
                raise Malformed(f"reads {other} and {source} from one bank at once")
        return Passes(profile.lanes, Order.POINTWISE, sources, (tile("dst"),), prompt=prompt)

    targets = [tile("dst")]
    if operands["has_copy"]:
        targets.append(Tile.of(profile, operands["copy"] | isa.SHARED_MEMORY, whole))
        if targets[0].shared or (targets[0].number ^ targets[1].number) % 2:
            raise Malformed(f"cannot write {targets[0]} and {targets[1]} at once")
    forward = Order.BEGUN if operands["begun"] else Order.FORWARD
    order = Order.INVERSE if operands["inverse"] else forward
    leads_pair = (
        profile.lanes > 2 and profile.arithmetic is Arithmetic.LANES and bool(operands["paired"])
    )
    sources = (tile("v"),)
    if operands["has_addend"]:
        sources += (Tile.of(profile, operands["addend"] | isa.SHARED_MEMORY, whole),)
        if targets[0].shared:
            raise Malformed(f"reads {targets[0]} and {sources[1]} from one memory at once")
    return Passes(profile.lanes, order, sources, tuple(targets), leads_pair, prompt)


def _require_offered(profile: Profile, word: Word, dsa: bool) -> None:
    """Lanes would ignore what belongs to a fused pass that they lack."""
    paired = word.instruction in (isa.MAC_PAIR, isa.MAC_CROSS)
    if paired and not (profile.fused_passes and not dsa):
        raise Malformed(f"is not one that {profile.name} has")
    offered = {
        "has_addend": profile.completes_inverse and word.operands.get("inverse"),
        "digit": profile.stacks_keys and dsa,
        "has_y": paired,
        "prompt": profile.completes_inverse,
        "begun": profile.completes_inverse and dsa and not word.operands.get("inverse"),
    }
    for name in (name for name in offered if word.operands.get(name) and not offered[name]):
        raise Malformed(f"has {name}, which {profile.name} does not have there")


def _shuffled(profile: Profile, word: Word) -> Job:
    """Every pass drains the pipeline, and takes its order from the mask generator."""
    passes = _passes(profile, word)
    job = _job(passes.sources, passes.targets, passes.targets[0].whole_words)
    job.reads |= places.MASKS
    return job


def _ascending(profile: Profile, word: Word) -> Job:
    """A pointwise pass retires with its first row, and stays ahead of whoever starts there.

    So does the last layer of a complete inverse transform, which no longer needs `v`.
    """
    passes = _passes(profile, word)
    job = _job(passes.sources, passes.targets, passes.targets[0].whole_words)
    job.passes = passes
    completes = passes.order is Order.INVERSE and profile.completes_inverse
    job.retires_early = completes or passes.order is Order.POINTWISE
    if job.retires_early:
        tiles = {*passes.sources[completes:], *passes.targets}
        job.behind = sum(tile.places - tile.first_half for tile in tiles)
    return job


def _halved(profile: Profile, word: Word) -> Job:
    """The lanes themselves keep a shuffled pass clear of any pass before or after it."""
    return (_ascending if word.operands["prompt"] else _shuffled)(profile, word)


_KINDS = {
    Arithmetic.LANES: _ascending,
    Arithmetic.SHUFFLED_LANES: _shuffled,
    Arithmetic.HALVED_LANES: _halved,
    Arithmetic.SCHOOLBOOK: _multiplier,
    Arithmetic.KARATSUBA: _multiplier,
}


def job(profile: Profile, word: Word, _: bool) -> Job:
    return _KINDS[profile.arithmetic](profile, word)


def _steps(lanes: int, tile: Tile, order: Order, last: bool) -> Mapping[tuple[int, int], int]:
    """For each bank and address of a tile, the step at which the first or last pass is there."""
    rows = tile.words // lanes

    def step(row: int) -> int:
        if order is Order.POINTWISE:
            return row
        # A forward transform's butterflies narrow down to neighbours, and an inverse one's widen.
        if last != (order is Order.INVERSE):
            return row // 2
        span = rows // (8 if order is Order.BEGUN else 2)
        return row // (2 * span) * span + row % span

    return {
        ((tile.number + row.bit_count()) % 2, (tile.number * rows + row) // 2): step(row)
        for row in range(rows)
    }


@cache
def _lag(lanes: int, target: Tile, written: Order, source: Tile, read: Order) -> int:
    """The most steps by which a row comes earlier in the reader's pass than in the writer's."""
    writes, reads = _steps(lanes, target, written, True), _steps(lanes, source, read, False)
    return max(writes[cell] - reads[cell] for cell in writes.keys() & reads.keys())


def read_too_soon(earlier: Passes, later: Passes, between: Passes | None, behind: int) -> Places:
    """Where `later` can read a row that `earlier` still has in the pipeline.

    `between` leads the group that `later` is in, and so puts a layer between the two.
    `behind` counts the transforms that follow `earlier` in its own group.
    """
    layer = earlier.layer_steps
    cycles = 2 * layer if earlier.order is Order.POINTWISE else layer
    if not (earlier.order is later.order is Order.POINTWISE or (between or later).prompt):
        cycles += max(0, LATENCY - layer)
    cycles += behind * layer + (between.layer_steps if between else 0)
    for target in earlier.targets:
        for source in later.sources:
            common = target.places & source.places
            if (
                common
                and cycles - _lag(earlier.lanes, target, earlier.order, source, later.order)
                < LATENCY
            ):
                return common
    return 0


def can_pair(first: Passes, second: Passes) -> bool:
    """The two share one count of layers."""
    same_ring = first.targets[0].whole_words == second.targets[0].whole_words
    return first.order is second.order and same_ring


def interleaved(first: Passes, second: Passes) -> Places:
    """Where a pair differs from one transform after the other. Layer 0 is the last to need `v`."""
    return _union(first.targets) & (_union(second.sources) | second.targets[0].places)
