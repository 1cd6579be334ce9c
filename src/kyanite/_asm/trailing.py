"""Hashes a polynomial's bytes while they are being packed, where a LOAD can trail a PACK."""

from __future__ import annotations

from dataclasses import replace

from kyanite._asm.ir import Listing, Op, Task, Word
from kyanite._asm.memory import place
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer, PackSink, Sink, Source
from kyanite._spec.profiles import Profile

LEAD = 16  # cycles from a PACK's start until its first bytes can be read


def can_trail(profile: Profile, word: Word, earlier: Word) -> bool:
    """A LOAD that also feeds the store unit would have to wait for the PACK anyway."""
    hashes = word.instruction is isa.LOAD and word.number("absorb") and not word.number("to_store")
    if not (profile.trailing_loads and hashes and word.number("buffer") == Buffer.STASH):
        return False
    if earlier.instruction is isa.PACK:
        return earlier.number("sink") in (PackSink.WRITE, PackSink.MIRROR)
    # Behind a digest it gains ten cycles, which count for little beside one lane's transforms.
    # A second sponge's seed would have to wait for it.
    digest = earlier.instruction is isa.STORE and earlier.number("source") == Source.SPONGE
    worthwhile = profile.lanes > 1 and profile.sponges == 1
    return digest and earlier.number("sink") == Sink.WRITE and worthwhile


def pack_twice(listing: Listing) -> None:
    """Where a hash also copies packed bytes, a second PACK makes that copy."""
    packs = {op.stores[-1]: op for op in listing.ops if op.stores and _is_pack(op)}
    for task in [task for task in listing.tasks if task.hashes]:
        for op in task.ops:
            if len(op.words) == 2 and op.stores and op.loads and op.loads[0] in packs:
                packing = packs[op.loads[0]]
                operands = packing.words[0].operands | place(*op.stores) | {"sink": PackSink.WRITE}
                again = Op([replace(packing.words[0], operands=operands)], op.source)
                again.stores, op.stores, op.words = op.stores, [], op.words[:1]
                op.words[0].operands["to_store"] = 0
                at = next(at for at, each in enumerate(listing.tasks) if packing in each.ops)
                listing.tasks.insert(at + 1, Task([again]))


def _is_pack(op: Op) -> bool:
    return op.words[0].instruction is isa.PACK
