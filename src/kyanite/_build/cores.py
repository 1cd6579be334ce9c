"""Every profile of every core, for the commands that take any of them."""

from __future__ import annotations

from pathlib import Path

from kyanite._build import k163_hardware as k163
from kyanite._build import models
from kyanite._build import rlwe_hardware as rlwe
from kyanite._build.export import folders
from kyanite._build.export.cases import small_cores
from kyanite._build.export.design import Design
from kyanite._build.export.options import DEFAULTS, Options
from kyanite._spec import profiles
from kyanite.errors import InputError

PROFILE_NAMES = (*profiles.PROFILES, *k163.PROFILES, rlwe.PROFILE)


def rtl(profile: str) -> dict[str, str]:
    """The sources that are simulated, exported and synthesized, by path in compile order."""
    if profile in k163.PROFILES:
        return k163.sources(profile)
    if profile == rlwe.PROFILE:
        return rlwe.sources()
    return models.profile_rtl(profiles.PROFILES[profile])


def export(profile: str, folder: Path, options: Options = DEFAULTS) -> None:
    """Write a profile's RTL, driver, bench and manual."""
    if profile in profiles.PROFILES:
        folders.export(profiles.PROFILES[profile], folder, options)
        return
    if options.attachment != DEFAULTS.attachment:
        raise InputError(
            f"{profile} has only its AXI4-Lite registers: the choices of bus, DMA, idle output, "
            "RAMs and root key are for the coprocessor's profiles",
            "options",
        )
    copied: tuple[str, ...]
    if profile in k163.PROFILES:
        copied, cases = k163.EXPORTED, small_cores.k163_cases()
    else:
        copied, cases = rlwe.EXPORTED, small_cores.rlwe_cases()
    copied = (*copied, "docs/integrate/export.md")
    folders.write_export(Design(profile, options, rtl(profile), copied, cases), folder)
