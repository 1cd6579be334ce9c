"""Signs a firmware image, in the format of firmware/image.h."""

from __future__ import annotations

import struct

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey, MLDSA65PublicKey

HEADER = struct.Struct("<4sII1952s")
_MAGIC = b"KYFW"
_VERSION = 1
_CONTEXT = b"Kyanite example: firmware"


def sign(code: bytes, peer: MLDSA65PublicKey, vendor: MLDSA65PrivateKey) -> bytes:
    """An image of `code` that trusts `peer`."""
    signed = HEADER.pack(_MAGIC, _VERSION, len(code), peer.public_bytes_raw()) + code
    return signed + vendor.sign(signed, _CONTEXT)


def tamper(image: bytes, offset: int) -> bytes:
    """The image with one bit changed."""
    return image[:offset] + bytes([image[offset] ^ 1]) + image[offset + 1 :]
