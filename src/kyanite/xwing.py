"""X-Wing, the KEM that joins X25519 and ML-KEM-768, on the `hybrid` profile.

It is not a standard yet. This is draft-connolly-cfrg-xwing-kem-10, of March 2026.
"""

from __future__ import annotations

import os

from kyanite._api.keys import PublicKey, SeedKey
from kyanite._api.measure import record
from kyanite._runtime.kem import Kem
from kyanite._runtime.modulus import naming_bad_coefficient
from kyanite._runtime.user_input import Buffer, as_bytes, require_length
from kyanite._spec.algorithms import ML_KEM_768, X_WING
from kyanite._spec.profiles import HYBRID_PROFILE

__all__ = ["XWingPrivateKey", "XWingPublicKey"]

_KEM = Kem(X_WING)


class XWingPublicKey(PublicKey):
    """An encapsulation key."""

    _parameters = X_WING
    _LAST_RESORT = HYBRID_PROFILE

    def encapsulate(self) -> tuple[bytes, bytes]:
        """Return a fresh shared secret and its ciphertext, in that order."""
        result = _KEM.encaps(self._device, self._public, os.urandom(_KEM.m_bytes))
        ciphertext, shared_secret = record(self.algorithm, "encaps", result)
        return shared_secret, ciphertext

    def _check(self) -> None:
        ek = require_length("ek", self._public, X_WING.ek_bytes)[: ML_KEM_768.ek_bytes]
        with naming_bad_coefficient(ek):
            result = self._device.kem_check_ek(ML_KEM_768.level, ek)
        record(self.algorithm, "check_ek", result)


class XWingPrivateKey(SeedKey):
    """A decapsulation key."""

    _parameters = X_WING
    _public_class = XWingPublicKey

    def public_key(self) -> XWingPublicKey:
        """Return the matching encapsulation key."""
        return self._public_class._unchecked(self._public, self._device_name)

    def decapsulate(self, ciphertext: Buffer) -> bytes:
        """Return the shared secret. A forged ciphertext gives an unrelated one, and no error."""
        result = _KEM.decaps(self._device, self._expanded, as_bytes(ciphertext))
        return record(self.algorithm, "decaps", result)

    def _public_of(self, seed: bytes) -> bytes:
        return record(self.algorithm, "keygen", _KEM.keygen(self._device, seed))[0]
