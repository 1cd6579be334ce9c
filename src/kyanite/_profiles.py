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


_SIZES = (
    Profile("light", lanes=1, sponges=1, bus_bytes=4),
    Profile("mid", lanes=4, sponges=1, bus_bytes=8),
    Profile("fast", lanes=8, sponges=2, bus_bytes=16),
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
