"""The KDF and the key wrap. Both are KMAC256 under a label that no KMAC command can give.

Which slots they may take, and what the target becomes, is the hardware's to decide.
"""

from __future__ import annotations

from kyanite._asm.builder import Program
from kyanite._asm.ir import Bytes
from kyanite._asm.keyed import Attributes, Padded, Piece
from kyanite._programs.kmac import MESSAGE, keyed, left_encode, opening, right_encode
from kyanite._spec import rows
from kyanite._spec.algorithms import KMAC256
from kyanite._spec.instructions import Error, Function
from kyanite._spec.operations import LONGEST_CUSTOM

# Keys that users have derived or wrapped depend on these, so another construction needs new ones.
_KDF, _IV, _STREAM = b"Kyanite KDF 1", b"Kyanite IV 1", b"Kyanite stream 1"
_LABEL_BYTES = LONGEST_CUSTOM + 1  # with zeros behind the text
_KEY_BYTES, _IV_BYTES = 64, 32
_SPONGE = Function(KMAC256.sponge.index)


def _kmac(key: Bytes, label: bytes, length: int, *message: Piece) -> list[Piece]:
    """What cSHAKE256 takes for KMAC256(key, message, 8·length, label)."""
    # The label's zeros reach into the second block, and bytepad's fill it.
    header: list[Piece] = [opening(KMAC256) + left_encode(8 * _LABEL_BYTES), Padded(label)]
    return [*header, Padded(bytes(1)), *keyed(KMAC256, key), *message, right_encode(8 * length)]


def _from_slot(p: Program, name: str) -> Bytes:
    """A slot gives new shares each time that it is read."""
    return p.copy(p.used_once(p.argument(name)))


def kdf(_: None, p: Program) -> None:
    """SP 800-108r1, section 4.4. The context is the new key's attributes, then MESSAGE."""
    pieces = _kmac(_from_slot(p, "secret"), _KDF, _KEY_BYTES, Attributes(), MESSAGE)
    p.cshake(_SPONGE, *pieces, into=p.argument("key"))


def _synthetic_iv(wrapping_key: Bytes, key: Bytes) -> list[Piece]:
    return _kmac(wrapping_key, _IV, _IV_BYTES, key, Attributes(), MESSAGE)


def wrap(_: None, p: Program) -> None:
    """Rogaway and Shrimpton's SIV: the IV authenticates all, and starts the key stream."""
    wrapping_key, key = _from_slot(p, "wrapping_key"), _from_slot(p, "key")
    iv_out, ciphertext = p.argument("wrapped").split(_IV_BYTES, _KEY_BYTES)
    iv = p.reveal(p.stash(_IV_BYTES), "a wrapped key's IV")
    p.cshake(_SPONGE, *_synthetic_iv(wrapping_key, key), into=iv)
    stream = _kmac(wrapping_key, _STREAM, _KEY_BYTES, iv)
    p.cshake(_SPONGE, *stream, plus=key, into=p.reveal(ciphertext, "a key, once it is encrypted"))
    p.copy(iv, iv_out)


def unwrap(_: None, p: Program) -> None:
    """The inverse. Nothing reaches the slot unless the IV is that of what was decrypted."""
    wrapping_key = _from_slot(p, "wrapping_key")
    iv, ciphertext = p.copy(p.argument("wrapped")).split(_IV_BYTES, _KEY_BYTES)
    key = p.room(rows.Part(_KEY_BYTES, rows.Secrecy.XOR))
    p.cshake(_SPONGE, *_kmac(wrapping_key, _STREAM, _KEY_BYTES, iv), plus=ciphertext, into=key)
    expected = p.reveal(iv, "the IV that a wrapped key should have, which stays inside the core")
    genuine = p.compare_cshake(expected, _SPONGE, *_synthetic_iv(wrapping_key, key))
    p.require(Error.DIGEST, p.declassify(genuine, "whether a wrapped key is genuine"))
    p.copy(key, p.argument("key"))
