"""The kinds of device, and the choice of one. A name is SCHEME:ADDRESS, or a profile's alone."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from kyanite._runtime import simulated_cores
from kyanite._runtime.platform import Platform
from kyanite._runtime.shared_platform import SharedPlatform
from kyanite._runtime.user_input import quoted
from kyanite._spec.profiles import DEFAULT_PROFILE
from kyanite.errors import InputError

VARIABLE = "KYANITE_DEVICE"

#: Each takes the driver that is wanted, as its prefix in C, then the address and its own options.
SCHEMES: dict[str, Callable[..., Platform]] = {
    "sim": simulated_cores.power_up,
    "serial": partial(SharedPlatform, "serial"),
    "uio": partial(SharedPlatform, "uio"),
}


class _Unchosen(str):
    __slots__ = ()


#: The default of a `profile` argument. It reads as the default profile, but is not the caller's
#: choice of it, so VARIABLE may take its place.
UNCHOSEN: str = _Unchosen(DEFAULT_PROFILE)


def choose(
    profile: str | None,
    device: str | None,
    default: str | None = None,
    last_resort: str = DEFAULT_PROFILE,
) -> str:
    """The name of the device that these arguments ask for. A simulator's is its profile alone.

    If both are left out it is `default`, or else what VARIABLE names, or else `last_resort`.
    """
    if profile is not None and profile is not UNCHOSEN:
        if device is not None:
            raise InputError("give a profile, which means a simulator, or a device", "device")
        return _simulator(profile)
    if device is not None:
        return _checked(device, "")
    return default or _checked(os.environ.get(VARIABLE) or last_resort, f" in {VARIABLE}")


def is_simulator(name: str) -> bool:
    """Whether a name that `choose` gave is a profile's."""
    return not isinstance(name, str) or ":" not in name


def open_platform(driver: str, name: str, **options: Any) -> Platform:
    """The platform of the device of that name."""
    name = choose(None, name) if isinstance(name, str) else name
    scheme, address = ("sim", name) if is_simulator(name) else name.split(":", 1)
    return SCHEMES[scheme](driver, address, **options)


def _simulator(profile: str) -> str:
    # Each core judges the names of its own profiles, but none must pass for another device's.
    return profile if is_simulator(profile) else simulated_cores.find_profile(profile).name


def _checked(name: str, where: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a device's name must be a string, not {type(name).__name__}")
    scheme, colon, address = name.partition(":")
    if name.startswith(("/", ".")) or (colon and scheme not in SCHEMES):
        choices = ", ".join(f"{each}:" for each in SCHEMES)
        cause = f"unknown device {quoted(name)}{where}; a name starts with {choices}"
        raise InputError(cause, "device")
    return _simulator(address) if colon and scheme == "sim" else name
