"""The calls that take and give shares."""

from __future__ import annotations

from typing import Any, TypeVar

from kyanite._runtime.binding import Input, Output
from kyanite._runtime.device import Result, nothing, one, pair
from kyanite._runtime.request import SHARES, Origin, Port, Shares
from kyanite._runtime.slots import SlotDevice
from kyanite._spec.operations import BY_NAME, OPERATIONS
from kyanite._spec.rows import Secrecy
from kyanite.errors import InputError, UnsupportedAlgorithm

_LAYOUTS = {each.layout_for(s) for row in OPERATIONS for each in row.arguments for s in row.sets}
#: The length in shares of each secret that has a layout of shares, by its plain length.
_SHARED_LENGTHS = {
    layout.length() or 0: layout.length(SHARES) or 0
    for layout in _LAYOUTS
    if layout.secret and Secrecy.UNSHARED not in layout.secrecies
}
_PLAIN_LENGTHS = {shared: plain for plain, shared in _SHARED_LENGTHS.items()}
#: The operation, its input and its set, by the length of the shares.
_RESHARES = {
    row.layout(row.argument(name), level).length(SHARES) or 0: (row.name, name, level)
    for row in (BY_NAME[f"{kind}_reshare"] for kind in ("kem", "dsa", "secret"))
    for name in [row.arguments[0].name]
    for level in range(len(row.sets))
}

_Entry = TypeVar("_Entry")


class MaskedDevice(SlotDevice):
    """A `SlotDevice` with the calls of a masked core. Each `*_shares` call is one command."""

    def kem_keygen_shares(self, level: int, seed: bytes) -> Result[tuple[bytes, bytes]]:
        """(ek, the shares of dk) from the shares of a seed."""
        return self._key_pair(level, Shares(seed))

    def kem_generate_shares(self, level: int) -> Result[tuple[bytes, bytes]]:
        """The same, with a seed from the entropy port."""
        return self._key_pair(level, Port.ENTROPY)

    def kem_encaps_shares(self, level: int, ek: bytes, m: bytes) -> Result[tuple[bytes, bytes]]:
        """(ciphertext, the shares of the secret) from the shares of m."""
        self.require_masked()
        return self.kem_encaps_to(level, ek, Shares(m), Shares())

    def kem_decaps_shares(self, level: int, dk: bytes, c: bytes) -> Result[bytes]:
        """The shares of the secret, from those of dk."""
        self.require_masked()
        return self.kem_decaps_to(level, Shares(dk), c, Shares())

    def kem_check_dk_shares(self, level: int, dk: bytes) -> Result[None]:
        self.require_masked()
        return nothing(self.run("kem_check_dk", level, dk=Shares(dk)))

    def dsa_keygen_shares(self, level: int, seed: bytes | None) -> Result[tuple[bytes, bytes]]:
        """(pk, the shares of sk) from the shares of a seed, or from the entropy port."""
        self.require_masked()
        origin = Port.ENTROPY if seed is None else Shares(seed)
        return pair(self.run("dsa_keygen", level, seed=origin, sk=Shares()), "pk", "sk")

    def reshare(self, shares: bytes) -> Result[bytes]:
        """New shares of whatever `split` takes, made on the core."""
        self.require_masked()
        operation, name, level = _look_up("shares", shares, _RESHARES)
        values: dict[str, Any] = {name: Shares(shares), "fresh": Shares()}
        return one(self.run(operation, level, **values), "fresh")

    def split(self, plain: bytes) -> bytes:
        """Fresh shares of a secret, a seed or a private key."""
        self.require_masked()
        shares = Output(_look_up("plain", plain, _SHARED_LENGTHS))
        self.call("split", "splitting", Input(plain), shares)
        return shares.take()

    def join(self, shares: bytes) -> bytes:
        """What `split` takes, from its shares."""
        plain = Output(_look_up("shares", shares, _PLAIN_LENGTHS))
        self._driver.kyanite_join(Input(shares), plain)
        return plain.take()

    def require_masked(self) -> None:
        if not self.masked:
            raise UnsupportedAlgorithm(f"profile {self.profile} is not masked, and takes no shares")

    def _key_pair(self, level: int, seed: Origin) -> Result[tuple[bytes, bytes]]:
        self.require_masked()
        return pair(self.run("kem_keygen", level, seed=seed, dk=Shares()), "ek", "dk")


def _look_up(name: str, value: bytes, lengths: dict[int, _Entry]) -> _Entry:
    if len(value) not in lengths:
        choices = ", ".join(map(str, sorted(lengths)))
        raise InputError(f"{name}: {len(value)} bytes, but must be one of {choices}", "length")
    return lengths[len(value)]
