"""One form for the commands of ML-KEM, Saber and X-Wing, for the tools that run any of them."""

from __future__ import annotations

from dataclasses import dataclass

from kyanite._runtime.device import Device, Result, one, pair
from kyanite._runtime.request import length_of
from kyanite._spec.algorithms import SABER_SETS, X_WING, ParameterSet

_PREFIXES: dict[ParameterSet, str] = {**dict.fromkeys(SABER_SETS, "saber"), X_WING: "xwing"}


@dataclass(frozen=True)
class Kem:
    """The commands of one parameter set."""

    entry: ParameterSet

    @property
    def seed_bytes(self) -> int:
        return length_of(self._named("keygen"), "seed")

    @property
    def m_bytes(self) -> int:
        return length_of(self._named("encaps"), "m")

    def keygen(self, device: Device, seed: bytes) -> Result[tuple[bytes, bytes]]:
        return pair(device.run(self._named("keygen"), self.entry.level, seed=seed), "ek", "dk")

    def encaps(self, device: Device, ek: bytes, m: bytes) -> Result[tuple[bytes, bytes]]:
        return pair(device.run(self._named("encaps"), self.entry.level, ek=ek, m=m), "c", "k")

    def decaps(self, device: Device, dk: bytes, c: bytes) -> Result[bytes]:
        return one(device.run(self._named("decaps"), self.entry.level, dk=dk, c=c), "k")

    def _named(self, step: str) -> str:
        return f"{_PREFIXES.get(self.entry, 'kem')}_{step}"
