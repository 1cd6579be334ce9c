"""A planted flaw: microcode that reads a stored key where it is used, behind the other inputs."""

from __future__ import annotations

from kyanite import _programs
from kyanite._asm.ir import Bytes, Poly
from kyanite._asm.masked_keyed import MaskedProgram
from kyanite._asm.rom import Rom
from kyanite._asm.shares import Shared
from kyanite._spec.formats import DecodeFormat
from kyanite._spec.profiles import Profile


class StaleProgram(MaskedProgram):
    """ŝ gets new shares only after the old ones have taken a tile, and no other secret gets any."""

    def unpack(self, format: DecodeFormat, source: Bytes) -> Poly:
        if format is DecodeFormat.PLAIN12 and isinstance(source, Shared):
            return self.add(self._shared_zero(), super().unpack(format, source))
        return super().unpack(format, source)


def rom(profile: Profile) -> Rom:
    """A masked profile's microcode, with the flaw."""
    return _programs.rom(profile, StaleProgram)
