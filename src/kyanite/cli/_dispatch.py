"""Finds the subcommand, and turns whatever ends it into a message and an exit status."""

from __future__ import annotations

import argparse
import importlib
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NoReturn

from kyanite._spec.names import spelled
from kyanite.cli._common import ExitStatus, printable, say
from kyanite.cli._streams import flush_or_discard, standard_streams
from kyanite.errors import (
    DeviceUnavailable,
    InputError,
    InvalidSignature,
    KyaniteError,
    UnsupportedAlgorithm,
)

# Each module's `register(subparsers)` adds its commands, and sets `func(args) -> int` on them.
_MODULES_BY_COMMAND = {
    "demo": "demo",
    **dict.fromkeys(("keygen", "encaps", "decaps", "derive", "sign", "verify"), "keys"),
    "token": "token",
    "run": "run",
    "kat": "kat",
    "bench": "bench",
    "trace": "trace",
    "leak": "leak",
    "fault": "fault",
    "export": "export",
    "board": "board",
    "synth": "synth",
    "explore": "explore",
    **dict.fromkeys(("provider", "tls"), "tls"),
    "pkcs11": "pkcs11",
    "assemble": "program",
    "probe": "probe",
}


class _Parser(argparse.ArgumentParser):
    def add_argument(self, *flags: Any, **options: Any) -> argparse.Action:
        if "choices" in options:
            options.setdefault("type", partial(spelled, names=options["choices"]))
        return super().add_argument(*flags, **options)

    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def dispatch(argv: Sequence[str] | None) -> int:
    """Run a command line. Only a check's verdict gives status 1, and never an accident."""
    with standard_streams():
        try:
            status = _run(sys.argv[1:] if argv is None else argv)
            sys.stdout.flush()  # here, where a closed pipe or a full disk can still be reported
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            return _explain(error)
        return status


def _run(argv: Sequence[str]) -> int:
    parser = _build_parser(argv[0] if argv else "")
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:  # after --help, or a mistake that it has explained
        return ExitStatus.BAD_INPUT if stop.code else ExitStatus.SUCCESS
    return int(args.func(args))


def _build_parser(command: str) -> argparse.ArgumentParser:
    parser = _Parser(prog="kyanite", description="Run post-quantum cryptography on Kyanite's RTL.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if command in _MODULES_BY_COMMAND:
        modules = [_MODULES_BY_COMMAND[command]]  # importing the others would only slow its start
    else:
        modules = list(dict.fromkeys(_MODULES_BY_COMMAND.values()))
        version = importlib.import_module("importlib.metadata").version("kyanite")
        parser.add_argument("--version", action="version", version=f"%(prog)s {version}")
    for name in modules:
        importlib.import_module(f"kyanite.cli.{name}").register(subparsers)
    return parser


def _explain(error: BaseException) -> int:
    output_failed = not flush_or_discard(sys.stdout)
    # Libraries wrap these two: Rich exits on a broken pipe, and an interrupted import fails.
    if any(isinstance(cause, KeyboardInterrupt) for cause in _chain(error)):
        say("interrupted")
        return 128 + signal.SIGINT
    if isinstance(error.__context__ if isinstance(error, SystemExit) else error, BrokenPipeError):
        return 128 + signal.SIGPIPE
    match error:
        case InvalidSignature():
            message, status = str(error), ExitStatus.CHECK_FAILED
        case InputError() | UnsupportedAlgorithm() | DeviceUnavailable():
            message, status = str(error), ExitStatus.BAD_INPUT
        case KyaniteError():
            message, status = str(error), ExitStatus.CANNOT_RUN
        case OSError():
            place = error.filename or ("standard output" if output_failed else None)
            message = f"{place}: {error.strerror}" if place else error.strerror or str(error)
            status = ExitStatus.BAD_INPUT
        case MemoryError():
            message, status = "out of memory", ExitStatus.CANNOT_RUN
        case _:
            message = "internal error\n" + "".join(traceback.format_exception(error)).rstrip()
            status = ExitStatus.CANNOT_RUN
    say(message)
    return status


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__
