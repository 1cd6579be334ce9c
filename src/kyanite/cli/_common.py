"""What the subcommands share: exit statuses, the profile option, and reading input."""

from __future__ import annotations

import argparse
import enum
import io
import json
import os
import stat
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

from kyanite._formats.reader import blaming as blaming
from kyanite._spec.profiles import DEFAULT_PROFILE, MASKED_PROFILES, SCHEME_PROFILES, TINY_PROFILES
from kyanite.cli._streams import STDIN, STDOUT, remark
from kyanite.errors import InputError

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class ExitStatus(enum.IntEnum):
    """The statuses that scripts rely on."""

    SUCCESS = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    CANNOT_RUN = 3


def print_json(report: Mapping[str, object]) -> None:
    """Print what `--json` asks for. A later version 1 may add keys, but keeps all that it has."""
    print(json.dumps({"version": 1, **report}, indent=2))


def add_profile_option(
    parser: argparse.ArgumentParser,
    names: Collection[str] = (*SCHEME_PROFILES, *TINY_PROFILES, "hybrid", *MASKED_PROFILES),
) -> None:
    """Add `--profile`."""
    parser.add_argument(
        "--profile",
        choices=list(names),
        default=DEFAULT_PROFILE,
        metavar="NAME",
        help="the hardware to run on: %(choices)s (default: %(default)s)",
    )


def open_input(path: str) -> io.BufferedReader:
    """Open a file, or standard input for "-"."""
    file = os.fdopen(STDIN, "rb", closefd=False) if path == "-" else Path(path).open("rb")  # noqa: SIM115
    status = os.fstat(file.fileno())
    if stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.fstat(STDOUT)):
        file.close()
        raise InputError("it is both an input and standard output; write to another file", "output")
    return file


def input_name(path: str) -> str:
    """What a message calls an input."""
    return "standard input" if path == "-" else path


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    remark("kyanite: " + "\n".join(map(printable, message.split("\n"))), sys.stderr)


def printable(text: str) -> str:
    """Spell out control characters, so that input cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
