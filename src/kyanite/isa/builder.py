"""The language that microcode is written in.

A program is a Python function that calls a `Program`'s methods in an order that would be right if
each ran to its end before the next. The assembler finds the overlap. Earlier lines get the first
choice of units and memory.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType

from kyanite._profiles import Profile
from kyanite.isa import table as isa
from kyanite.isa.formats import (
    DECODINGS,
    ENCODINGS,
    DecodeFormat,
    EncodeFormat,
    EncodeKind,
)
from kyanite.isa.ir import AssemblyError, Bytes, Listing, Op, Poly, Role, Task, Word
from kyanite.isa.table import (
    Absorb,
    Action,
    Buffer,
    Condition,
    Error,
    Factor,
    Function,
    PackSink,
    Sink,
)
from kyanite.isa.timing import pairs_transforms

_SECRET_BUFFERS = (Buffer.PRIVATE_KEY, Buffer.SEED)
_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Check:
    """The outcome of a test. A program may act on it only if it is public."""

    op: Op
    secret: bool


@dataclass(frozen=True)
class Keep:
    """A part of a hash's input that is also copied, so that it is read only once."""

    source: Bytes
    copy: Bytes


@dataclass(frozen=True)
class Message:
    """The host's MESSAGE with all its fragments, and for ML-DSA the prefix of its format."""

    formatted: bool


@dataclass(frozen=True)
class Decoded:
    """A part of a hash's input that is also unpacked. `poly` exists once the hash is written."""

    op: Op
    poly: Poly

    @property
    def reduced(self) -> Check:
        """For CHECKED12 and WORDS16: fails if a coefficient is out of range."""
        return Check(self.op, self.poly.secret)


Part = Bytes | Keep | Decoded | Message | bytes


def _source_line() -> str:
    frame: FrameType | None = sys._getframe()
    while frame is not None and Path(frame.f_code.co_filename).parent == _HERE:
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}" if frame else "?"


def _refuse(message: str) -> AssemblyError:
    return AssemblyError(f"{_source_line()}: {message}")


def _word(instruction: isa.Instruction, **operands: int | Poly) -> Word:
    return Word(instruction, operands)


def _skip(condition: Condition, distance: int) -> Word:
    return Word(isa.BRANCH, {"condition": condition}, jump=distance)


def _skippable(word: Word) -> Word:
    return replace(word, skippable=True)


