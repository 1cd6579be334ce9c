"""The language on a masked core, where whatever is secret is in two shares.

Programs are written as for any other core. The operations here send secrets to the masked units,
and refuse anything that would mix the shares. Only a write to a target of `reveal` unmasks, and its
reason is listed with the program.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from kyanite._asm import ordering
from kyanite._asm.builder import Program
from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Check, Decoded, Keep, Op, Part, Poly, Role, Task
from kyanite._asm.memory import place, span
from kyanite._asm.recorder import word
from kyanite._asm.shares import (
    SHARES,
    Shared,
    lay_out,
    parts_of,
    secrecies,
    stored_length,
    stretches,
)
from kyanite._spec import instructions as isa
from kyanite._spec import rows
from kyanite._spec.formats import DECODINGS, ENCODINGS, DecodeFormat, DecodeKind, EncodeFormat
from kyanite._spec.instructions import Absorb, Buffer, Function, PackSink, Sharing, Sink
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Layout, Secrecy

_MASK_SEED_BYTES = 20
_SECRET, _PUBLIC = rows.Part(32, Secrecy.XOR), rows.Part(32)
# What the masked sponge can give. It unmasks only the first 32 bytes.
_MOST_VALUES = 4  # of 32 bytes, in one block
_DIGESTS = [(first, *[_SECRET] * n) for first in (_SECRET, _PUBLIC) for n in range(_MOST_VALUES)]
_DECODINGS = {DecodeFormat.PLAIN12: Secrecy.MOD_Q} | dict.fromkeys(
    (DecodeFormat.DECOMPRESS1, DecodeFormat.ETA2, DecodeFormat.ETA4), Secrecy.XOR
)
_ENCODINGS = {EncodeFormat.PLAIN12: Secrecy.MOD_Q} | dict.fromkeys(
    (EncodeFormat.COMPRESS1, EncodeFormat.ETA2, EncodeFormat.ETA4), Secrecy.XOR
)
_SAMPLED = (DecodeKind.KEM_BINOMIAL, DecodeKind.DSA_BOUNDED, DecodeKind.DSA_OFFSET)
_COMPARED = "the hashes of two secrets that are compared"


def fence() -> Task:
    return Task([Op([], "", role=Role.FENCE)])


def _holds(data: Bytes, secrecy: Secrecy | None, length: int) -> bool:
    return secrecies(data) == {secrecy} and len(data) == SHARES * length


def _absorbs_shares(op: Op) -> bool:
    return bool(op.words[0].number("absorb")) and any(isinstance(x, Shared) for x in op.loads)


def _mark_first_shares(op: Op, opening: bool) -> None:
    """The sponge knows a message's opening share by its place, and any other only by a mark."""
    (load,) = op.words
    whole = Bytes(
        Buffer(load.number("buffer")), load.number("offset") * isa.OFFSET_UNIT, len(*op.loads)
    )
    pieces = whole.pieces(len(whole) // _SECRET.length)
    modes = [Absorb.SHARE, Absorb.MORE] * (len(pieces) // SHARES)
    if opening:
        pieces[:SHARES], modes[:SHARES] = [whole[: SHARES * _SECRET.length]], [Absorb.MORE]
    modes[-1] = Absorb(load.number("absorb"))
    op.words = [
        replace(load, operands=load.operands | span(piece) | {"absorb": mode})
        for piece, mode in zip(pieces, modes, strict=True)
    ]


class MaskedSteps(Program):
    """All steps but cSHAKE, which `MaskedProgram` adds. It is no dialect on its own."""

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile)
        self._reasons: dict[Bytes, str] = {}

    # Byte strings

    def room(self, *parts: rows.Part, align: int = isa.OFFSET_UNIT) -> Bytes:
        return lay_out(Buffer.STASH, self.stash(stored_length(parts), align).offset, parts)

    def reveal(self, target: Bytes, reason: str) -> Bytes:
        self._reasons[target] = reason
        return target

    def publish(self, data: Bytes) -> Bytes:
        raise refuse("on a masked core, the row says what is public; see `reveal`")

    def buffer(self, buffer: Buffer, length: int | None = None) -> Bytes:
        raise refuse("on a masked core, only `argument` knows where a buffer's shares lie")

    def copy(self, source: Bytes, target: Bytes | None = None) -> Bytes:
        target = self.room(*parts_of(source)) if target is None else target
        return super().copy(source, target)

    def _lay_out(self, buffer: Buffer, layout: Layout) -> Bytes:
        data = lay_out(buffer, 0, layout.parts) if layout.parts else Bytes(buffer, 0, None)
        self._classify_stretches(data)
        return data

    def _classify_stretches(self, data: Bytes) -> None:
        for stretch in stretches(data):
            self._classify(stretch, isinstance(stretch, Shared))

    def _load(
        self, source: Bytes, copy: Bytes | None = None, secret: bool = False, **sinks: int
    ) -> Op:
        if copy is not None and parts_of(copy) != parts_of(source):
            raise refuse("a copy must have its shares and its public bytes where its source has")
        op = super()._load(source, copy, secret, **sinks)
        if copy is not None:
            self._classify_stretches(copy)
        return op

    def _unmask(self, target: Bytes) -> None:
        if target not in self._reasons:
            raise refuse("writes a secret where public bytes belong; see `reveal`")
        self.listing.declassified.append((source_line(), self._reasons.pop(target)))

    # Hashes

    def hash(self, function: Function, *parts: Part, into: Bytes | int) -> Bytes:
        first = parts[0].source if parts and isinstance(parts[0], Keep) else next(iter(parts), b"")
        if not isinstance(first, Shared):
            if isinstance(into, Shared):
                raise refuse("writes a public hash where shares belong")
            return super().hash(function, *parts, into=into)
        target = self.room(rows.Part(into, Secrecy.XOR)) if isinstance(into, int) else into
        if parts_of(target) not in _DIGESTS:
            raise refuse("a secret's hash is up to four 32-byte values, all shared but the first")
        squeeze = word(isa.STORE, **span(target), source=isa.Source.SPONGE)
        if parts_of(target)[0] == _PUBLIC:
            self._unmask(target)
            squeeze.operands["reveal"] = 1
        ops, _ = self._absorb_all(function, list(self._plain(parts)), 32 * len(parts_of(target)))
        self._add_masked_hash([*ops, Op([squeeze], source_line(), stores=[target])])
        self._memory.write(target, secret=False)
        self._classify_stretches(target)
        return target

    def _plain(self, parts: Sequence[Part]) -> Iterator[Part]:
        """The masked sponge takes bytes that go nowhere else, so the rest is done first."""
        for part in parts:
            if isinstance(part, Keep):
                part = self.copy(part.source, part.copy)
            elif isinstance(part, Decoded):
                if not part.op.stores:
                    raise refuse("what is unpacked and follows a secret in a hash needs a copy")
                (part,) = self.run(part).op.stores
            yield from stretches(part) if isinstance(part, Bytes) else [part]

    def _add_masked_hash(self, ops: list[Op]) -> None:
        task = Task(ops, hashes=True)
        self._share(task)
        self._add_task(task)

    def _add_task(self, task: Task) -> None:
        for op in task.ops:
            if task.hashes and not op.shared and any(map(self._memory.is_secret, op.loads)):
                raise refuse("a shared secret must be the first part of a `hash`")
        super()._add_task(task)

    def _share(self, task: Task) -> None:
        """Gives a task to the masked sponge, which takes secrets and then public bytes."""
        first, *rest = ops = [task.seed, *task.ops] if task.seed else task.ops
        more = list(takewhile(_absorbs_shares, rest))
        secrets = [part for op in (first, *more) for part in parts_of(op.loads[0])]
        if set(secrets) != {_SECRET} or len(secrets) > _MOST_VALUES:
            raise refuse("the masked sponge starts with one to four secrets of 32 bytes")
        if first.words[0].operands["hash"] == Function.SHAKE128:
            raise refuse("the masked sponge has no SHAKE128")
        if any(self._memory.is_secret(data) for op in rest[len(more) :] for data in op.loads):
            raise refuse("only public bytes may follow a secret")
        for op in (first, *more):
            _mark_first_shares(op, opening=op is first)
        for op in ops:
            op.shared = True

    # Polynomials

    def sample(
        self,
        format: DecodeFormat,
        function: Function,
        seed: Bytes,
        nonce: bytes = b"",
        add_counter: bool = False,
    ) -> Poly:
        result = super().sample(format, function, seed, nonce, add_counter)
        if result.secret:
            if DECODINGS[format].kind not in _SAMPLED or (add_counter and not result.dsa):
                raise refuse("only binomial noise, s₁, s₂ and y can be sampled from a shared seed")
            self._share(self.listing.tasks[-1])
        return result

    def _decoded(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Decoded:
        if not isinstance(source, Shared):
            return super()._decoded(format, source, copy)
        if not _holds(source, _DECODINGS.get(format), 32 * DECODINGS[format].width):
            raise refuse(f"these are not two shares that {format.name} can decode")
        result = self._new_poly(format, source)
        op = self._load(source, copy=copy, to_sampler=1)
        op.words.append(word(isa.UNPACK, dst=result, format=format))
        op.shared = True
        return Decoded(op, result)

    def _shared_zero(self) -> Poly:
        """A fresh sharing of the zero polynomial."""
        zero = Poly(dsa=False, secret=True)
        sharing = word(isa.UNPACK, dst=zero, format=DecodeFormat.DECOMPRESS1, zero=1)
        self._add(Op([sharing], source_line(), shared=True))
        return zero

    def _is_for_gadgets(self, format: EncodeFormat, poly: Poly, data: Bytes) -> bool:
        """Whether the masked packer encodes it, and not an ordinary one behind that."""
        return True

    def _pack(self, format: EncodeFormat, poly: Poly, target: Bytes) -> Op:
        if not self._is_for_gadgets(format, poly, target):
            op = super()._pack(format, poly, target)
            self._classify(target, secret=False)
            return op
        if isinstance(target, Shared):
            if not poly.secret:
                raise refuse("writes a public polynomial where shares belong")
            if not _holds(target, _ENCODINGS.get(format), 32 * ENCODINGS[format].width):
                raise refuse(f"the target is not two shares that {format.name} can fill")
            sharing = Sharing.KEPT
        else:
            self._require_encodable(format, poly, len(target))
            sharing = Sharing.REVEALED if poly.secret else Sharing.PUBLIC
            if poly.secret:
                self._unmask(target)
            elif format is not EncodeFormat.PLAIN12:
                raise refuse(f"a masked core cannot pack a public polynomial as {format.name}")
        self._memory.write(target, sharing is Sharing.KEPT)
        packing = word(isa.PACK, **place(target), src=poly, format=format, sharing=sharing)
        return Op([packing], source_line(), stores=[target])

    def _mirror(self, packing: Op, mirror: Bytes, secret: bool) -> None:
        super()._mirror(packing, mirror, isinstance(mirror, Shared))

    def intt(self, product: Poly, plus: Poly | None = None) -> Poly:
        if plus and plus.secret != product.secret and self.profile.completes_inverse:
            # A transform would give what is public to both shares.
            result = super().intt(product)
            return self.add(plus, result) if product.secret else self.add(result, plus)
        return super().intt(product, plus)

    def _lanes(self, instruction: isa.Instruction, **operands: int | Poly) -> Poly:
        step = word(instruction, **operands)
        roles = ["u", "y"], ["v", "w"]
        if instruction is isa.MAC_PAIR:
            roles = ["y"], ["u", "v", "w"]
        addends, factors = ([poly.secret for poly in step.polys(*names)] for names in roles)
        if sum(factors) > 1:
            raise refuse("multiplies two shared polynomials, which no gadget here can")
        if any(addend != any(factors) for addend in addends):
            if instruction is not isa.SCALE or not any(factors):
                raise refuse("a public polynomial joins a shared one only as `plus` or in `add`")
            operands["public_u"] = 1
        return super()._lanes(instruction, **operands)

    # Comparisons

    def compare(self, expected: Bytes, format: EncodeFormat, poly: Poly) -> Check:
        """No gadget compares two secrets, so this unmasks their hashes and compares those."""
        if parts_of(expected) != (_SECRET,):
            return super().compare(expected, format, poly)
        encoded = self.room(_SECRET)
        digest = Bytes(Buffer.STASH, encoded.offset, 32)  # in its place: the stash is nearly full
        self.pack(format, poly, encoded)
        self.hash(Function.SHA3_256, encoded, into=self.reveal(digest, _COMPARED))
        ops, _ = self._absorb_all(Function.SHA3_256, [expected], len(digest))
        op = self._load(digest, to_store=1)
        operands = {"source": isa.Source.SPONGE, "sink": Sink.COMPARE, "reveal": 1}
        op.words.append(word(isa.STORE, **span(digest), **operands))
        op.rejects = True
        self.listing.declassified.append((source_line(), _COMPARED))
        self._add_masked_hash([*ops, op])
        return Check(op, secret=True)

    def _compare(self, expected: Bytes, format: EncodeFormat, poly: Poly, sink: PackSink) -> Op:
        if sink is PackSink.COMPARE and not self._is_for_gadgets(format, poly, expected):
            return super()._compare(expected, format, poly, sink)
        compresses = not poly.dsa and format is not EncodeFormat.PLAIN12
        if not (sink is PackSink.COMPARE_SECRET and poly.secret and compresses):
            raise refuse("a masked core compares only a shared, compressed polynomial, secretly")
        if isinstance(expected, Shared):
            raise refuse("what a polynomial is compared with must be public")
        op = super()._compare(expected, format, poly, sink)
        op.words[-1].operands["sharing"] = Sharing.COMPARED
        return op

    def select(self, differs: Sequence[Check], choices: Bytes, target: Bytes) -> None:
        if parts_of(choices) != (_SECRET, _SECRET) or parts_of(target) != (_SECRET,):
            raise refuse("`select` makes one shared secret out of two")
        self._require_every_comparison(differs)
        op = self._load(choices, to_store=1)
        op.words[0].instruction = isa.LOAD_CHOICES
        op.words.append(word(isa.STORE, **span(target), source=isa.Source.LOAD))
        self._memory.write(target, True)
        op.stores, op.checks = [target], [check.op for check in differs]
        self._add(op)

    def _finish(self) -> None:
        super()._finish()
        ordering.postpone_long_masked_hashes(self.listing)
        if any(op.shared for op in self.listing.ops):
            seed = word(isa.LOAD, buffer=Buffer.MASK_SEED, length=_MASK_SEED_BYTES, to_sampler=1)
            reseeding = Op([seed, word(isa.UNPACK, reseed=1)], "", shared=True)
            self.listing.tasks[:0] = [Task([reseeding]), fence()]
