"""The options that say where a command runs."""

from __future__ import annotations

import argparse
from collections.abc import Collection

from kyanite._runtime.device import profile_of
from kyanite._runtime.schemes import UNCHOSEN, VARIABLE, choose, is_simulator
from kyanite._spec.names import spelled
from kyanite._spec.profiles import MASKED_PROFILES, SCHEME_PROFILES, TINY_PROFILES
from kyanite.errors import UnsupportedAlgorithm


def add_device_options(
    parser: argparse.ArgumentParser,
    profiles: Collection[str] = (*SCHEME_PROFILES, *TINY_PROFILES, "hybrid", *MASKED_PROFILES),
) -> None:
    """Add `--device`, and `--profile` with those that the command can use."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--device",
        metavar="NAME",
        help=f"where to run: sim:PROFILE, serial:PATH or uio:PATH (default: ${VARIABLE}, "
        f"or sim:{UNCHOSEN})",
    )
    where.add_argument(
        "--profile",
        choices=list(profiles),
        default=UNCHOSEN,
        metavar="NAME",
        help="the same as --device sim:NAME: %(choices)s",
    )
    parser.set_defaults(profiles=profiles)


def named_device(args: argparse.Namespace) -> str:
    """The name of the device that the options or the environment ask for. It is not opened."""
    name = spelled(choose(args.profile, args.device), args.profiles)
    if is_simulator(name):
        _require(args, name, f"sim:{name}")
    return name


def open_device(args: argparse.Namespace) -> str:
    """That name, once a real device has answered and has shown a profile that will do."""
    name = named_device(args)
    _require(args, profile_of(name), name)
    return name


def describe(name: str) -> str:
    """What a report calls that device."""
    return name if is_simulator(name) else f"{name} ({profile_of(name)})"


def _require(args: argparse.Namespace, profile: str, name: str) -> None:
    if profile not in args.profiles:
        needed = ", ".join(args.profiles)
        raise UnsupportedAlgorithm(f"{name} is of profile {profile}; this needs one of {needed}")
