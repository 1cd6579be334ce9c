"""`kyanite demo`: a key exchange and a signature, checked against an independent library."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Column, Table

from kyanite import measure, mldsa, mlkem
from kyanite._runtime.device import profile_of
from kyanite._runtime.schemes import is_simulator
from kyanite._spec.profiles import PROFILES
from kyanite.cli._common import ExitStatus, Subparsers, printable
from kyanite.cli._device import add_device_options, open_device
from kyanite.errors import InvalidSignature, UnsupportedAlgorithm

_MESSAGE = b"Signed by Kyanite's RTL"


class _Step(NamedTuple):
    check: str
    passed: bool


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "run a key exchange and a signature, and check them against another library"
    parser = subparsers.add_parser("demo", help=summary, description=summary)
    add_device_options(parser)
    parser.set_defaults(func=_demo)


def _demo(args: argparse.Namespace) -> int:
    device = open_device(args)
    profile = PROFILES[profile_of(device)]
    if not (profile.kem or profile.dsa):
        raise UnsupportedAlgorithm(f"profile {profile.name} can neither exchange a key nor sign")
    place = "in simulation" if is_simulator(device) else f"on {escape(printable(device))}"
    with measure() as measurement:
        steps = list(_key_exchange(device)) if profile.kem else []
        steps += _signature(device) if profile.dsa else []
    table = Table(
        "Algorithm",
        "Command",
        Column("Cycles", justify="right"),
        "Check by pyca/cryptography",
        "Result",
        title=f"Kyanite's RTL {place}, profile {profile.name}",
        box=box.SIMPLE_HEAD,
    )
    for command, step in zip(measurement.commands, steps, strict=True):
        result = "[green]ok" if step.passed else "[red]FAILED"
        table.add_row(
            command.algorithm, command.operation, f"{command.cycles:,}", step.check, result
        )
    Console().print(table)
    return ExitStatus.SUCCESS if all(step.passed for step in steps) else ExitStatus.CHECK_FAILED


def _key_exchange(device: str) -> Iterator[_Step]:
    """Yield a step for each command. The core plays each side once."""
    # Imported late, since no other command needs it.
    from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey

    seed = os.urandom(64)
    ours = mlkem.MLKEM768PrivateKey.from_seed_bytes(seed, device=device)
    theirs = MLKEM768PrivateKey.from_seed_bytes(seed)
    same_key = ours.public_key().public_bytes_raw() == theirs.public_key().public_bytes_raw()
    yield _Step("derives the same key", same_key)

    secret, ciphertext = ours.public_key().encapsulate()
    yield _Step("recovers the core's secret", theirs.decapsulate(ciphertext) == secret)

    secret, ciphertext = theirs.public_key().encapsulate()
    yield _Step("its secret is recovered", ours.decapsulate(ciphertext) == secret)


def _signature(device: str) -> Iterator[_Step]:
    """Yield a step for each command. Each side verifies the other's signature."""
    from cryptography.exceptions import InvalidSignature as TheirInvalidSignature
    from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey

    def verifies(verify: Callable[[bytes, bytes], None], signature: bytes, message: bytes) -> bool:
        try:
            verify(signature, message)
        except (InvalidSignature, TheirInvalidSignature):
            return False
        return True

    seed = os.urandom(32)
    ours = mldsa.MLDSA65PrivateKey.from_seed_bytes(seed, device=device)
    theirs = MLDSA65PrivateKey.from_seed_bytes(seed)
    same_key = ours.public_key().public_bytes_raw() == theirs.public_key().public_bytes_raw()
    yield _Step("derives the same key", same_key)

    accepted = verifies(theirs.public_key().verify, ours.sign(_MESSAGE), _MESSAGE)
    yield _Step("accepts the core's signature", accepted)

    signature = theirs.sign(_MESSAGE)
    ours.public_key().verify(signature, _MESSAGE)  # a refusal ends the demo with its own message
    forged = verifies(ours.public_key().verify, signature, _MESSAGE + b"!")
    yield _Step("only its message verifies", not forged)
