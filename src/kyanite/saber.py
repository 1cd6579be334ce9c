"""Round-3 Saber on the core. It is not a standard, and its keys have no file format."""

from __future__ import annotations

import hmac
import os
from collections.abc import Sequence
from typing import ClassVar

from kyanite._api.keys import RawPrivateKey, RawPublicKey
from kyanite._api.measure import record
from kyanite._runtime import saber_calls
from kyanite._runtime.device import find_profile, get_device
from kyanite._runtime.request import length_of
from kyanite._runtime.user_input import Buffer, as_bytes, require_length
from kyanite._spec.algorithms import FIRE_SABER, LIGHT_SABER, SABER, SHA3_256
from kyanite._spec.rows import Family
from kyanite.errors import InputError, UnsupportedAlgorithm

__all__ = [
    "AnySaberPrivateKey",
    "AnySaberPublicKey",
    "FireSaberPrivateKey",
    "FireSaberPublicKey",
    "LightSaberPrivateKey",
    "LightSaberPublicKey",
    "SaberPrivateKey",
    "SaberPublicKey",
    "multiply",
]


def _require_saber(profile: str) -> None:
    if Family.SABER not in find_profile(profile).families:
        raise UnsupportedAlgorithm(f"profile {profile} has no Saber; saber does")


def multiply(
    a: Sequence[int], b: Sequence[int], *, profile: str = saber_calls.DEFAULT_PROFILE
) -> list[int]:
    """Return a·b mod (x²⁵⁶ + 1, 8192), for coefficients of `a` in [0, 8192) and `b` in [-5, 5]."""
    _require_saber(profile)
    result = saber_calls.multiply(get_device(profile), LIGHT_SABER.level, a, b)
    return record(LIGHT_SABER.name, "poly_mul", result)


class AnySaberPublicKey(RawPublicKey):
    """A public key of any parameter set."""

    _DEFAULT_PROFILE = saber_calls.DEFAULT_PROFILE

    def encapsulate(self) -> tuple[bytes, bytes]:
        """Return a fresh shared secret and its ciphertext, in that order."""
        coins = os.urandom(saber_calls.COIN_BYTES)
        result = saber_calls.encaps(self._device, self._parameters.level, self._public, coins)
        return record(self.algorithm, "encaps", result)[::-1]

    def _check(self) -> None:
        # Every string of the right length is a key.
        _require_saber(self.profile)
        require_length("ek", self._public, length_of("saber_keygen", "ek", self._parameters.level))


class AnySaberPrivateKey(RawPrivateKey):
    """A private key of any parameter set. Its seed is seed_A || seed_s || z."""

    _DEFAULT_PROFILE = saber_calls.DEFAULT_PROFILE
    _SEED_BYTES = saber_calls.SEED_BYTES
    _public_class: ClassVar[type[AnySaberPublicKey]]

    def public_key(self) -> AnySaberPublicKey:
        """Return the matching public key."""
        return self._public_class._unchecked(self._public, self._device_name)

    def decapsulate(self, ciphertext: Buffer) -> bytes:
        """Return the shared secret. A forged ciphertext gives an unrelated one, and no error."""
        c = as_bytes(ciphertext)
        result = saber_calls.decaps(self._device, self._parameters.level, self._expanded, c)
        return record(self.algorithm, "decaps", result)

    def _expand(self, seed: bytes) -> tuple[bytes, bytes]:
        result = saber_calls.keygen(self._device, self._parameters.level, seed)
        return record(self.algorithm, "keygen", result)

    def _check_and_recover_public(self) -> bytes:
        # dk = s || ek || H(ek) || z
        dk_bytes = length_of("saber_keygen", "dk", self._parameters.level)
        dk = require_length("dk", self._expanded, dk_bytes)
        ek = dk[self._parameters.k * saber_calls.POLYNOMIAL_BYTES : -64]
        if record(SHA3_256.name, "hash", self._device.hash(SHA3_256.index, ek, 32)) != dk[-64:-32]:
            raise InputError("dk: the hash in it is not that of its public key", "key_hash")
        secret, ciphertext = self._public_class._unchecked(ek, self._device_name).encapsulate()
        if not hmac.compare_digest(self.decapsulate(ciphertext), secret):
            raise InputError("dk: the secret in it does not fit its public key", "key_mismatch")
        return ek


class LightSaberPublicKey(AnySaberPublicKey):
    """A LightSaber public key."""

    _parameters = LIGHT_SABER


class LightSaberPrivateKey(AnySaberPrivateKey):
    """A LightSaber private key."""

    _parameters = LIGHT_SABER
    _public_class = LightSaberPublicKey


class SaberPublicKey(AnySaberPublicKey):
    """A public key of the middle set."""

    _parameters = SABER


class SaberPrivateKey(AnySaberPrivateKey):
    """A private key of the middle set."""

    _parameters = SABER
    _public_class = SaberPublicKey


class FireSaberPublicKey(AnySaberPublicKey):
    """A FireSaber public key."""

    _parameters = FIRE_SABER


class FireSaberPrivateKey(AnySaberPrivateKey):
    """A FireSaber private key."""

    _parameters = FIRE_SABER
    _public_class = FireSaberPublicKey
