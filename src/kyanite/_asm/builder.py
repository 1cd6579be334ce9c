"""The language that microcode is written in.

A program is a Python function that calls a builder's methods in an order that would be right if
each ran to its end before the next. The assembler finds the overlap. Earlier lines get the first
choice of units and memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from kyanite._asm import fusion, idle_lanes, ordering, prefetch
from kyanite._asm.arithmetic import Arithmetic
from kyanite._asm.decisions import Decisions
from kyanite._asm.errors import source_line
from kyanite._asm.ir import Bytes, Check, Decoded, Keep, Message, Op, Part, Poly, Word
from kyanite._asm.keyed import Keyed
from kyanite._asm.ladders import Ladders
from kyanite._asm.memory import span
from kyanite._asm.recorder import word
from kyanite._asm.strings import skip, skippable
from kyanite._asm.vectors import Vectors
from kyanite._spec import instructions as isa
from kyanite._spec import rows
from kyanite._spec.formats import ENCODINGS, DecodeFormat, EncodeFormat, EncodeKind
from kyanite._spec.instructions import Action, Buffer, Condition, Sink

__all__ = ["Builder", "Check", "Decoded", "Keep", "Message", "Part", "Program"]

_HINTS = Bytes(Buffer.STASH, isa.LARGEST_STASH_BYTES, 1)  # stands for the hint memories


class Builder(Decisions, Arithmetic):
    """The operations that any program may use. Each checks its arguments."""


class Program(Builder, Keyed, Ladders, Vectors):
    """Adds private operations for the shipped programs, whose misuse nothing detects.

    Those that speak of shares do nothing more here than a core without shares needs.
    """

    def room(self, *parts: rows.Part, align: int = isa.OFFSET_UNIT) -> Bytes:
        """`stash`, for public and secret values one after another."""
        return self.stash(sum(part.length for part in parts), align)

    def reveal(self, target: Bytes, reason: str) -> Bytes:
        """Lets the next write to `target` fill its public bytes from a secret."""
        return target

    def unmask(self, poly: Poly, reason: str) -> Poly:
        """Lets later steps encode a secret polynomial, or its sum with a public one, unmasked."""
        return poly

    def retry_unless_all(self, checks: Iterable[Check], reason: str) -> None:
        """Starts a new attempt if a secret check fails: at once, or with shares after the last."""
        for check in checks:
            self.retry_unless(self.declassify(check, reason))

    def used_once(self, secret: Bytes) -> Bytes:
        """States that the host never gives this secret twice, so that its shares are fresh."""
        return secret

    def refresh(self, secret: Bytes) -> Bytes:
        """`copy` into new room, as new shares."""
        return self.copy(secret)

    def fetch(self, source: Bytes, format: DecodeFormat, count: int) -> prefetch.Fetched:
        """An input that is hashed first and used later: `count` polynomials, then other bytes."""
        return prefetch.fetch(self, source, format, count)

    def side_by_side(self, *halves: Callable[[Program], None]) -> None:
        """Two routines that do not depend on each other, and that each end with a hash."""
        ordering.side_by_side(self, halves, fusion.fuse)

    def begin_prefetched_attempts(self, counter_step: int) -> None:
        """`begin_attempts`, where an attempt may make the first samples of the next."""
        self.begin_attempts(counter_step)
        self.listing.prefetches = True

    def _finish(self) -> None:
        super()._finish()
        if idle_lanes.have_time(self.profile):
            idle_lanes.transform_message_early(self.listing)
        if self.listing.prefetches:
            prefetch.across_attempts(self.profile, self.listing)

    def decoded(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Decoded:
        """An `unpack` that is not done yet, to be a part of a hash or given to `run`."""
        return self._decoded(format, source, copy)

    def run(self, decoded: Decoded) -> Decoded:
        """Unpacks without hashing."""
        self._add(decoded.op)
        return decoded

    def replace_by_external_mu(self, mu: Bytes) -> None:
        """Overwrites `mu` with MESSAGE if the command's format says that MESSAGE is μ."""
        op = self._load(super().buffer(Buffer.MESSAGE, len(mu)), copy=mu)
        words = [*op.words, Word(isa.CONTROL, {"action": Action.WAIT}, drains=isa.Unit.STORE)]
        op.words = [skip(Condition.NOT_MU, len(words) + 1), *map(skippable, words)]
        self._add(op)

    def limit_hints(self, omega: int) -> None:
        """Sets the number of hints that a signature has room for."""
        limit = word(isa.CONTROL, action=Action.HINT_LIMIT, value=omega)
        self._add_hint_op(Op([limit], source_line()))

    def load_hints(self, source: Bytes) -> None:
        """Loads a signature's hints for `use_hints`."""
        op = self._load(source, to_store=1)
        length = span(Bytes(Buffer.STASH, 0, len(source)))
        op.words.append(word(isa.STORE, **length, source=isa.Source.LOAD, sink=Sink.HINTS))
        self._add_hint_op(op)

    def use_hints(self, format: EncodeFormat, index: int, poly: Poly, target: Bytes) -> Check:
        """Encodes UseHint of a polynomial. Fails if its hints are malformed."""
        op = self._pack(format, poly, target)
        op.words[0].operands["index"] = index
        op.rejects = True
        return Check(self._add_hint_op(op), False)

    def compare_high_bits(self, format: EncodeFormat, index: int, poly: Poly) -> Check:
        """Passes a polynomial to the hint encoder. Fails if there are too many hints."""
        op = Op([word(isa.PACK, src=poly, format=format, index=index)], source_line())
        op.rejects = ENCODINGS[format].kind == EncodeKind.DSA_HINT_MAKE
        return Check(self._add_hint_op(op), op.rejects and poly.secret)

    def store_hints(self, target: Bytes) -> None:
        """Writes the hints that were made."""
        store = word(isa.STORE, **span(target), source=isa.Source.HINTS)
        self._add_hint_op(Op([store], source_line(), stores=[target]))

    def _add_hint_op(self, op: Op) -> Op:
        op.stores.append(_HINTS)
        return self._add(op)
