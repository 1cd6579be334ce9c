"""Keeps the shares of a stored secret away from everything that varies with the input.

A host may give the same shares every time. Wherever such a share and a known, varying value follow
each other in a wire or a cell, the toggles average out to that share, and then to the other. So the
stored secret is read before any other input and gets new shares, and constants or fresh shares then
flush every place that it passed. `stale.py` checks the result.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kyanite._asm import stale
from kyanite._asm.errors import refuse
from kyanite._asm.ir import Bytes, Decoded, Op, Poly, Task
from kyanite._asm.masked import fence
from kyanite._asm.masked_dsa import MaskedDsaProgram
from kyanite._asm.memory import span
from kyanite._asm.recorder import word
from kyanite._asm.shares import Shared, parts_of, secrecies, stretches
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Buffer, Factor
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Secrecy


class RefreshingProgram(MaskedDsaProgram):
    """A program for a masked core. A secret input counts as stored unless it is `used_once`."""

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self._used_once: set[Buffer] = set()
        self._early_polys: list[Task] = []
        self._early_strings: list[Task] = []
        self._bus_flushes: list[Task] = []
        self._stashed: dict[Bytes, Bytes] = {}  # the bytes that those read, and their copy

    def used_once(self, secret: Bytes) -> Bytes:
        self._used_once.add(secret.buffer)
        return secret

    def refresh(self, secret: Bytes) -> Bytes:
        # The sampler draws a new mask for each bit, and the packer makes new Boolean shares.
        fresh = self.room(*parts_of(secret))
        for old, new in zip(stretches(secret), stretches(fresh), strict=True):
            self.pack(EncodeFormat.COMPRESS1, self.unpack(DecodeFormat.DECOMPRESS1, old), new)
        return fresh

    def copy(self, source: Bytes, target: Bytes | None = None) -> Bytes:
        if not (self._is_exposed(source) and Secrecy.PUBLIC in secrecies(source)):
            return super().copy(source, target)
        target = self.room(*parts_of(source)) if target is None else target
        for part, place in zip(stretches(source), stretches(target), strict=True):
            super().copy(part, place)
        return target

    def unpack(self, format: DecodeFormat, source: Bytes) -> Poly:
        if not isinstance(source, Shared):
            return super().unpack(format, source)
        if format is not DecodeFormat.PLAIN12:
            with self._ahead_of_inputs(source, self._early_strings):
                return self.run(super()._decoded(format, source)).poly
        with self._ahead_of_inputs(source, self._early_polys):
            given = self.run(super()._decoded(format, source)).poly
            fresh = self.add(self._shared_zero(), given)
            fresh.overwrites = given
            return fresh

    def minus_dot(self, a: Sequence[Poly], b: Sequence[Poly]) -> Poly:
        early = {poly: task for task in self._early_polys for poly in task.ops[0].words[-1].writes}
        if not all(poly in early for poly in a):
            return super().minus_dot(a, b)

        def at_once(poly: Poly, factor: isa.Factor) -> Poly:
            result = self._scale(factor, poly, None)
            place = self._early_polys.index(early[poly]) + 1
            self._early_polys.insert(place, self.listing.tasks.pop())
            return result

        if any(each.instruction is isa.MAC_PAIR for op in self.listing.ops for each in op.words):
            # An encryption comes between, and needs the shared tiles and the even ones.
            return super().minus_dot([at_once(a_j, isa.Factor.ONE) for a_j in a], b)
        # The lanes have time to spare while the shares are read, so X·a is made then.
        total: Poly | None = None
        for a_j, b_j in zip(a, b, strict=True):
            x_a_j = at_once(a_j, isa.Factor.X)
            total = self.mac_half(total, b_j, False, a_j, subtract=True)
            total = self.mac_half(total, b_j, True, x_a_j, subtract=True)
        assert total
        return total

    def _decoded(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Decoded:
        if isinstance(source, Shared):
            raise refuse("only `unpack` decodes shares, since it also refreshes them")
        return super()._decoded(format, source, copy)

    def _load(
        self, source: Bytes, copy: Bytes | None = None, secret: bool = False, **sinks: int
    ) -> Op:
        is_string = secrecies(source) == {Secrecy.XOR}
        if is_string and self._is_exposed(source) and "to_sampler" not in sinks:
            source = self.refresh(source)
        elif source == self._constant():
            source = self._flush_bus(source)
        return super()._load(source, copy, secret, **sinks)

    def _constant(self) -> Bytes | None:
        """The end of the stored argument's shortest public part, which varies no more than it."""
        exposed = filter(self._is_exposed, self._inputs())
        parts = (part for data in exposed for part in stretches(data))
        public = [part for part in parts if not isinstance(part, Shared)]
        return min(public, key=len)[-stale.FLUSH_BYTES :] if public else None

    def _flush_bus(self, constant: Bytes) -> Bytes:
        """Reads half of it before the shares and half after. The program gets the copy."""
        if not self._stashed:
            self._stashed[constant] = self.stash(len(constant))
            # The half that touches the shares goes first, since a beat may hold a little of both.
            for half in zip(constant.pieces(2), self._stashed[constant].pieces(2), strict=True):
                self._bus_flushes.insert(0, Task([replace(super()._load(*half), source="")]))
        return self._stashed[constant]

    def _inputs(self) -> list[Bytes]:
        assert self._row
        return [self._arguments[each.name] for each in self._row.arguments if not each.output]

    def _is_stored(self, data: Bytes) -> bool:
        return isinstance(data, Shared) and data.buffer not in {Buffer.STASH, *self._used_once}

    def _is_exposed(self, data: Bytes) -> bool:
        """Whether these are stored shares, in an operation that has another input."""
        return self._is_stored(data) and len(self._inputs()) > 1

    @contextmanager
    def _ahead_of_inputs(self, source: Bytes, early: list[Task]) -> Iterator[None]:
        tasks, start = self.listing.tasks, len(self.listing.tasks)
        yield
        if self._is_exposed(source):
            early += tasks[start:]
            del tasks[start:]

    def _use_at_once(self) -> None:
        """The lanes and the packer are idle while ML-DSA's stored shares are read, so each
        polynomial is transformed and has its range tested there. The test that gives the verdict
        stays with its branch.
        """
        for unpacking in list(self._early_strings):
            made = [poly for poly in unpacking.ops[0].words[-1].writes if poly.dsa]
            movable = (task for task in self.listing.tasks if not task.ops[0].rejects)
            steps = ((task, each) for task in movable for each in task.ops[0].words[:1])
            uses = [task for task, each in steps if made and each.reads == made]
            self.listing.tasks = [task for task in self.listing.tasks if task not in uses]
            at = self._early_strings.index(unpacking) + 1
            self._early_strings[at:at] = reversed(uses)

    def _prologue(self) -> list[Task]:
        """The stored secret's steps, between the ones that flush its way."""
        if constant := self._constant():
            self._flush_bus(constant)
        # Strings go last, to use the sampler while the lanes finish the polynomials.
        shares = self._early_polys + self._early_strings
        tasks = [*self._bus_flushes[:1], *shares, *self._bus_flushes[1:]]
        wiped = Bytes(Buffer.STASH, 0, stale.FLUSH_BYTES)  # no input has been written there yet
        tasks.append(Task([Op([word(isa.LOAD, **span(wiped))], "", loads=[wiped])]))
        latest = [poly for task in self._early_polys[-1:] for poly in task.ops[0].words[0].writes]
        # Any pass over the new shares flushes the lanes, and there may be one already.
        for fresh in (poly for poly in latest if poly.overwrites):
            dropped = Poly(dsa=False, secret=True)
            tasks.append(Task([Op([word(isa.SCALE, dst=dropped, v=fresh, factor=Factor.ONE)], "")]))
        for task in tasks:
            task.ops[0].in_order = True
        return [*tasks, fence()]

    def _finish(self) -> None:
        if self._early_polys or self._early_strings or self._bus_flushes:
            self._use_at_once()
            self.listing.tasks[:0] = self._prologue()
        super()._finish()
        for secret in filter(self._is_stored, self._inputs()):
            stale.require_none(self.listing, secret)
