"""Trades time for memory: makes a polynomial again where it is used, and keeps only its bytes.

A polynomial qualifies if all that went into it is bytes and the lanes' steps, as with ML-DSA's ŝ₁,
ŝ₂, t̂₀ and t̂₁. Packed, it takes between an eighth and a half of a tile. The assembler does this only
for a program that does not fit otherwise, and for no more lines of it than it must.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from kyanite._asm.errors import AssemblyError
from kyanite._asm.ir import Bytes, Listing, Op, Poly, Task, Word
from kyanite._asm.memory import span
from kyanite._asm.recorder import word
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer
from kyanite._spec.profiles import Profile


def _reads(op: Op) -> list[Poly]:
    return [poly for each in op.words for poly in each.reads]


def _unpacks(op: Op) -> Word | None:
    return next((each for each in op.words if each.instruction is isa.UNPACK), None)


def _on_lanes(op: Op) -> bool:
    return any(each.instruction.unit == "lanes" for each in op.words)


class _Room:
    """The part of the stash that a program leaves free.

    A slot's key lies at the top, downwards. Each part of it is read once, and is free from then on.
    """

    def __init__(self, profile: Profile, listing: Listing) -> None:
        self._listing = listing
        self._size = profile.stash_bytes
        self._free = set(self._lines(listing.stash_bytes, self._size - listing.key_bytes))

    @staticmethod
    def _lines(start: int, end: int) -> range:
        return range(-(-start // isa.OFFSET_UNIT), end // isa.OFFSET_UNIT)

    def after_reading(self, op: Op) -> None:
        for data in op.loads:
            if data.buffer == Buffer.PRIVATE_KEY and self._listing.key_bytes:
                top = self._size - data.offset
                self._free.update(self._lines(top - len(data), top))
                op.vacates.append(Bytes(Buffer.STASH, top - len(data), len(data)))

    def take(self, length: int, source: str) -> Bytes:
        count = length // isa.OFFSET_UNIT
        for first in sorted(self._free):
            if self._free.issuperset(lines := range(first, first + count)):
                self._free.difference_update(lines)
                data = Bytes(Buffer.STASH, first * isa.OFFSET_UNIT, length)
                self._listing.stash_bytes = max(self._listing.stash_bytes, data.offset + length)
                return data
        raise AssemblyError(f"{source}: neither a tile nor the stash has room for this polynomial")


class Recomputation:
    """What one program could make again."""

    def __init__(self, profile: Profile, listing: Listing) -> None:
        self._profile, self._listing = profile, listing
        self._maker: dict[Poly, Op] = {}
        self._reader: dict[Poly, Op] = {}  # the first that needs more than bytes too
        for op in listing.ops:
            known = [poly for poly in _reads(op) if poly in self._maker]
            if _unpacks(op) or (_on_lanes(op) and known == _reads(op)):
                self._maker |= {poly: op for each in op.words for poly in each.writes}
            elif _on_lanes(op):
                self._reader |= {poly: op for poly in known if poly not in self._reader}

    def by_line(self) -> list[list[Poly]]:
        """The candidates of each source line. Those that are needed last come first.

        They wait the longest, and an attempt that is rejected often ends before it makes them.
        """
        lines: dict[str, list[Poly]] = defaultdict(list)
        for poly in reversed(self._reader):
            lines[self._maker[poly].source].insert(0, poly)
        return list(lines.values())

    def apply(self, polys: list[Poly]) -> None:
        """Moves the making of these polynomials to just before their first use."""
        steps = {poly: self._steps(poly) for poly in polys}
        moved = {op for ops in steps.values() for op in ops}
        kept = self._keep_bytes({op for op in moved if _unpacks(op)})
        tasks = self._listing.tasks
        for poly, ops in steps.items():
            at = next(at for at, task in enumerate(tasks) if self._reader[poly] in task.ops)
            again: dict[Poly, Poly] = {}
            remade = [Task([_again(op, kept.get(op), again)]) for op in ops]
            for op in (op for task in tasks[at:] for op in task.ops):
                for each in op.words:
                    each.operands = _renamed(each, {poly: again[poly]})
            tasks[at:at] = remade
        self._drop_unused(moved)

    def _steps(self, poly: Poly) -> list[Op]:
        op = self._maker[poly]
        return [*dict.fromkeys(step for each in _reads(op) for step in self._steps(each)), op]

    def _keep_bytes(self, unpacking: set[Op]) -> dict[Op, Bytes]:
        """Has each copy its bytes into the stash, since the host's memory is read only once."""
        room = _Room(self._profile, self._listing)
        kept = {}
        for op in self._listing.ops:
            if op in unpacking:
                (source,) = op.loads
                if source.buffer != Buffer.STASH and not op.stores:
                    op.stores.append(room.take(len(source), op.source))
                    op.words[0].operands["to_store"] = 1
                    op.words.insert(1, word(isa.STORE, **span(*op.stores), source=isa.Source.LOAD))
                kept[op] = source if source.buffer == Buffer.STASH else op.stores[0]
            room.after_reading(op)
        return kept

    def _drop_unused(self, moved: set[Op]) -> None:
        """Leaves of the first making only the copies, and what its checks need."""
        used: set[Poly] = set()
        for op in reversed(self._listing.ops):
            if op in moved and not op.rejects:
                op.words = [each for each in op.words if used.issuperset(each.writes)]
                if op.words and not _on_lanes(op) and not _unpacks(op):
                    op.words[0].operands["to_sampler"] = 0
                    if not (op.stores or op.words[0].operands.get("absorb")):
                        op.words = []
            used.update(_reads(op))
        gone = {op for op in moved if not op.words}
        self._listing.tasks = [task for task in self._listing.tasks if task.ops[0] not in gone]


def _renamed(each: Word, names: dict[Poly, Poly]) -> dict[str, int | Poly]:
    return {
        name: names.get(value, value) if isinstance(value, Poly) else value
        for name, value in each.operands.items()
    }


def _again(op: Op, kept: Bytes | None, names: dict[Poly, Poly]) -> Op:
    """The same step with new results, which it adds to `names`. An unpack reads the kept bytes."""
    step = _unpacks(op) or op.words[0]
    names |= {poly: replace(poly) for poly in step.writes}
    words = [replace(step, operands=_renamed(step, names))]
    if kept is None:
        return Op(words, op.source)
    return Op([word(isa.LOAD, **span(kept), to_sampler=1), *words], op.source, loads=[kept])
