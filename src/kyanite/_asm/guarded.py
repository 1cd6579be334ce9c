"""The language on a core that runs each command twice, and compares what the two runs write."""

from __future__ import annotations

from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Op
from kyanite._asm.memory import span
from kyanite._asm.recorder import word
from kyanite._asm.refreshing import RefreshingProgram
from kyanite._asm.shares import Shared, secrecies
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer
from kyanite._spec.rows import Secrecy


class GuardedProgram(RefreshingProgram):
    """Tells the guard which outputs are shares, and gives it μ to keep."""

    def replace_by_external_mu(self, mu: Bytes) -> None:
        super().replace_by_external_mu(mu)
        op = self._load(mu, to_store=1)
        kept = span(Bytes(Buffer.MESSAGE, 0, len(mu)))
        op.words.append(word(isa.STORE, **kept, source=isa.Source.LOAD))
        self._add(op)

    def _finish(self) -> None:
        super()._finish()
        for op in self.listing.ops:
            _mark_shares(op)


def _mark_shares(op: Op) -> None:
    """A PACK says so already."""
    shared = [
        data for data in op.stores if isinstance(data, Shared) and data.buffer != Buffer.STASH
    ]
    for store in (each for each in op.words if each.instruction is isa.STORE and shared):
        if secrecies(shared[0]) != {Secrecy.XOR}:
            raise refuse(f"{op.source or source_line()} writes shares and other bytes at once")
        store.operands["shares"] = 1
