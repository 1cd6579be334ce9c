"""What the keys of all schemes share: construction, comparison and serialisation."""

from __future__ import annotations

import abc
import os
from typing import ClassVar, Self

from cryptography.hazmat.primitives.serialization import (
    KeySerializationEncryption,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from kyanite._api.encodings import AnyEncoding, Encoding, file_encoding, password_of
from kyanite._formats import key_encryption, keyfile
from kyanite._runtime.device import Device, get_device, profile_of
from kyanite._runtime.schemes import choose
from kyanite._runtime.user_input import Buffer, as_bytes, require_length
from kyanite._spec.algorithms import ParameterSet
from kyanite._spec.names import spelled
from kyanite._spec.profiles import DEFAULT_PROFILE, HYBRID_PROFILE, PROFILES
from kyanite.errors import InputError

_NO_ENCRYPTION = NoEncryption()


class _Key:
    _DEFAULT_PROFILE: ClassVar[str | None] = None  # or else the environment chooses
    _LAST_RESORT: ClassVar[str] = DEFAULT_PROFILE  # if that does not either
    _parameters: ClassVar[ParameterSet]
    _device_name: str
    _prehash: str | None = None  # the one pre-hash that a HashML-DSA key's file binds it to

    def __init__(self) -> None:
        raise TypeError("make a key with generate() or a from_*_bytes() method")

    @property
    def algorithm(self) -> str:
        """The parameter set's standard name, such as "ML-KEM-768"."""
        return self._parameters.name

    @property
    def profile(self) -> str:
        """The profile that this key's operations run on."""
        return profile_of(self._device_name)

    @property
    def _device(self) -> Device:
        return get_device(self._device_name)

    @property
    def _type(self) -> keyfile.KeyType:
        return keyfile.KeyType(self._parameters, self._prehash)

    @classmethod
    def _blank(cls, profile: str | None, device: str | None) -> Self:
        if not hasattr(cls, "_parameters"):
            raise TypeError(f"{cls.__name__} names no parameter set; use one of its subclasses")
        key = object.__new__(cls)
        name = choose(profile, device, cls._DEFAULT_PROFILE, cls._LAST_RESORT)
        key._device_name = spelled(name, PROFILES)
        return key

    def __copy__(self) -> Self:
        return self  # a key never changes

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self._device_name}>"


class RawPublicKey(_Key, abc.ABC):
    """A public key of any scheme."""

    _public: bytes

    @classmethod
    def from_public_bytes(
        cls, data: Buffer, *, profile: str | None = None, device: str | None = None
    ) -> Self:
        """Check and import a public key in the standard's byte format."""
        key = cls._blank(profile, device)
        key._public = as_bytes(data)
        key._check()
        return key

    def public_bytes_raw(self) -> bytes:
        """Return the key in the standard's byte format."""
        return self._public

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RawPublicKey):
            return NotImplemented
        return (self._parameters, self._public) == (other._parameters, other._public)

    def __hash__(self) -> int:
        return hash(self._public)

    @classmethod
    def _unchecked(cls, public: bytes, device: str) -> Self:
        key = cls._blank(None, device)
        key._public = public
        return key

    @abc.abstractmethod
    def _check(self) -> None:
        """Refuse a key that fails the standard's input checks."""


class RawPrivateKey(_Key, abc.ABC):
    """A private key of any scheme."""

    _SEED_BYTES: ClassVar[int]

    _seed: bytes | None
    _expanded: bytes
    _public: bytes

    @classmethod
    def generate(cls, *, profile: str | None = None, device: str | None = None) -> Self:
        """Generate a key on the core, from a seed that the operating system supplies."""
        return cls.from_seed_bytes(os.urandom(cls._SEED_BYTES), profile=profile, device=device)

    @classmethod
    def from_seed_bytes(
        cls, data: Buffer, *, profile: str | None = None, device: str | None = None
    ) -> Self:
        """Expand a seed on the core: d || z for ML-KEM, 96 bytes for Saber, and otherwise 32."""
        key = cls._blank(profile, device)
        key._seed = require_length("seed", as_bytes(data), cls._SEED_BYTES)
        key._public, key._expanded = key._expand(key._seed)
        return key

    @classmethod
    def from_expanded_bytes(
        cls, data: Buffer, *, profile: str | None = None, device: str | None = None
    ) -> Self:
        """Import a key in the standard's byte format, once the core finds it consistent."""
        key = cls._blank(profile, device)
        key._seed = None
        key._expanded = as_bytes(data)
        key._public = key._check_and_recover_public()
        return key

    def private_bytes_raw(self) -> bytes:
        """Return the seed."""
        if self._seed is None:
            raise InputError("this key was imported in expanded form, without its seed", "no_seed")
        return self._seed

    def private_bytes_expanded(self) -> bytes:
        """Return the key in the standard's byte format."""
        return self._expanded

    @abc.abstractmethod
    def _expand(self, seed: bytes) -> tuple[bytes, bytes]:
        """Return the public and the expanded private key of a seed."""

    @abc.abstractmethod
    def _check_and_recover_public(self) -> bytes:
        """Refuse an inconsistent expanded key, or return its public key."""


class PublicKey(RawPublicKey):
    """A public key that has a standard file format."""

    def public_bytes(
        self,
        encoding: AnyEncoding = Encoding.PEM,
        format: PublicFormat = PublicFormat.SubjectPublicKeyInfo,
    ) -> bytes:
        """Return the key as a SubjectPublicKeyInfo, or raw."""
        chosen = file_encoding(encoding, format, PublicFormat.SubjectPublicKeyInfo)
        if chosen is None:
            return self._public
        der = keyfile.encode_public_key(self._type, self._public)
        return keyfile.armour(keyfile.PUBLIC, der) if chosen is Encoding.PEM else der


class PrivateKey(RawPrivateKey):
    """A private key that has a standard file format."""

    def private_bytes(
        self,
        encoding: AnyEncoding = Encoding.PEM,
        format: PrivateFormat = PrivateFormat.PKCS8,
        encryption_algorithm: KeySerializationEncryption = _NO_ENCRYPTION,
    ) -> bytes:
        """Return PKCS#8 with the seed or, if that is unknown, the expanded key; or the raw seed."""
        chosen = file_encoding(encoding, format, PrivateFormat.PKCS8)
        password = password_of(encryption_algorithm)
        if chosen is None:
            if password is not None:
                raise InputError("a raw key cannot be encrypted", "argument")
            return self.private_bytes_raw()
        label = keyfile.PRIVATE
        der = keyfile.encode_private_key(self._type, self._seed, self._expanded)
        if password is not None:
            label, der = keyfile.ENCRYPTED, key_encryption.encrypt(der, password)
        return keyfile.armour(label, der) if chosen is Encoding.PEM else der


class SeedKey(PrivateKey):
    """A private key that is its seed and has no other form, as X25519's and X-Wing's are."""

    _SEED_BYTES = 32
    _LAST_RESORT = HYBRID_PROFILE

    def _expand(self, seed: bytes) -> tuple[bytes, bytes]:
        return self._public_of(seed), seed

    def _check_and_recover_public(self) -> bytes:
        self._seed = require_length("seed", self._expanded, self._SEED_BYTES)
        return self._public_of(self._seed)

    @abc.abstractmethod
    def _public_of(self, seed: bytes) -> bytes:
        """Have the core compute the public key."""
