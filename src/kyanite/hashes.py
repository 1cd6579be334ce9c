"""SHA-3 and SHAKE (FIPS 202), and KMAC (SP 800-185), on the core."""

from __future__ import annotations

from kyanite._api.measure import record
from kyanite._runtime.device import get_device
from kyanite._runtime.schemes import UNCHOSEN, choose
from kyanite._runtime.user_input import Buffer, Message, as_bytes, as_stream
from kyanite._spec.algorithms import (
    KMAC128,
    KMAC256,
    SHA3_256,
    SHA3_512,
    SHAKE128,
    SHAKE256,
    HashFunction,
    KmacFunction,
)

__all__ = ["kmac128", "kmac256", "sha3_256", "sha3_512", "shake128", "shake256"]


def sha3_256(data: Message, *, profile: str = UNCHOSEN, device: str | None = None) -> bytes:
    """Return the SHA3-256 digest of `data`."""
    return _hash(SHA3_256, data, None, choose(profile, device))


def sha3_512(data: Message, *, profile: str = UNCHOSEN, device: str | None = None) -> bytes:
    """Return the SHA3-512 digest of `data`."""
    return _hash(SHA3_512, data, None, choose(profile, device))


def shake128(
    data: Message, length: int, *, profile: str = UNCHOSEN, device: str | None = None
) -> bytes:
    """Return `length` bytes of SHAKE128 of `data`."""
    return _hash(SHAKE128, data, length, choose(profile, device))


def shake256(
    data: Message, length: int, *, profile: str = UNCHOSEN, device: str | None = None
) -> bytes:
    """Return `length` bytes of SHAKE256 of `data`."""
    return _hash(SHAKE256, data, length, choose(profile, device))


def kmac128(
    key: Buffer,
    data: Message,
    length: int,
    custom: Buffer = b"",
    *,
    profile: str = UNCHOSEN,
    device: str | None = None,
) -> bytes:
    """Return `length` bytes of KMAC128 of `data`, with the customisation string `custom`."""
    return _kmac(KMAC128, key, data, length, custom, choose(profile, device))


def kmac256(
    key: Buffer,
    data: Message,
    length: int,
    custom: Buffer = b"",
    *,
    profile: str = UNCHOSEN,
    device: str | None = None,
) -> bytes:
    """Return `length` bytes of KMAC256 of `data`, with the customisation string `custom`."""
    return _kmac(KMAC256, key, data, length, custom, choose(profile, device))


def _kmac(
    function: KmacFunction, key: Buffer, data: Message, length: int, custom: Buffer, device: str
) -> bytes:
    arguments = as_bytes(key), as_bytes(custom), as_stream(data), length
    return record(function.name, "mac", get_device(device).kmac(function.index, *arguments))


def _hash(function: HashFunction, data: Message, length: int | None, device: str) -> bytes:
    result = get_device(device).run("hash", function.index, msg=as_stream(data), out=length)
    return record(function.name, "hash", result)["out"]
