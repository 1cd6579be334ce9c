"""Every profile of every core, for the commands that take any of them."""

from __future__ import annotations

from pathlib import Path

from kyanite import _export, _model, _profiles
from kyanite.k163 import _hardware as k163
from kyanite.rlwe import _hardware as rlwe

PROFILE_NAMES = (*_profiles.PROFILES, *k163.PROFILES, rlwe.PROFILE)


def rtl(profile: str) -> dict[str, str]:
    """The sources that are simulated, exported and synthesized, by path in compile order."""
    if profile in k163.PROFILES:
        return k163.sources(profile)
    if profile == rlwe.PROFILE:
        return rlwe.sources()
    return _model.profile_rtl(_profiles.PROFILES[profile])


def export(profile: str, folder: Path, *, verilog: bool = False, program_ram: bool = True) -> None:
    """Write a profile's RTL, driver and manual."""
    if profile in k163.PROFILES:
        _export.write_export(profile, rtl(profile), k163.EXPORTED, folder, verilog=verilog)
    elif profile == rlwe.PROFILE:
        _export.write_export(profile, rtl(profile), rlwe.EXPORTED, folder, verilog=verilog)
    else:
        _export.export(
            _profiles.PROFILES[profile], folder, verilog=verilog, program_ram=program_ram
        )
