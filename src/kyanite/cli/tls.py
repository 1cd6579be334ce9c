"""`kyanite provider` and `kyanite tls`: stock OpenSSL on the core."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Column, Table

from kyanite._build import providers, toolchain
from kyanite._lab import tls
from kyanite._runtime.device import profile_of
from kyanite._runtime.schemes import VARIABLE, is_simulator
from kyanite._spec.algorithms import DSA_SETS, ML_DSA_65
from kyanite._spec.profiles import PROFILES
from kyanite._spec.rows import Family
from kyanite.cli._common import ExitStatus, Subparsers, printable
from kyanite.cli._device import add_device_options, named_device, open_device
from kyanite.cli._modules import absolute, add_folder_options, install, shell_word
from kyanite.errors import DeviceError, DeviceUnavailable, UnsupportedAlgorithm

_SUMMARY_LINES = (
    "Protocol version",
    "Ciphersuite",
    "Negotiated",
    "Peer Temp Key",
    "Signature type",
    "Verification",
)


def register(subparsers: Subparsers) -> None:
    """Add the commands."""
    summary = "build the OpenSSL provider, and write an openssl.cnf that loads it"
    parser = subparsers.add_parser("provider", help=summary, description=summary)
    add_device_options(parser, [name for name, row in PROFILES.items() if row.kem or row.dsa])
    add_folder_options(parser)
    parser.add_argument(
        "--x25519", action="store_true", help="a real device is `hybrid`: run X25519 there too"
    )
    parser.set_defaults(func=_install)

    summary = "fetch a page over TLS 1.3 with stock OpenSSL, and show what ran on the core"
    parser = subparsers.add_parser("tls", help=summary, description=summary)
    add_device_options(parser, [name for name, row in PROFILES.items() if row.kem and row.dsa])
    parser.add_argument(
        "--group",
        choices=(*tls.GROUPS, "X25519"),
        default="X25519MLKEM768",
        metavar="NAME",
        help="the key exchange: %(choices)s (default: %(default)s)",
    )
    parser.add_argument(
        "--signature",
        choices=[parameters.name for parameters in DSA_SETS],
        default=ML_DSA_65.name,
        metavar="SET",
        help="the certificates' algorithm: %(choices)s (default: %(default)s)",
    )
    parser.add_argument("--mutual", action="store_true", help="authenticate the client too")
    parser.set_defaults(func=_demonstrate)


def _has_x25519(device: str) -> bool:
    return Family.X25519 in PROFILES[profile_of(device)].families


def _install(args: argparse.Namespace) -> int:
    folder: Path = args.folder.resolve()
    device = named_device(args)
    simulated = is_simulator(device)
    if args.x25519 and simulated and not _has_x25519(device):
        raise UnsupportedAlgorithm(f"profile {device} has no X25519")
    named = None if simulated else absolute(device)
    configuration = providers.configuration(folder, named, x25519=args.x25519)
    names = (providers.MODULE, *[providers.MODEL] * simulated)
    settings = {providers.CONFIGURATION: configuration}
    install(args, names, lambda: providers.build(PROFILES.get(device)), settings)

    openssl = shell_word(str(toolchain.find(toolchain.OPENSSL)))
    print(f"Built the provider for {'profile ' * simulated}{printable(device)}. To use it:")
    variable = shell_word(str(folder / providers.CONFIGURATION))
    print(f"OPENSSL_CONF={variable} {openssl} list -providers")
    return ExitStatus.SUCCESS


def _demonstrate(args: argparse.Namespace) -> int:
    device = open_device(args)
    try:
        return _fetch_page(args, device)
    except DeviceError as error:
        if is_simulator(device):
            raise
        raise DeviceUnavailable(str(error)) from None


def _fetch_page(args: argparse.Namespace, device: str) -> int:
    built = providers.build(PROFILES.get(device))
    variables = {VARIABLE: f"sim:{device}" if is_simulator(device) else absolute(device)}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        configuration = folder / providers.CONFIGURATION
        configuration.write_bytes(providers.configuration(built, x25519=_has_x25519(device)))
        issuer, client, server = parties = [
            tls.OpenSSL(folder, name, configuration, variables)
            for name in ("issuer", "client", "server")
        ]
        tls.make_chain(issuer, args.signature)
        with tls.serve(server, folder, args.group, mutual=args.mutual) as running:
            done = tls.fetch(client, folder, args.group, running.port, mutual=args.mutual)
        if done.returncode != 0 or not done.stdout.endswith(tls.PAGE):
            errors = running.errors.read_text(errors="replace")
            raise DeviceError(f"the page did not arrive\nclient: {done.stderr}\nserver: {errors}")
        table = _table(device, parties)
    for line in done.stderr.splitlines():
        if line.startswith(_SUMMARY_LINES):
            print(line)
    print(f"Page: {done.stdout.splitlines()[-1]}\n")
    Console().print(table)
    return ExitStatus.SUCCESS


def _table(device: str, parties: Sequence[tls.OpenSSL]) -> Table:
    place = "the simulated core" if is_simulator(device) else escape(printable(device))
    table = Table(
        *("Party", "Algorithm", "Command", Column("Cycles", justify="right")),
        title=f"On {place}, profile {profile_of(device)}",
        box=box.SIMPLE_HEAD,
    )
    for party in parties:
        commands = party.commands
        for command in commands:
            table.add_row(party.name, command.algorithm, command.operation, f"{command.cycles:,}")
        total = sum(command.cycles for command in commands)
        table.add_row(party.name, "", "total", f"{total:,}", style="bold", end_section=True)
    return table
