"""One form for the commands of ML-KEM and of Saber, for the tools that run either."""

from __future__ import annotations

from dataclasses import dataclass

from kyanite import _saber
from kyanite._algorithms import SABER_SETS, ParameterSet
from kyanite._device import Device, Result


@dataclass(frozen=True)
class Kem:
    """The commands of one parameter set."""

    entry: ParameterSet

    @property
    def seed_bytes(self) -> int:
        return _saber.SEED_BYTES if self.entry in SABER_SETS else 64

    def keygen(self, device: Device, seed: bytes) -> Result[tuple[bytes, bytes]]:
        command = _saber.keygen if self.entry in SABER_SETS else Device.kem_keygen
        return command(device, self.entry.level, seed)

    def encaps(self, device: Device, ek: bytes, m: bytes) -> Result[tuple[bytes, bytes]]:
        command = _saber.encaps if self.entry in SABER_SETS else Device.kem_encaps
        return command(device, self.entry.level, ek, m)

    def decaps(self, device: Device, dk: bytes, c: bytes) -> Result[bytes]:
        command = _saber.decaps if self.entry in SABER_SETS else Device.kem_decaps
        return command(device, self.entry.level, dk, c)