def _place(data: Bytes) -> dict[str, int]:
    if data.offset % isa.OFFSET_UNIT:
        raise _refuse(f"offset {data.offset} is not a multiple of {isa.OFFSET_UNIT} bytes")
    return {"buffer": data.buffer, "offset": data.offset // isa.OFFSET_UNIT}


def _span(data: Bytes) -> dict[str, int]:
    length = len(data)
    if length >= isa.LONG_LENGTH:
        if length % isa.LONG_UNIT:
            raise _refuse(f"length {length} is not a multiple of {isa.LONG_UNIT} bytes")
        length = isa.LONG_LENGTH + length // isa.LONG_UNIT
    return {**_place(data), "length": length}


class Program:
    """Records one command's operations for one profile."""

    def __init__(self, profile: Profile, stash_bytes: int = isa.STASH_BYTES) -> None:
        self.profile = profile
        self._stash_limit = stash_bytes
        self.listing = Listing()
        self._secrets: list[Bytes] = []
        self._public: list[Bytes] = []
        self._read: list[Bytes] = []
        self._hints = Bytes(Buffer.STASH, isa.STASH_BYTES, 1)  # stands for the hint memories

    # Byte strings

    def buffer(self, buffer: Buffer, length: int | None = None) -> Bytes:
        """One of the host's buffers. Without a length, all of it."""
        return Bytes(buffer, 0, length)

    def stash(self, length: int, align: int = isa.OFFSET_UNIT) -> Bytes:
        """New room inside the core."""
        offset = -(-self.listing.stash_bytes // align) * align
        self.listing.stash_bytes = offset + length
        if self.listing.stash_bytes > self._stash_limit:
            raise _refuse(f"the stash holds only {self._stash_limit} bytes")
        return Bytes(Buffer.STASH, offset, length)

    def copy(self, source: Bytes, target: Bytes | None = None) -> Bytes:
        """Copies bytes, by default into new room in the stash."""
        target = self.stash(len(source)) if target is None else target
        self._add(self._load(source, copy=target))
        return target

    def hash(self, function: Function, *parts: Part, into: Bytes | int) -> Bytes:
        """Hashes the concatenated parts into a byte string, or into that many new stash bytes."""
        target = self.stash(into) if isinstance(into, int) else into
        ops, secret = self._absorb_all(function, parts)
        self._mark(target, secret)
        squeeze = _word(isa.STORE, **_span(target), source=isa.Source.SPONGE)
        ops.append(Op([squeeze], _source_line(), stores=[target]))
        self.listing.tasks.append(Task(ops, hashes=True))
        return target

    def replace_by_external_mu(self, mu: Bytes) -> None:
        """Overwrites `mu` with MESSAGE if the command's format says that MESSAGE is μ."""
        op = self._load(self.buffer(Buffer.MESSAGE, len(mu)), copy=mu, secret=self._is_secret(mu))
        words = [*op.words, Word(isa.CONTROL, {"action": Action.WAIT}, drains=isa.Unit.STORE)]
        op.words = [_skip(Condition.NOT_MU, len(words) + 1), *map(_skippable, words)]
        self._add(op)

    def select(self, differs: Sequence[Check], choices: Bytes, target: Bytes) -> None:
        """Copies the last 32 bytes of `choices`, or the first if a secret comparison failed."""
        if choices.buffer != Buffer.STASH or choices.offset % 64 or len(choices) != 64:
            raise _refuse("the choices must be 64 stash bytes, aligned to 64")
        op = self._load(choices[:32], copy=target, secret=True)
        op.words[0].instruction = isa.LOAD_SELECT
        op.loads, op.checks = [choices], [check.op for check in differs]
        self._add(op)

    # From bytes to polynomials, and back

    def sample(
        self,
        format: DecodeFormat,
        function: Function,
        seed: Bytes,
        nonce: bytes = b"",
        add_counter: bool = False,
    ) -> Poly:
        """Decodes the hash of a stashed seed and a nonce of up to two bytes."""
        if seed.buffer != Buffer.STASH:
            raise _refuse("a seed must be in the stash, since it may be loaded more than once")
        result = Poly(DECODINGS[format].dsa, self._is_secret(seed))
        low, high = nonce.ljust(2, b"\0")
        word = _word(isa.SAMPLE, dst=result, format=format, low=low, high=high)
        word.operands |= {"nonce_bytes": len(nonce), "add_counter": add_counter}
        seeding = self._absorb(seed, function, Absorb.SEED)
        self.listing.tasks.append(Task([Op([word], _source_line())], seed=seeding))
        return result

    def decoded(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Decoded:
        """An `unpack` that is not done yet, to be a part of a hash or given to `run`."""
        if len(source) != 32 * DECODINGS[format].width:
            raise _refuse(f"{format.name} takes {32 * DECODINGS[format].width} bytes")
        result = Poly(DECODINGS[format].dsa, self._is_secret(source))
        op = self._load(source, copy=copy, to_sampler=1)
        op.words.append(_word(isa.UNPACK, dst=result, format=format))
        op.rejects = format in (DecodeFormat.CHECKED12, DecodeFormat.WORDS16)
        return Decoded(op, result)

    def run(self, decoded: Decoded) -> Decoded:
        """Unpacks without hashing."""
        self._add(decoded.op)
        return decoded

    def unpack(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Poly:
        """Decodes bytes, and optionally copies them as well."""
        return self.run(self.decoded(format, source, copy)).poly

    def unpack_checked(self, source: Bytes) -> tuple[Poly, Check]:
        """ByteDecode12, which fails if a coefficient is not below q."""
        decoded = self.run(self.decoded(DecodeFormat.CHECKED12, source))
        return decoded.poly, decoded.reduced

    def pack(
        self, format: EncodeFormat, poly: Poly, target: Bytes, mirror: Bytes | None = None
    ) -> None:
        """Encodes a polynomial, and optionally keeps the bytes at the same offset of the stash."""
        op = self._add(self._pack(format, poly, target))
        if mirror is not None:
            if mirror != replace(target, buffer=Buffer.STASH):
                raise _refuse("a mirror must have the offset and the length of its target")
            self._mark(mirror, poly.secret)
            op.words[0].operands["sink"] = PackSink.MIRROR
            op.stores.append(mirror)

    # Checks

    def check(self, format: EncodeFormat, poly: Poly) -> Check:
        """Tests a polynomial's norm."""
        op = Op([_word(isa.PACK, src=poly, format=format)], _source_line())
        return self._check(self._add(op), poly.secret)

    def compare(self, expected: Bytes, format: EncodeFormat, poly: Poly) -> Check:
        """Fails unless the bytes are the encoding of the polynomial."""
        op = self._compare_packed(expected, format, poly, PackSink.COMPARE)
        return self._check(op, poly.secret or self._is_secret(expected))

    def compare_secretly(self, expected: Bytes, format: EncodeFormat, poly: Poly) -> Check:
        """The same, into the secret flag, which only `select` can use."""
        return Check(self._compare_packed(expected, format, poly, PackSink.COMPARE_SECRET), True)

    def compare_hash(self, expected: Bytes, function: Function, *parts: Part) -> Check:
        """Fails unless the bytes are the hash of the parts."""
        ops, secret = self._absorb_all(function, parts)
        op = self._load(expected, to_store=1)
        span = _span(Bytes(Buffer.STASH, 0, len(expected)))
        op.words.append(_word(isa.STORE, **span, source=isa.Source.SPONGE, sink=Sink.COMPARE))
        self.listing.tasks.append(Task([*ops, op], hashes=True))
        return self._check(op, secret or self._is_secret(expected))

    def declassify(self, check: Check, reason: str) -> Check:
        """Makes an outcome public. The reasons are listed with the program."""
        if check.secret:
            self.listing.declassified.append((_source_line(), reason))
        return replace(check, secret=False)

    def publish(self, data: Bytes) -> Bytes:
        """States that these bytes are public, such as the public key inside a private one."""
        self._public.append(data)
        return data

    def require(self, error: Error, *checks: Check) -> None:
        """Ends the command with an error unless all checks pass. Later outputs wait for it."""
        self._branch(Role.REQUIRE, _word(isa.CONTROL, action=Action.REQUIRE, value=error), checks)

    # The attempt loop

    def begin_attempts(self, counter_step: int) -> None:
        """Marks where `retry_unless` goes back to, after adding `counter_step` to the counter."""
        self.listing.counter_step = counter_step
        self._add(Op([], _source_line(), role=Role.ATTEMPT))

    def retry_unless(self, *checks: Check) -> None:
        """Starts a new attempt unless all checks pass. Later outputs wait for it."""
        self._branch(Role.RETRY, _word(isa.BRANCH, condition=Condition.REJECT), checks)

    def carry(self, current: Poly, following: Poly) -> None:
        """Makes `following` take the place of `current` in the next attempt."""
        self.listing.carried[following] = current

    # Hints

    def limit_hints(self, omega: int) -> None:
        """Sets the number of hints that a signature has room for."""
        word = _word(isa.CONTROL, action=Action.HINT_LIMIT, value=omega)
        self._add(Op([word], _source_line(), stores=[self._hints]))

    def load_hints(self, source: Bytes) -> None:
        """Loads a signature's hints for `use_hints`."""
        op = self._load(source, to_store=1)
        span = _span(Bytes(Buffer.STASH, 0, len(source)))
        op.words.append(_word(isa.STORE, **span, source=isa.Source.LOAD, sink=Sink.HINTS))
        self._add_hint_op(op)

    def use_hints(self, format: EncodeFormat, index: int, poly: Poly, target: Bytes) -> Check:
        """Encodes UseHint of a polynomial. Fails if its hints are malformed."""
        op = self._pack(format, poly, target)
        op.words[0].operands["index"] = index
        return self._check(self._add_hint_op(op), False)

    def compare_high_bits(self, format: EncodeFormat, index: int, poly: Poly) -> Check:
        """Passes a polynomial to the hint encoder. Fails if there are too many hints."""
        op = Op([_word(isa.PACK, src=poly, format=format, index=index)], _source_line())
        self._add_hint_op(op)
        makes_hints = ENCODINGS[format].kind == EncodeKind.DSA_HINT_MAKE
        return self._check(op, poly.secret) if makes_hints else Check(op, False)

    def store_hints(self, target: Bytes) -> None:
        """Writes the hints that were made."""
        word = _word(isa.STORE, **_span(target), source=isa.Source.HINTS)
        self._add_hint_op(Op([word], _source_line(), stores=[target]))

    # Arithmetic

    def ntt(self, poly: Poly) -> Poly:
        """The number-theoretic transform."""
        return next(self.ntts([poly]))

    def ntts(self, polys: Sequence[Poly]) -> Iterator[Poly]:
        """The transform of each, written into the program when it is first asked for.

        They go in interleaved pairs where one alone would leave the lanes idle.
        """
        size = 2 if pairs_transforms(self.profile, polys[0].dsa) else 1
        for start in range(0, len(polys), size):
            words = [
                _word(isa.TRANSFORM, dst=Poly(poly.dsa, poly.secret), v=poly, dsa=poly.dsa)
                for poly in polys[start : start + size]
            ]
            words[0].operands["paired"] = len(words) == 2
            self._add(Op(words, _source_line()))
            yield from [word.writes[0] for word in words]

    def intt(self, product: Poly, plus: Poly | None = None) -> Poly:
        """The inverse transform of a sum of products, plus an optional polynomial."""
        unweighted = self._lanes(isa.TRANSFORM, v=product, inverse=1, dsa=product.dsa)
        return self._scale(Factor.UNTWIST, unweighted, plus)

    def add(self, a: Poly, b: Poly) -> Poly:
        """a + b."""
        return self._scale(Factor.ONE, b, a)

    def times_x(self, poly: Poly, plus: Poly | None = None) -> Poly:
        """ML-KEM: the product with X in the NTT domain, plus an optional polynomial."""
        return self._scale(Factor.X, poly, plus)

    def mac(self, total: Poly | None, a: Poly, b: Poly, subtract: bool = False) -> Poly:
        """ML-DSA: total ± a ∘ b. The product carries a factor that `intt` takes off."""
        return self._mac(isa.MAC, total, a, b, subtract)

    def mac_half(self, total: Poly | None, a: Poly, odd: bool, b: Poly, subtract: bool) -> Poly:
        """ML-KEM: total ± a₀·b or a₁·b for each residue a₀ + a₁X of `a`."""
        return self._mac(isa.MAC_ODD if odd else isa.MAC_EVEN, total, a, b, subtract)

    # Internals

    def _add(self, op: Op) -> Op:
        self.listing.tasks.append(Task([op]))
        return op

    def _add_hint_op(self, op: Op) -> Op:
        op.stores.append(self._hints)
        return self._add(op)

    def _check(self, op: Op, secret: bool) -> Check:
        op.rejects = True
        return Check(op, secret)

    def _branch(self, role: Role, word: Word, checks: Sequence[Check]) -> None:
        for check in checks:
            if check.secret:
                raise _refuse(f"branches on the secret from {check.op.source}")
            if not check.op.rejects:
                raise _refuse(f"the check from {check.op.source} does not set the reject flag")
        self._add(Op([word], _source_line(), role=role, checks=[check.op for check in checks]))

    def _is_secret(self, data: Bytes) -> bool:
        end = data.offset + len(data)
        if any(p.overlaps(data) and p.offset <= data.offset <= end <= p.offset + len(p)
               for p in self._public):  # fmt: skip
            return False
        return data.buffer in _SECRET_BUFFERS or any(data.overlaps(s) for s in self._secrets)

    def _mark(self, data: Bytes, secret: bool) -> None:
        if secret:
            self._secrets.append(data)
            self._public = [known for known in self._public if not known.overlaps(data)]

    def _load(
        self, source: Bytes, copy: Bytes | None = None, secret: bool = False, **sinks: int
    ) -> Op:
        if source.buffer != Buffer.STASH:
            if any(source.overlaps(earlier) for earlier in self._read):
                raise _refuse(f"reads {source.buffer.name} twice: the host could change it")
            self._read.append(source)
        op = Op([_word(isa.LOAD, **_span(source), **sinks)], _source_line(), loads=[source])
        if copy is not None:
            if len(copy) != len(source):
                raise _refuse(f"copies {len(source)} bytes into {len(copy)}")
            self._mark(copy, secret or self._is_secret(source))
            op.words[0].operands["to_store"] = 1
            op.words.append(_word(isa.STORE, **_span(copy), source=isa.Source.LOAD))
            op.stores.append(copy)
        return op

    def _absorb_all(self, function: Function, parts: Sequence[Part]) -> tuple[list[Op], bool]:
        """The operations that absorb a whole message, and whether it is secret."""
        ops = [self._absorb(part, function, Absorb.MORE) for part in parts[:-1]]
        ops.append(self._absorb(parts[-1], function, Absorb.LAST))
        return ops, any(self._is_secret(data) for op in ops for data in op.loads)

    def _absorb(self, part: Part, function: Function, absorb: Absorb) -> Op:
        if isinstance(part, Bytes):
            return self._load(part, absorb=absorb, hash=function)
        if isinstance(part, Decoded):
            part.op.words[0].operands |= {"absorb": absorb, "hash": function}
            return part.op
        if isinstance(part, Keep):
            return self._load(part.source, copy=part.copy, absorb=absorb, hash=function)
        literal = _word(isa.LITERAL, absorb=absorb, hash=function)
        if isinstance(part, bytes):
            low, high = part.ljust(2, b"\0")
            literal.operands |= {"low": low, "high": high, "count": len(part)}
            return Op([literal], _source_line())

        def whole(buffer: Buffer) -> Word:
            return _skippable(_word(isa.LOAD, buffer=buffer, absorb=Absorb.MORE, hash=function))

        words = [whole(Buffer.MESSAGE), _skip(Condition.FRAGMENT, -1), literal]
        if part.formatted:
            prefix = _word(isa.LITERAL, prefix=1, count=2, absorb=Absorb.MORE, hash=function)
            head = [_skip(Condition.NO_PREFIX, 3), _skippable(prefix), whole(Buffer.CONTEXT)]
            words = [*head, _skip(Condition.MU, 3), *words]
        return Op(words, _source_line())

    def _pack(self, format: EncodeFormat, poly: Poly, target: Bytes) -> Op:
        if len(target) != 32 * ENCODINGS[format].width:
            raise _refuse(f"{format.name} gives {32 * ENCODINGS[format].width} bytes")
        self._mark(target, poly.secret)
        word = _word(isa.PACK, **_place(target), src=poly, format=format)
        return Op([word], _source_line(), stores=[target])

    def _compare_packed(
        self, expected: Bytes, format: EncodeFormat, poly: Poly, sink: PackSink
    ) -> Op:
        op = self._load(expected, to_store=1)
        op.words.append(_word(isa.PACK, src=poly, format=format, sink=sink))
        return self._add(op)

    def _lanes(self, instruction: isa.Instruction, **operands: int | Poly) -> Poly:
        word = _word(instruction, **operands)
        result = Poly(word.reads[0].dsa, any(poly.secret for poly in word.reads))
        word.operands["dst"] = result
        self._add(Op([word], _source_line()))
        return result

    def _scale(self, factor: Factor, poly: Poly, plus: Poly | None) -> Poly:
        addend: dict[str, int | Poly] = {"u": plus, "has_u": 1} if plus else {}
        return self._lanes(isa.SCALE, v=poly, factor=factor, dsa=poly.dsa, **addend)

    def _mac(
        self, instruction: isa.Instruction, total: Poly | None, a: Poly, b: Poly, subtract: bool
    ) -> Poly:
        addend: dict[str, int | Poly] = {"u": total, "has_u": 1} if total else {}
        return self._lanes(instruction, w=a, v=b, subtract=subtract, **addend)
