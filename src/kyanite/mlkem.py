"""ML-KEM (FIPS 203) on the core."""

from __future__ import annotations

import os
from typing import ClassVar

from kyanite._api.keys import PrivateKey, PublicKey
from kyanite._api.measure import record
from kyanite._runtime.modulus import is_reduced, naming_bad_coefficient
from kyanite._runtime.user_input import Buffer, as_bytes
from kyanite._spec.algorithms import ML_KEM_512, ML_KEM_768, ML_KEM_1024
from kyanite.errors import InputError

__all__ = [
    "MLKEM512PrivateKey",
    "MLKEM512PublicKey",
    "MLKEM768PrivateKey",
    "MLKEM768PublicKey",
    "MLKEM1024PrivateKey",
    "MLKEM1024PublicKey",
    "MLKEMPrivateKey",
    "MLKEMPublicKey",
]

_MESSAGE_BYTES = 32
_POLYNOMIAL_BYTES = 256 * 12 // 8


class MLKEMPublicKey(PublicKey):
    """An encapsulation key of any parameter set."""

    def encapsulate(self) -> tuple[bytes, bytes]:
        """Return a fresh shared secret and its ciphertext, in that order."""
        m = os.urandom(_MESSAGE_BYTES)
        result = self._device.kem_encaps(self._parameters.level, self._public, m)
        ciphertext, shared_secret = record(self.algorithm, "encaps", result)
        return shared_secret, ciphertext

    def _check(self) -> None:
        with naming_bad_coefficient(self._public):
            result = self._device.kem_check_ek(self._parameters.level, self._public)
        record(self.algorithm, "check_ek", result)


class MLKEMPrivateKey(PrivateKey):
    """A decapsulation key of any parameter set."""

    _SEED_BYTES = 64
    _public_class: ClassVar[type[MLKEMPublicKey]]

    def public_key(self) -> MLKEMPublicKey:
        """Return the matching encapsulation key."""
        return self._public_class._unchecked(self._public, self._device_name)

    def decapsulate(self, ciphertext: Buffer) -> bytes:
        """Return the shared secret. A forged ciphertext gives an unrelated one, and no error."""
        level = self._parameters.level
        result = self._device.kem_decaps(level, self._expanded, as_bytes(ciphertext))
        return record(self.algorithm, "decaps", result)

    def _expand(self, seed: bytes) -> tuple[bytes, bytes]:
        result = self._device.kem_keygen(self._parameters.level, seed)
        return record(self.algorithm, "keygen", result)

    def _check_and_recover_public(self) -> bytes:
        # dk = dk_PKE || ek || H(ek) || z
        secret_bytes = self._parameters.k * _POLYNOMIAL_BYTES
        ek = self._expanded[secret_bytes:-64]
        m = os.urandom(_MESSAGE_BYTES)
        with naming_bad_coefficient(ek):
            result = self._device.kem_pairwise(self._parameters.level, self._expanded, m)
        record(self.algorithm, "pairwise", result)
        # FIPS 203 has the core reduce such a coefficient, but no key generation writes one.
        if not is_reduced(self._expanded[:secret_bytes]):
            raise InputError("dk: a secret coefficient is not below 3329", "sk_range")
        return ek


class MLKEM512PublicKey(MLKEMPublicKey):
    """An ML-KEM-512 public key."""

    _parameters = ML_KEM_512


class MLKEM512PrivateKey(MLKEMPrivateKey):
    """An ML-KEM-512 private key."""

    _parameters = ML_KEM_512
    _public_class = MLKEM512PublicKey


class MLKEM768PublicKey(MLKEMPublicKey):
    """An ML-KEM-768 public key."""

    _parameters = ML_KEM_768


class MLKEM768PrivateKey(MLKEMPrivateKey):
    """An ML-KEM-768 private key."""

    _parameters = ML_KEM_768
    _public_class = MLKEM768PublicKey


class MLKEM1024PublicKey(MLKEMPublicKey):
    """An ML-KEM-1024 public key."""

    _parameters = ML_KEM_1024


class MLKEM1024PrivateKey(MLKEMPrivateKey):
    """An ML-KEM-1024 private key."""

    _parameters = ML_KEM_1024
    _public_class = MLKEM1024PublicKey
