"""The parameters that a sweep may set, and the rules that make a whole profile from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kyanite._spec.profiles import PROFILES, TINY_PROFILES, Profile
from kyanite._spec.rows import Family
from kyanite._spec.units import Arithmetic, Channel, Ring, Sponge

_Axes = dict[str, tuple[object, ...]]

_COMMON: _Axes = {"bus_bytes": (4, 8), "keccak_rounds": (1, 2)}
_NTT: _Axes = {
    "lanes": (1, 2, 4, 8),
    "sponges": (1, 2),
    "kem": (False, True),
    "dsa": (False, True),
    "keccak_fold": (1, 2, 4, 8, 16, 32),
}
_SABER: _Axes = {
    "multiplier": ("schoolbook", "karatsuba"),
    "multiplier_width": (16, 32, 64, 128, 256),
    "memory_ports": (1, 2),
    "memory_banks": (1, 2, 4),
    "datapath_bits": (64, 256),
    "pipeline_stages": (0, 1, 2),
}

#: Every axis, and the values that it can take.
AXES = _NTT | _COMMON | _SABER

# A datapath's width is quoted as if each of Saber's coefficients took this many bits.
_LANE_BITS = 16
# One name for every build that has none, so that equal hardware shares its cached results.
_UNNAMED = "explored"
_SCHEMES = {"kem": (Family.KEM, Ring.KEM), "dsa": (Family.DSA, Ring.DSA)}


def settings_of(profile: Profile) -> dict[str, Any]:
    """A build's place on each axis that it has."""
    others = {
        "multiplier": profile.arithmetic.name.lower(),
        "datapath_bits": profile.lanes * _LANE_BITS,
    }
    axes = _COMMON | (_SABER if Ring.SABER in profile.rings else _NTT)
    return {axis: others[axis] if axis in others else getattr(profile, axis) for axis in axes}


def derive(base: Profile, settings: Mapping[str, Any]) -> Profile:
    """A build that equals a named profile is that profile, and so has the same RTL text."""
    fields = settings_of(base) | dict(settings)
    fields |= _with_multiplier(fields) if Ring.SABER in base.rings else _with_lanes(base, fields)
    # As many words a cycle as the byte stream keeps up with.
    fields["codec_words"] = min(fields["lanes"], fields["bus_bytes"] // 2)
    profile = replace(base, **{key: fields[key] for key in fields if key in vars(base)})
    profile = replace(profile, name=_UNNAMED)
    return next((p for p in PROFILES.values() if replace(p, name=_UNNAMED) == profile), profile)


def _with_multiplier(settings: Mapping[str, Any]) -> dict[str, object]:
    return {
        "arithmetic": Arithmetic[settings["multiplier"].upper()],
        "lanes": settings["datapath_bits"] // _LANE_BITS,
    }


def _with_fold(channel: Channel, fold: int) -> Channel:
    if channel.sponge is Sponge.MASKED:
        return channel
    return channel._replace(sponge=Sponge.FOLDED if fold > 1 else Sponge.PLAIN)


def _with_lanes(base: Profile, settings: Mapping[str, Any]) -> dict[str, object]:
    chosen = dict(_SCHEMES[axis] for axis in _SCHEMES if settings[axis])
    channels = (base.channels + base.channels[:1])[: settings["sponges"]]
    fields: dict[str, object] = {
        "families": base.families - {Family.KEM, Family.DSA} | set(chosen),
        "channels": tuple(_with_fold(each, settings["keccak_fold"]) for each in channels),
        "hints": settings["dsa"],
    }
    if base.shares > 1:
        return fields
    # One lane gets the memories of `tiny` or `light`, and more get those of `mid`.
    small = "tiny" if base.name in TINY_PROFILES else "light"
    size = small if settings["lanes"] == 1 else "mid"
    model = PROFILES[size if settings["dsa"] else f"{size}-kem"]
    tiles = tuple(each for each in model.tiles if each.ring in chosen.values())
    # `light-kem` also leaves the HSM's operations out.
    fields["families"] = model.families - {Family.KEM, Family.DSA} | set(chosen)
    # The queue's entries are made of 64-bit beats.
    fields["staging_rows"] = model.staging_rows if settings["bus_bytes"] == 8 else 0
    fields["chained_packs"] = model.chained_packs
    fields["block_rom_twiddles"] = model.block_rom_twiddles
    return fields | {"tiles": tiles, "block_rom_words": model.block_rom_words}
