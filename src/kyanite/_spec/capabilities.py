"""What a profile tells of itself in CAPS."""

from __future__ import annotations

from collections.abc import Callable, Collection

from kyanite._spec.operations import of_families
from kyanite._spec.profiles import PROFILES, Profile
from kyanite._spec.rows import Family


def capabilities(profile: Profile) -> dict[str, int]:
    """Each field of the register."""
    has = profile.families
    return {
        "kem": Family.KEM in has,
        "dsa": Family.DSA in has,
        "hash": Family.HASH in has,
        "poly": Family.POLY in has,
        "programs": profile.program_ram,
        "masked": profile.shares > 1,
        "saber": Family.SABER in has,
        "evaluation": profile.evaluation,
        "key_slots": profile.key_slots,
        "lanes": profile.lanes * (Family.SABER not in has),
        "sponges": profile.sponges * (Family.HASH in has),
        "bus_bytes": profile.bus_bytes,
    }


def profile_with(
    field: Callable[[str], int], built_as: str = "", operations: Collection[str] = ()
) -> str:
    """The name of the profile whose register has these fields.

    `built_as` decides between profiles that look alike, and names a build that is none of them.
    Without it, the one whose operations are nearest to the core's is taken.
    """

    def differences(name: str) -> int:
        return len({row.name for row in of_families(PROFILES[name].families)} ^ set(operations))

    names = [
        profile.name
        for profile in PROFILES.values()
        # An export may leave the program RAM out.
        if all(field(k) == v for k, v in capabilities(profile).items() if k != "programs")
    ]
    if built_as in names or (built_as and built_as not in PROFILES):
        return built_as
    return min(names, key=differences, default=built_as or "unknown")
