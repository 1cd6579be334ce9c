"""Holds a program to its row of the table of operations."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from typing import Any, Self

from kyanite._asm.errors import AssemblyError, refuse, source_line
from kyanite._asm.ir import Bytes, Op
from kyanite._asm.memory import first_gap
from kyanite._asm.recorder import Recorder
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import key_maker
from kyanite._spec.rows import Layout, Row, Secrecy


class Contract(Recorder):
    """Gives a program its row's buffers by name, and refuses any other use of the host's memory."""

    _row: Row | None = None
    _arguments: dict[str, Bytes]

    def implement(self, row: Row, member: Any, routine: Callable[[Any, Self], None]) -> None:
        """Records `routine` as the row's program for one parameter set."""
        self._row = row
        self._arguments = {
            each.name: self._lay_out(each.buffer, each.layout_for(member)) for each in row.arguments
        }
        self._leave_room_for_a_slots_key(row, member)
        routine(member, self)
        self._finish()

    def argument(self, name: str) -> Bytes:
        """One of the row's buffers, with the length and the secrecy that the row gives it."""
        if not self._row or name not in self._arguments:
            raise refuse(f"this operation has no argument {name}")
        self.listing.buffers.append((self._arguments[name], source_line()))
        return self._arguments[name]

    def _lay_out(self, buffer: Buffer, layout: Layout) -> Bytes:
        data = Bytes(buffer, 0, layout.length())
        starts = accumulate((part.length for part in layout.parts), initial=0)
        for part, start in zip(layout.parts, starts, strict=False):
            self._classify(data[start : start + part.length], part.secrecy is not Secrecy.PUBLIC)
        return data

    def _classify(self, data: Bytes, secret: bool) -> None:
        (self._memory.conceal if secret else self._memory.publish)(data)

    def _leave_room_for_a_slots_key(self, row: Row, member: Any) -> None:
        """A slot's seed is expanded into the top of the stash, and the key is read from there."""
        source = row.source
        if source and (row.makes_key or source.buffer == Buffer.PRIVATE_KEY):
            key = key_maker(*source.slot_kinds).in_buffer(Buffer.PRIVATE_KEY)
            assert key
            length = len(self._lay_out(key.buffer, key.layout_for(member)))
            self.listing.key_bytes = length
            self._stash_limit = min(self._stash_limit, self.profile.stash_bytes - length)

    def _finish(self) -> None:
        """Checks and reorders the listing, once the routine has returned."""
        assert self._row
        ops = self.listing.ops
        for op in ops:
            # A message's steps read buffers of any length, which `loads` does not list.
            loads = (each for each in op.words if each.instruction is isa.LOAD)
            named = [Bytes(Buffer(load.number("buffer")), 0, None) for load in loads]
            for data in op.loads + named:
                self._require_argument(self._row, op, data, output=False)
            for data in op.stores:
                self._require_argument(self._row, op, data, output=True)
        for name in (each.name for each in self._row.arguments if each.output):
            whole = self._arguments[name]
            written = [data for op in ops for data in op.stores if data.buffer == whole.buffer]
            gap = first_gap(whole, written) if written else 0
            if gap is not None:
                raise AssemblyError(f"{self._row.program}: nothing writes byte {gap} of {name}")

    def _require_argument(self, row: Row, op: Op, data: Bytes, output: bool) -> None:
        if data.buffer in isa.SCRATCH_BUFFERS:
            return
        verb, role = ("writes", "output") if output else ("reads", "input")
        argument = row.in_buffer(data.buffer)
        if not argument or argument.output != output:
            cause = f"{verb} {data.buffer.name}, which is no {role} of {row.name}"
            raise AssemblyError(f"{op.source}: {cause}")
        length = self._arguments[argument.name].length
        if length is not None and data.offset + len(data) > length:
            raise AssemblyError(f"{op.source}: {verb} beyond the {length} bytes of {argument.name}")
