"""Loads key files, in PEM or DER. The names of pyca/cryptography's `serialization` work here."""

from __future__ import annotations

import hmac
from typing import TypeAlias

from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    KeySerializationEncryption,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from kyanite import mldsa, mlkem, x25519, xwing
from kyanite._api.encodings import Encoding
from kyanite._formats import keyfile
from kyanite._runtime.schemes import UNCHOSEN
from kyanite._runtime.user_input import Buffer, as_bytes
from kyanite.errors import InputError

__all__ = [
    "BestAvailableEncryption",
    "Encoding",
    "KeySerializationEncryption",
    "NoEncryption",
    "PrivateFormat",
    "PublicFormat",
    "load_der_private_key",
    "load_der_public_key",
    "load_pem_private_key",
    "load_pem_public_key",
    "load_private_key",
    "load_public_key",
]

_PrivateKey: TypeAlias = (
    mlkem.MLKEMPrivateKey | mldsa.MLDSAPrivateKey | x25519.X25519PrivateKey | xwing.XWingPrivateKey
)
_PublicKey: TypeAlias = (
    mlkem.MLKEMPublicKey | mldsa.MLDSAPublicKey | x25519.X25519PublicKey | xwing.XWingPublicKey
)

_PRIVATE_KEY_CLASSES: dict[str, type[_PrivateKey]] = {
    "ML-KEM-512": mlkem.MLKEM512PrivateKey,
    "ML-KEM-768": mlkem.MLKEM768PrivateKey,
    "ML-KEM-1024": mlkem.MLKEM1024PrivateKey,
    "ML-DSA-44": mldsa.MLDSA44PrivateKey,
    "ML-DSA-65": mldsa.MLDSA65PrivateKey,
    "ML-DSA-87": mldsa.MLDSA87PrivateKey,
    "X25519": x25519.X25519PrivateKey,
    "X-Wing": xwing.XWingPrivateKey,
}


def load_private_key(
    data: Buffer,
    password: Buffer | None = None,
    *,
    profile: str = UNCHOSEN,
    device: str | None = None,
) -> _PrivateKey:
    """Load a PKCS#8 or PKCS#12 key, once the core finds that its parts belong together."""
    password = None if password is None else as_bytes(password)
    parts = keyfile.decode_private_key(as_bytes(data), password)
    key_class = _PRIVATE_KEY_CLASSES[parts.type.parameters.name]
    if parts.seed is None:
        key = key_class.from_expanded_bytes(parts.expanded or b"", profile=profile, device=device)
    else:
        key = key_class.from_seed_bytes(parts.seed, profile=profile, device=device)
        regenerated = key.private_bytes_expanded()
        if parts.expanded is not None and not hmac.compare_digest(parts.expanded, regenerated):
            raise InputError("the expanded key does not match the seed", "key_mismatch")
    if any(public != key.public_key().public_bytes_raw() for public in parts.public_keys):
        raise InputError("the public key does not match the private key", "key_mismatch")
    key._prehash = parts.type.prehash
    return key


def load_public_key(
    data: Buffer, *, profile: str = UNCHOSEN, device: str | None = None
) -> _PublicKey:
    """Load a SubjectPublicKeyInfo, or the key of a certificate, which is not itself verified."""
    key_type, public = keyfile.decode_public_key(as_bytes(data))
    key_class = _PRIVATE_KEY_CLASSES[key_type.parameters.name]._public_class
    key = key_class.from_public_bytes(public, profile=profile, device=device)
    key._prehash = key_type.prehash
    return key


def load_pem_private_key(
    data: Buffer,
    password: Buffer | None,
    backend: object = None,
    *,
    unsafe_skip_rsa_key_validation: bool = False,
    profile: str = UNCHOSEN,
    device: str | None = None,
) -> _PrivateKey:
    """As pyca's function: only PEM, and a `TypeError` for a missing or a needless password."""
    return _load_strictly(_encoded_as(Encoding.PEM, data), password, profile, device)


def load_der_private_key(
    data: Buffer,
    password: Buffer | None,
    backend: object = None,
    *,
    unsafe_skip_rsa_key_validation: bool = False,
    profile: str = UNCHOSEN,
    device: str | None = None,
) -> _PrivateKey:
    """As pyca's function: only DER, and a `TypeError` for a missing or a needless password."""
    return _load_strictly(_encoded_as(Encoding.DER, data), password, profile, device)


def load_pem_public_key(
    data: Buffer, backend: object = None, *, profile: str = UNCHOSEN, device: str | None = None
) -> _PublicKey:
    """As pyca's function: only PEM."""
    return load_public_key(_encoded_as(Encoding.PEM, data), profile=profile, device=device)


def load_der_public_key(
    data: Buffer, backend: object = None, *, profile: str = UNCHOSEN, device: str | None = None
) -> _PublicKey:
    """As pyca's function: only DER."""
    return load_public_key(_encoded_as(Encoding.DER, data), profile=profile, device=device)


def _encoded_as(encoding: Encoding, buffer: Buffer) -> bytes:
    data = as_bytes(buffer)
    if keyfile.is_pem(data) != (encoding is Encoding.PEM):
        raise InputError(f"not a key in {encoding.name}", "format")
    return data


def _load_strictly(
    data: bytes, password: Buffer | None, profile: str, device: str | None
) -> _PrivateKey:
    if keyfile.is_encrypted(data):
        if not password:
            raise TypeError("the private key is encrypted, and no password was given")
    elif password is not None:
        raise TypeError("a password was given, but the private key is not encrypted")
    return load_private_key(data, password, profile=profile, device=device)
