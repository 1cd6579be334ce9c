"""ML-DSA's steps on a masked core.

A shared polynomial may be sampled, unpacked, tested for its norm, and encoded as shares or as its
HighBits. Anything else needs it in the clear, and so needs `unmask` first.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Check, Op, Poly, Role, Task, Word
from kyanite._asm.masked_keyed import MaskedProgram
from kyanite._asm.shares import Shared
from kyanite._spec import instructions as isa
from kyanite._spec.formats import (
    DECODINGS,
    ENCODINGS,
    DecodeFormat,
    DecodeKind,
    EncodeFormat,
    EncodeKind,
)
from kyanite._spec.instructions import Function, Sharing
from kyanite._spec.profiles import Profile

_SKIPPED = "which half-bytes ExpandS skips, which says nothing of those that it keeps"


class MaskedDsaProgram(MaskedProgram):
    """The norms of shared polynomials go into one shared verdict, which the next branch unmasks."""

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self._unmasked: set[Poly] = set()
        self._undecided: list[Op] = []
        self._last_verdict: list[Op] = []

    def unmask(self, poly: Poly, reason: str) -> Poly:
        if poly.secret:
            self._unmasked.add(poly)
            self.listing.declassified.append((source_line(), reason))
        return poly

    def sample(
        self,
        format: DecodeFormat,
        function: Function,
        seed: Bytes,
        nonce: bytes = b"",
        add_counter: bool = False,
    ) -> Poly:
        result = super().sample(format, function, seed, nonce, add_counter)
        if result.secret and DECODINGS[format].kind is DecodeKind.DSA_BOUNDED:
            self.listing.declassified.append((source_line(), _SKIPPED))
        return result

    # Arithmetic

    def add(self, a: Poly, b: Poly) -> Poly:
        # The lanes give a public addend to one share alone, but any other operand to both.
        return super().add(b, a) if a.dsa and a.secret and not b.secret else super().add(a, b)

    def _lanes(self, instruction: isa.Instruction, **operands: int | Poly) -> Poly:
        result = super()._lanes(instruction, **operands)
        secrets = {each for each in operands.values() if isinstance(each, Poly) and each.secret}
        if secrets and secrets <= self._unmasked:
            self._unmasked.add(result)
        return result

    # Encodings

    def _is_for_gadgets(self, format: EncodeFormat, poly: Poly, data: Bytes) -> bool:
        is_high = poly.secret and ENCODINGS[format].kind is EncodeKind.DSA_HIGH
        return not poly.dsa or isinstance(data, Shared) or is_high

    def _add_task(self, task: Task) -> None:
        for op in task.ops:
            for packing in (each for each in op.words if each.instruction is isa.PACK):
                if packing.reads[0].dsa and "sharing" not in packing.operands:
                    self._choose_sharing(op, packing)
        super()._add_task(task)

    def _choose_sharing(self, op: Op, packing: Word) -> None:
        (poly,), format = packing.reads, EncodeFormat(packing.number("format"))
        if not poly.secret:
            packing.operands["sharing"] = Sharing.PUBLIC
        elif ENCODINGS[format].kind in (EncodeKind.DSA_NORM, EncodeKind.DSA_LOW_NORM):
            packing.operands["sharing"] = Sharing.COMPARED
            op.rejects, op.checks = False, list(self._last_verdict)
            self._undecided.append(op)
        elif poly in self._unmasked:
            packing.operands["sharing"] = Sharing.REVEALED
            op.unmasks = True
        else:
            raise refuse(f"no gadget does {format.name} on shares; see `unmask`")

    # Decisions

    def retry_unless_all(self, checks: Iterable[Check], reason: str) -> None:
        self.retry_unless(*[self.declassify(check, reason) for check in checks])

    def _branch(self, role: Role, branch: Word, checks: Sequence[Check]) -> None:
        if self._undecided:
            *earlier, last = self._undecided
            given = {check.op: check for check in checks}
            for op in self._undecided:
                if op not in given or given[op].secret:
                    raise refuse(f"the verdict would also show the secret check from {op.source}")
            last.words[-1].operands["sharing"] = Sharing.REVEALED
            last.rejects, last.checks = True, last.checks + earlier
            checks = [check for check in checks if check.op not in earlier]
            self._undecided, self._last_verdict = [], [last]
        super()._branch(role, branch, checks)

    def _finish(self) -> None:
        if self._undecided:
            raise refuse(f"nothing acts on the check from {self._undecided[0].source}")
        super()._finish()
