"""KMAC (SP 800-185, section 4.3)."""

from __future__ import annotations

from kyanite._asm.builder import Message, Program
from kyanite._asm.ir import Bytes
from kyanite._asm.keyed import Halves, Length, Padded, Piece
from kyanite._spec.algorithms import KmacFunction
from kyanite._spec.instructions import Function

MESSAGE = Message(formatted=False)
KEY_BYTES = 32
_REASON = "KMAC's output, which is a tag"


def left_encode(number: int) -> bytes:
    """Section 2.3.1."""
    digits = number.to_bytes(max(1, -(-number.bit_length() // 8)))
    return bytes([len(digits)]) + digits


def right_encode(number: int) -> bytes:
    """Section 2.3.1."""
    count, *digits = left_encode(number)
    return bytes([*digits, count])


def opening(f: KmacFunction) -> bytes:
    """What precedes the customisation in cSHAKE's first block (section 3.3)."""
    return left_encode(f.rate) + left_encode(32) + b"KMAC"


def keyed(f: KmacFunction, key: Bytes | Halves) -> list[Piece]:
    """bytepad(encode_string(K), rate)."""
    whole = key.second if isinstance(key, Halves) else key
    if whole.length is None:
        return [left_encode(f.rate), Length(whole), Padded(key)]
    return [left_encode(f.rate) + left_encode(8 * KEY_BYTES), Padded(key)]


def _mac(f: KmacFunction, p: Program, key: Bytes | Halves) -> None:
    custom, out = p.argument("custom"), p.argument("out")
    header: list[Piece] = [opening(f), Length(custom), Padded(custom)]
    pieces = [*header, *keyed(f, key), MESSAGE, Length(out, right=True)]
    p.cshake(Function(f.sponge.index), *pieces, into=p.reveal(out, _REASON))


def with_key(f: KmacFunction, p: Program) -> None:
    """KMAC(key, MESSAGE, the bits of out, custom)."""
    _mac(f, p, p.argument("key"))


def with_shares(f: KmacFunction, p: Program) -> None:
    """The same, with the key as two shares of any length."""
    _mac(f, p, Halves(p.argument("share0"), p.argument("share1")))
