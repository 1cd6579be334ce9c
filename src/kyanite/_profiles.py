"""The named hardware configurations. A profile is a row of parameters for one set of sources."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Profile:
    """One build of the coprocessor."""

    name: str
    lanes: int
    sponges: int
    bus_bytes: int
    kem: bool = True
    dsa: bool = True

    @property
    def codec_words(self) -> int:
        """Words a cycle through a sampler or the packer, where the byte stream keeps up."""
        return min(self.lanes, self.bus_bytes // 2)

    @property
    def work_words(self) -> int:
        """Size of the lanes' own memory. One lane can do with half, as it overlaps less."""
        return (256 if self.dsa else 128) * (16 if self.lanes == 1 else 32)

    @property
    def shared_words(self) -> int:
        """Size of the memory that the samplers and the packer also reach."""
        return (256 if self.dsa else 128) * 32


_SIZES = (
    Profile("light", lanes=1, sponges=1, bus_bytes=4),
    Profile("mid", lanes=4, sponges=1, bus_bytes=8),
    Profile("fast", lanes=8, sponges=2, bus_bytes=8),
)

PROFILES: dict[str, Profile] = {
    profile.name: profile
    for size in _SIZES
    for profile in (
        size,
        replace(size, name=f"{size.name}-kem", dsa=False),
        replace(size, name=f"{size.name}-dsa", kem=False),
    )
}

DEFAULT_PROFILE = "mid"
