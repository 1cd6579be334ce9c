"""X25519 (RFC 7748) on the `hybrid` profile. The names are those of pyca/cryptography."""

from __future__ import annotations

from typing import Self

from kyanite._api.keys import PublicKey, SeedKey
from kyanite._api.measure import record
from kyanite._runtime.device import one
from kyanite._runtime.user_input import Buffer, require_length
from kyanite._spec.algorithms import X25519
from kyanite._spec.profiles import HYBRID_PROFILE

__all__ = ["X25519PrivateKey", "X25519PublicKey"]


class X25519PublicKey(PublicKey):
    """A public key. Any 32 bytes are one."""

    _parameters = X25519
    _LAST_RESORT = HYBRID_PROFILE

    def _check(self) -> None:
        require_length("pk", self._public, X25519.ek_bytes)


class X25519PrivateKey(SeedKey):
    """A private key."""

    _parameters = X25519
    _public_class = X25519PublicKey

    @classmethod
    def from_private_bytes(
        cls, data: Buffer, *, profile: str | None = None, device: str | None = None
    ) -> Self:
        """Import 32 bytes, and compute their public key on the core."""
        return cls.from_seed_bytes(data, profile=profile, device=device)

    def public_key(self) -> X25519PublicKey:
        """Return the matching public key."""
        return self._public_class._unchecked(self._public, self._device_name)

    def exchange(self, peer_public_key: X25519PublicKey) -> bytes:
        """Return the shared secret. A key of low order, which would give zero, raises an error."""
        if not isinstance(peer_public_key, X25519PublicKey):
            raise TypeError("peer_public_key must be an X25519PublicKey of kyanite.x25519")
        peer = peer_public_key.public_bytes_raw()
        result = self._device.run("x25519_shared", sk=self._expanded, pk=peer)
        return record(self.algorithm, "shared", one(result, "k"))

    def _public_of(self, seed: bytes) -> bytes:
        result = self._device.run("x25519_keygen", seed=seed)
        return record(self.algorithm, "keygen", one(result, "pk"))
