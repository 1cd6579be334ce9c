"""The entry point: finds the subcommand, and turns errors into messages and exit statuses."""

from __future__ import annotations

import argparse
import importlib
import importlib.metadata
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from kyanite.cli._common import ExitStatus, printable
from kyanite.errors import InputError, InvalidSignature, KyaniteError, UnsupportedAlgorithm

# Each module's `register(subparsers)` adds its parsers, and sets `func(args) -> int` on them.
_SUBCOMMAND_MODULES = (
    "demo",
    "keys",
    "run",
    "kat",
    "bench",
    "trace",
    "leak",
    "export",
    "synth",
    "explore",
    "tls",
    "program",
    "probe",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `kyanite` command, and return its exit status."""
    args = _build_parser().parse_args(argv)
    try:
        status: int = args.func(args)
        sys.stdout.flush()  # here, where a closed pipe or a full disk can still be reported
    except InvalidSignature as error:
        return _fail(str(error), ExitStatus.CHECK_FAILED)
    except (InputError, UnsupportedAlgorithm) as error:
        return _fail(str(error), ExitStatus.BAD_INPUT)
    except KyaniteError as error:
        return _fail(str(error), ExitStatus.CANNOT_RUN)
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return _fail(cause, ExitStatus.BAD_INPUT)
    except KeyboardInterrupt:
        return _fail("interrupted", 128 + signal.SIGINT)
    return status


def _build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="kyanite", description="Run post-quantum cryptography on Kyanite's RTL.")
    version = importlib.metadata.version("kyanite")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _SUBCOMMAND_MODULES:
        importlib.import_module(f"kyanite.cli.{name}").register(subparsers)
    return parser


def _fail(message: str, status: int) -> int:
    lines = "\n".join(map(printable, message.split("\n")))
    print(f"kyanite: {lines}", file=sys.stderr)
    return status
