"""`kyanite kat`: checks the RTL against files of known answers."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.progress import track

from kyanite._formats import kat_file
from kyanite._formats.case import MALFORMED, Case
from kyanite._formats.known_answer import KnownAnswerTest, MonteCarloTest, SkippedTest
from kyanite._lab.cases import PROFILE_NAMES
from kyanite._lab.cases.known_answer import check
from kyanite.cli._common import (
    ExitStatus,
    Subparsers,
    blaming,
    input_name,
    open_input,
    printable,
)
from kyanite.cli._device import add_device_options, describe, open_device
from kyanite.errors import InputError, UnsupportedAlgorithm


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "check the RTL against known answers"
    parser = subparsers.add_parser("kat", help=summary, description=summary)
    add_device_options(parser, PROFILE_NAMES)
    parser.add_argument(
        "file", metavar="FILE", help="ACVP or Wycheproof JSON, .rsp or JSON Lines; plain or gzip"
    )
    parser.add_argument(
        "--expected",
        metavar="FILE",
        help="the answers to an ACVP prompt (default: the expectedResults.json beside it)",
    )
    parser.add_argument(
        "--monte-carlo",
        action="store_true",
        help="run Monte Carlo tests, of 100,000 hashes, in a file that has others too",
    )
    parser.set_defaults(func=_kat)


def _kat(args: argparse.Namespace) -> int:
    device = open_device(args)
    passed, failures, skipped = 0, [], Counter[str]()
    with blaming(input_name(args.file)):
        tests = _read_tests(args)
        console = Console(stderr=True)
        quiet = not console.is_terminal
        for test in track(tests, "Checking", console=console, transient=True, disable=quiet):
            with blaming(test.label):
                try:
                    difference = check(test, device)
                except UnsupportedAlgorithm as reason:
                    skipped[str(reason)] += 1
                    continue
            if difference is None:
                passed += 1
            else:
                failures.append(f"{test.label}: {difference}")
        if not passed and not failures:
            raise InputError(_nothing_to_run(skipped), MALFORMED)
    for failure in failures:
        print(f"FAILED {printable(failure)}")
    for cause, count in skipped.items():
        print(f"skipped {count}: {printable(cause)}")
    place = printable(describe(device))
    print(f"{passed} passed, {len(failures)} failed, {skipped.total()} skipped on {place}")
    return ExitStatus.CHECK_FAILED if failures else ExitStatus.SUCCESS


def _nothing_to_run(skipped: Counter[str]) -> str:
    if not skipped:
        return "there is no case to run"
    others = f", among {len(skipped)} reasons" if len(skipped) > 1 else ""
    return f"every case was skipped: {skipped.most_common(1)[0][0]}{others}"


def _read_tests(args: argparse.Namespace) -> list[KnownAnswerTest]:
    def answers() -> Case:
        path = args.expected or _expected_beside(args.file)
        with blaming(path), open_input(path) as file:
            return kat_file.read_answers(file)

    with open_input(args.file) as file:
        tests = kat_file.read_tests(file, answers, prompt=args.expected is not None)
    if args.monte_carlo or all(isinstance(test, MonteCarloTest) for test in tests):
        return tests
    reason = "Monte Carlo tests run beside others only with --monte-carlo"
    return [SkippedTest(t.label, reason) if isinstance(t, MonteCarloTest) else t for t in tests]


def _expected_beside(prompt: str) -> str:
    for name in ("expectedResults.json", "expectedResults.json.gz"):
        if (path := Path(prompt).parent / name).exists():
            return str(path)
    message = "has no answers, and no expectedResults.json is beside it; use --expected"
    raise InputError(message, MALFORMED)
