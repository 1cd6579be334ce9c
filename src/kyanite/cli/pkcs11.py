"""`kyanite pkcs11`: a token for any PKCS#11 client."""

from __future__ import annotations

import argparse

from kyanite._build import pkcs11
from kyanite._runtime.schemes import VARIABLE, is_simulator
from kyanite._spec.profiles import PROFILES
from kyanite.cli._common import ExitStatus, Subparsers, printable
from kyanite.cli._device import add_device_options, named_device
from kyanite.cli._modules import absolute, add_folder_options, install, shell_word


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "build the PKCS#11 module, through which other programs use a token"
    parser = subparsers.add_parser("pkcs11", help=summary, description=summary)
    add_device_options(parser)
    add_folder_options(parser)
    parser.set_defaults(func=_install)


def _install(args: argparse.Namespace) -> int:
    device = named_device(args)
    simulated = is_simulator(device)
    setting = "" if simulated else f"{VARIABLE}={shell_word(absolute(device))} "
    names = (pkcs11.MODULE, *[pkcs11.MODEL] * simulated)
    install(args, names, lambda: pkcs11.build(PROFILES.get(device)), {})

    module = shell_word(str(args.folder.resolve() / pkcs11.MODULE))
    print(f"Built the PKCS#11 module for {'profile ' * simulated}{printable(device)}.")
    print("To use it, set KYANITE_TOKEN to a token's folder, and give it to a client:")
    print(f"{setting}pkcs11-tool --module {module} --list-objects --login")
    return ExitStatus.SUCCESS
