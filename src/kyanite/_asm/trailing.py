"""Hashes a polynomial's bytes while they are being packed, where a LOAD can trail a PACK."""

from __future__ import annotations

from dataclasses import replace

from kyanite._asm.ir import Listing, Op, Task, Word
from kyanite._asm.memory import place
from kyanite._asm.plan import Plan
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer, PackSink, Sink, Source
from kyanite._spec.profiles import Profile

LEAD = 16  # cycles from a PACK's start until its first bytes can be read


def can_trail(profile: Profile, plan: Plan, word: Word, earlier: Word) -> bool:
    """A LOAD that also feeds the store unit would have to wait for the PACK anyway."""
    hashes = word.instruction is isa.LOAD and word.number("absorb") and not word.number("to_store")
    if not (profile.trailing_loads and hashes and word.number("buffer") == Buffer.STASH):
        return False
    if earlier.instruction is isa.PACK:
        return earlier.number("sink") in (PackSink.WRITE, PackSink.MIRROR)
    digest = earlier.instruction is isa.STORE and earlier.number("source") == Source.SPONGE
    return digest and earlier.number("sink") == Sink.WRITE and bool(plan.trails_digests)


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
                # It comes after all that the hash needs, and so takes the store unit's spare time.
                listing.tasks.insert(listing.tasks.index(task), Task([again]))


def _is_pack(op: Op) -> bool:
    return op.words[0].instruction is isa.PACK
