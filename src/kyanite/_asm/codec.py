"""The language's ways from bytes to polynomials and back, and its tests of polynomials."""

from __future__ import annotations

from dataclasses import replace

from kyanite._asm.arguments import checks_arguments
from kyanite._asm.errors import refuse, source_line
from kyanite._asm.ir import Bytes, Check, Decoded, Op, Poly, Task
from kyanite._asm.memory import place, require_whole_words
from kyanite._asm.recorder import scheme_name, word
from kyanite._asm.strings import Strings
from kyanite._spec import instructions as isa
from kyanite._spec.formats import (
    DECODINGS,
    ENCODINGS,
    DecodeFormat,
    DecodeKind,
    EncodeFormat,
    EncodeKind,
)
from kyanite._spec.instructions import Absorb, Buffer, Function, PackSink
from kyanite._spec.units import Packer, Ring

# These reject candidates, so no number of bytes is sure to be enough.
_SAMPLED_ONLY = (
    DecodeKind.KEM_UNIFORM,
    DecodeKind.DSA_UNIFORM,
    DecodeKind.DSA_BOUNDED,
    DecodeKind.DSA_BALL,
)
_NORMS = (EncodeKind.DSA_NORM, EncodeKind.DSA_LOW_NORM)
_LONGEST_SEED = 128  # with its nonce, it must stay within one block of SHAKE256
_NONCE_LIMIT = 64


