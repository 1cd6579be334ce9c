"""The other side of the signed key exchange, with pyca/cryptography and hashlib alone."""

from __future__ import annotations

import hashlib
import hmac
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey, MLDSA65PublicKey
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PublicKey

from .board import ExampleError

NONCE_BYTES = 32

_DEVICE = b"Kyanite example: device"
_PEER = b"Kyanite example: peer"


class Reply(NamedTuple):
    """The peer's three frames."""

    ciphertext: bytes
    signature: bytes
    tag: bytes


class Session:
    """One exchange, which `nonce` opens, between the holder of `key` and a known device."""

    def __init__(self, key: MLDSA65PrivateKey, device: MLDSA65PublicKey, nonce: bytes) -> None:
        self._key, self._device = key, device
        self._transcript = key.public_key().public_bytes_raw() + device.public_bytes_raw() + nonce

    def reply(self, ek: bytes, signature: bytes) -> Reply:
        """Check the device's offer, and encapsulate to it."""
        try:
            self._device.verify(signature, self._transcript + ek, _DEVICE)
        except InvalidSignature:
            raise ExampleError("the device's signature does not verify") from None
        self._secret, ciphertext = MLKEM768PublicKey.from_public_bytes(ek).encapsulate()
        self._transcript += ek + ciphertext
        return Reply(ciphertext, self._key.sign(self._transcript, _PEER), self._tag(_PEER))

    def confirm(self, tag: bytes) -> None:
        """Check that the device holds the same secret."""
        if not tag:
            raise ExampleError("the device refused the peer")
        if not hmac.compare_digest(tag, self._tag(_DEVICE)):
            raise ExampleError("the device's tag is for another secret")

    def _tag(self, label: bytes) -> bytes:
        return hashlib.shake_256(self._secret + label + self._transcript).digest(32)
