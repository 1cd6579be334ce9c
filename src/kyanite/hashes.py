"""SHA-3 and SHAKE (FIPS 202) on the core."""

from __future__ import annotations

from kyanite._api.measure import record
from kyanite._runtime.device import get_device
from kyanite._runtime.user_input import Message, as_stream
from kyanite._spec.algorithms import SHA3_256, SHA3_512, SHAKE128, SHAKE256, HashFunction
from kyanite._spec.profiles import DEFAULT_PROFILE

__all__ = ["sha3_256", "sha3_512", "shake128", "shake256"]


def sha3_256(data: Message, *, profile: str = DEFAULT_PROFILE) -> bytes:
    """Return the SHA3-256 digest of `data`."""
    return _hash(SHA3_256, data, None, profile)


def sha3_512(data: Message, *, profile: str = DEFAULT_PROFILE) -> bytes:
    """Return the SHA3-512 digest of `data`."""
    return _hash(SHA3_512, data, None, profile)


def shake128(data: Message, length: int, *, profile: str = DEFAULT_PROFILE) -> bytes:
    """Return `length` bytes of SHAKE128 of `data`."""
    return _hash(SHAKE128, data, length, profile)


def shake256(data: Message, length: int, *, profile: str = DEFAULT_PROFILE) -> bytes:
    """Return `length` bytes of SHAKE256 of `data`."""
    return _hash(SHAKE256, data, length, profile)


def _hash(function: HashFunction, data: Message, length: int | None, profile: str) -> bytes:
    result = get_device(profile).run("hash", function.index, msg=as_stream(data), out=length)
    return record(function.name, "hash", result)["out"]
