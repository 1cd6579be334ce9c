"""cSHAKE on a masked core, where a secret may lie anywhere in the message."""

from __future__ import annotations

from dataclasses import replace

from kyanite._asm.errors import refuse
from kyanite._asm.ir import Bytes, Op, Task
from kyanite._asm.keyed import Halves, Piece
from kyanite._asm.masked import MaskedSteps
from kyanite._asm.memory import span
from kyanite._asm.recorder import word
from kyanite._asm.shares import SHARES, Shared, parts_of, secrecies, stretches
from kyanite._asm.stale import FLUSH_BYTES
from kyanite._spec import instructions as isa
from kyanite._spec import rows
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Absorb, Buffer, Function
from kyanite._spec.rows import Secrecy

_UNIT = Secrecy.XOR.value


def _units(data: Bytes) -> list[Bytes]:
    """Each 32 bytes of the value, shared or not."""
    return stretches(data) if isinstance(data, Shared) else data.pieces(len(data) // _UNIT)


class MaskedProgram(MaskedSteps):
    """A program for a masked core. `RefreshingProgram` adds the care that stored secrets need.

    In a cSHAKE, a secret must end in the block that it begins in, and follow another on a word.
    """

    def cshake(
        self, function: Function, *pieces: Piece, into: Bytes, plus: Bytes | None = None
    ) -> Bytes:
        if plus is None:
            return super().cshake(function, *pieces, into=into)
        # The XOR is a sum of polynomials of one bit a coefficient, which the gadgets can do.
        units = list(zip(_units(plus), _units(into), strict=True))
        stream = self.room(rows.Part(_UNIT * len(units), Secrecy.XOR))
        super().cshake(function, *pieces, into=stream)
        reason = self._reasons.pop(into, None)
        for (added, target), key in zip(units, _units(stream), strict=True):
            total = self.add(*(self.unpack(DecodeFormat.DECOMPRESS1, x) for x in (added, key)))
            self.pack(
                EncodeFormat.COMPRESS1, total, self.reveal(target, reason) if reason else target
            )
        return into

    def _add_cshake(self, ops: list[Op], output: Op, result: Bytes) -> None:
        opening = ops[0].words[0]
        if opening.instruction is not isa.LITERAL or opening.number("absorb") != Absorb.MORE:
            raise refuse("a masked cSHAKE begins with a constant")
        opening.operands["absorb"] = Absorb.PUBLIC
        if not isinstance(result, Shared):
            if result.length not in (_UNIT, None):
                raise refuse("a masked cSHAKE unmasks 32 bytes, or all of a buffer")
            self._unmask(result)
            output.words[-1].operands["reveal"] = 1
        elif output.rejects or secrecies(result) != {Secrecy.XOR} or len(parts_of(result)) > 2:
            raise refuse("a masked cSHAKE gives one or two 32-byte secrets, and compares none")
        for op in (*ops, output):
            op.shared = True
        self._add_task(Task([*ops, output], hashes=True))
        self._classify_stretches(result)

    def _piece(self, piece: Piece, function: Function, absorb: Absorb) -> list[Op]:
        if isinstance(piece, Halves):
            # Short shares would meet in the load unit's queue, so the wiped stash goes between.
            wiped = self.stash(FLUSH_BYTES)
            flush = Op([word(isa.LOAD, **span(wiped))], "", loads=[wiped])
            first = self._absorb(piece.first, function, Absorb.SHARE)
            ops = [first, flush, self._absorb(piece.second, function, absorb)]
            return [replace(op, in_order=True) for op in ops]
        if not isinstance(piece, Shared):
            return super()._piece(piece, function, absorb)
        if secrecies(piece) != {Secrecy.XOR}:
            raise refuse("the masked sponge takes only secrets whose shares are XORed")
        stashed = piece if piece.buffer == Buffer.STASH else self.copy(piece)
        shares = Bytes(Buffer.STASH, stashed.offset, len(stashed)).pieces(len(stashed) // _UNIT)
        modes = [Absorb.SHARE, Absorb.MORE] * (len(shares) // SHARES)
        modes[-1] = absorb
        return [self._absorb(x, function, mode) for x, mode in zip(shares, modes, strict=True)]