@checks_arguments
class Codec(Strings):
    """Operations between byte strings and polynomials."""

    def sample(
        self,
        format: DecodeFormat,
        function: Function,
        seed: Bytes,
        nonce: bytes = b"",
        add_counter: bool = False,
    ) -> Poly:
        """Decodes the SHAKE of a stashed seed and a nonce of up to two bytes."""
        result = self._new_poly(format, seed)
        if not DECODINGS[format].blocks and DECODINGS[format].kind not in _SAMPLED_ONLY:
            raise refuse(f"{format.name} is a format of `unpack`, not of `sample`")
        if function not in (Function.SHAKE128, Function.SHAKE256):
            raise refuse(f"samples come from SHAKE128 or SHAKE256, not {function.name}")
        if seed.buffer != Buffer.STASH:
            raise refuse("a seed must be in the stash, since it may be loaded more than once")
        require_whole_words(seed, "a seed")
        if len(seed) > _LONGEST_SEED:
            raise refuse(f"a seed has at most {_LONGEST_SEED} bytes, not {len(seed)}")
        if len(nonce) > 2 or max(nonce, default=0) >= _NONCE_LIMIT:
            raise refuse(f"a nonce has at most two bytes, each below {_NONCE_LIMIT}")
        if add_counter and len(nonce) != 2:
            raise refuse("the counter is added to a nonce of two bytes")
        low, high = nonce.ljust(2, b"\0")
        sampling = word(isa.SAMPLE, dst=result, format=format, low=low, high=high)
        sampling.operands |= {"nonce_bytes": len(nonce), "add_counter": add_counter}
        seeding = self._absorb(seed, function, Absorb.SEED)
        self._add_task(Task([Op([sampling], source_line())], seed=seeding))
        return result

    def unpack(self, format: DecodeFormat, source: Bytes) -> Poly:
        """Decodes bytes."""
        decoded = self._decoded(format, source)
        if decoded.op.rejects:
            raise refuse(f"{format.name} has a check, which only `unpack_checked` gives")
        self._add(decoded.op)
        return decoded.poly

    def unpack_checked(self, source: Bytes) -> tuple[Poly, Check]:
        """ByteDecode12, which fails if a coefficient is not below q."""
        decoded = self._decoded(DecodeFormat.CHECKED12, source)
        self._add(decoded.op)
        return decoded.poly, decoded.reduced

    def pack(
        self, format: EncodeFormat, poly: Poly, target: Bytes, mirror: Bytes | None = None
    ) -> None:
        """Encodes a polynomial, and optionally keeps the bytes at the same offset of the stash."""
        self._require_plain_encoding(format)
        op = self._add(self._pack(format, poly, target))
        if mirror is not None:
            self._mirror(op, mirror, poly.secret)

    def check(self, format: EncodeFormat, poly: Poly) -> Check:
        """Tests a polynomial's norm."""
        if ENCODINGS[format].kind not in _NORMS:
            raise refuse(f"{format.name} is not a norm")
        self._require_encodable(format, poly)
        op = Op([word(isa.PACK, src=poly, format=format)], source_line(), rejects=True)
        return Check(self._add(op), poly.secret)

    def compare(self, expected: Bytes, format: EncodeFormat, poly: Poly) -> Check:
        """Fails unless the bytes are the encoding of the polynomial."""
        op = self._compare(expected, format, poly, PackSink.COMPARE)
        op.rejects = True
        return Check(op, poly.secret or self._memory.is_secret(expected))

    def _require_format(self, format: DecodeFormat | EncodeFormat, dsa: bool) -> None:
        profile = self.profile
        if (format.name == "WORDS16") != (profile.packer is Packer.WORDS) or not profile.has_format(
            format
        ):
            raise refuse(f"profile {profile.name} has no format {format.name}")
        if (Ring.DSA if dsa else Ring.KEM) not in profile.rings:
            scheme = scheme_name(dsa)
            raise refuse(f"profile {profile.name} has no {scheme}, which {format.name} belongs to")

    def _new_poly(self, format: DecodeFormat, source: Bytes) -> Poly:
        self._require_format(format, DECODINGS[format].dsa)
        return Poly(DECODINGS[format].dsa, self._memory.is_secret(source))

    def _decoded(self, format: DecodeFormat, source: Bytes, copy: Bytes | None = None) -> Decoded:
        result = self._new_poly(format, source)
        if DECODINGS[format].kind in _SAMPLED_ONLY:
            raise refuse(f"{format.name} is a format of `sample`, not of `unpack`")
        if len(source) != 32 * DECODINGS[format].width:
            raise refuse(f"{format.name} takes {32 * DECODINGS[format].width} bytes")
        op = self._load(source, copy=copy, to_sampler=1)
        op.words.append(word(isa.UNPACK, dst=result, format=format))
        op.rejects = format in (DecodeFormat.CHECKED12, DecodeFormat.WORDS16)
        return Decoded(op, result)

    def _require_plain_encoding(self, format: EncodeFormat) -> None:
        if not ENCODINGS[format].width or ENCODINGS[format].kind == EncodeKind.DSA_USE_HINT:
            raise refuse(f"{format.name} is a check or a step with hints, not an encoding")

    def _require_encodable(self, format: EncodeFormat, poly: Poly, length: int = 0) -> None:
        row = ENCODINGS[format]
        self._require_format(format, row.dsa)
        if row.dsa != poly.dsa:
            raise refuse(f"{format.name} is not a format of {scheme_name(poly.dsa)}")
        if poly.product:
            raise refuse("a result of `mac` must pass through `intt` first")
        if length != 32 * row.width:
            raise refuse(f"{format.name} gives {32 * row.width} bytes")

    def _pack(self, format: EncodeFormat, poly: Poly, target: Bytes) -> Op:
        self._require_encodable(format, poly, len(target))
        self._memory.write(target, poly.secret)
        packing = word(isa.PACK, **place(target), src=poly, format=format)
        return Op([packing], source_line(), stores=[target])

    def _mirror(self, packing: Op, mirror: Bytes, secret: bool) -> None:
        (target,) = packing.stores
        if mirror != replace(target, buffer=Buffer.STASH) or mirror == target:
            raise refuse("a mirror is the stash at the offset and length of a host's target")
        self._memory.write(mirror, secret)
        packing.words[0].operands["sink"] = PackSink.MIRROR
        packing.stores.append(mirror)

    def _compare(self, expected: Bytes, format: EncodeFormat, poly: Poly, sink: PackSink) -> Op:
        self._require_plain_encoding(format)
        self._require_encodable(format, poly, len(expected))
        op = self._load(expected, to_store=1)
        op.words.append(word(isa.PACK, src=poly, format=format, sink=sink))
        return self._add(op)
