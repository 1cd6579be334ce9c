"""The language's cSHAKE (SP 800-185), for the programs in ROM that hash under a key."""

from __future__ import annotations

from dataclasses import dataclass, replace

from kyanite._asm.contract import Contract
from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Check, Message, Op, Task
from kyanite._asm.memory import require_whole_words, span
from kyanite._asm.recorder import word
from kyanite._asm.strings import Strings
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Absorb, Buffer, Form, Function, Sink, Source


@dataclass(frozen=True)
class Length:
    """left_encode, or right_encode, of the bits of an argument whose length the host chooses."""

    of: Bytes
    right: bool = False


@dataclass(frozen=True)
class Attributes:
    """Two bytes: the kind, parameter set and rights of the key that is made, or wrapped."""


@dataclass(frozen=True)
class Padded:
    """A part, and then zeros to the end of the block, as bytepad adds them."""

    part: Piece


@dataclass(frozen=True)
class Halves:
    """The two shares of a secret, as strings of equal length. Only a masked core takes them."""

    first: Bytes
    second: Bytes


Piece = Bytes | Message | bytes | Length | Attributes | Padded | Halves


class Keyed(Strings, Contract):
    """The pieces are all that cSHAKE pads: its caller encodes the name and the customisation."""

    def cshake(
        self, function: Function, *pieces: Piece, into: Bytes, plus: Bytes | None = None
    ) -> Bytes:
        """Writes the output, or its XOR with `plus`."""
        ops, secret = self._absorb_pieces(function, pieces)
        output = Op([], source_line()) if plus is None else self._load(plus, to_store=1)
        if plus is not None and plus.length != into.length:
            raise refuse(f"adds {len(plus)} bytes to {len(into)}")
        source = Source.SPONGE if plus is None else Source.MIXED
        output.words.append(word(isa.STORE, **span(into), source=source))
        output.stores.append(into)
        self._memory.write(into, secret)
        self._add_cshake(ops, output, into)
        return into

    def compare_cshake(self, expected: Bytes, function: Function, *pieces: Piece) -> Check:
        """Fails unless the bytes are the output."""
        require_whole_words(expected, "what is compared")
        ops, secret = self._absorb_pieces(function, pieces)
        output = self._load(expected, to_store=1)
        length = span(Bytes(Buffer.STASH, 0, len(expected)))
        output.words.append(word(isa.STORE, **length, source=Source.SPONGE, sink=Sink.COMPARE))
        output.rejects = True
        self._add_cshake(ops, output, expected)
        return Check(output, secret)

    def _add_cshake(self, ops: list[Op], output: Op, result: Bytes) -> None:
        self._add_task(Task([*ops, output], hashes=True))

    def _absorb_pieces(
        self, function: Function, pieces: tuple[Piece, ...]
    ) -> tuple[list[Op], bool]:
        *leading, last = pieces
        ops = [op for piece in leading for op in self._piece(piece, function, Absorb.MORE)]
        ops += self._piece(last, function, Absorb.CSHAKE)
        return ops, any(self._memory.is_secret(data) for op in ops for data in op.loads)

    def _piece(self, piece: Piece, function: Function, absorb: Absorb) -> list[Op]:
        literal = word(isa.LITERAL, count=2, absorb=absorb, hash=function)
        match piece:
            case Padded() if absorb is Absorb.MORE:
                return self._piece(piece.part, function, Absorb.BLOCK)
            case Padded() | Halves():
                raise refuse("zeros cannot end a message, and only a masked core takes halves")
            case Length():
                high, low = divmod(self._longest(piece.of), 256)
                form = Form.RIGHT_LENGTH if piece.right else Form.LEFT_LENGTH
                more = {"form": form, "buffer": piece.of.buffer, "low": low, "high": high}
                return [Op([replace(literal, operands=literal.operands | more)], source_line())]
            case Attributes():
                literal.operands["form"] = Form.ATTRIBUTES
                return [Op([literal], source_line())]
        return [self._absorb(piece, function, absorb)]

    def _longest(self, data: Bytes) -> int:
        """The row's limit, which the hardware then holds the buffer to."""
        argument = self._row and self._row.in_buffer(data.buffer)
        if not (self._row and argument) or data.length is not None:
            raise refuse("`Length` takes a whole argument, of a length that the host chooses")
        longest = min(argument.layout_for(each).up_to for each in self._row.sets)
        if 8 * longest >> 16:
            raise refuse(f"the bits of {argument.name} may not fit two bytes")
        return longest
