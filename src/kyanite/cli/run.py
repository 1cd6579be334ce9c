"""`kyanite run`: answers JSON Lines cases from the RTL."""

from __future__ import annotations

import argparse
import json

from kyanite._cases import PROFILE_NAMES, run_case
from kyanite._cases.case import MALFORMED, Case
from kyanite._cases.reader import numbered_lines, open_text, parse_line
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, blaming, open_input
from kyanite.errors import InputError, InvalidSignature, UnsupportedAlgorithm


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "run JSON Lines cases on the RTL, and answer each with a line"
    parser = subparsers.add_parser("run", help=summary, description=summary)
    add_profile_option(parser, PROFILE_NAMES)
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="plain or gzip (default: stdin)"
    )
    parser.set_defaults(func=_run)


def _run(args: argparse.Namespace) -> int:
    source = "standard input" if args.file == "-" else args.file
    with blaming(source), open_input(args.file) as file, open_text(file) as text:
        for number, line in numbered_lines(text):
            # Flushed, so that a script can wait for one answer before it sends the next case.
            print(json.dumps(_answer(number, line, args.profile)), flush=True)
    return ExitStatus.SUCCESS


def _answer(number: int, line: str, profile: str) -> dict[str, object]:
    case_id = None
    try:
        case = parse_line(line)
        case_id = _case_id(case)
        answer = run_case(case, profile)
    except (InputError, InvalidSignature, UnsupportedAlgorithm) as error:
        where = f"line {number}: " if case_id is None else ""
        return {"id": case_id, "valid": False, "error": f"{where}{error}"}
    outputs = {name: value.hex() for name, value in answer.outputs.items()}
    return {"id": case_id, "valid": True, **outputs, **answer.polynomials, "cycles": answer.cycles}


def _case_id(case: Case) -> str | int | None:
    case_id = case.fields.get("id")
    if case_id is None or isinstance(case_id, str | int):
        return case_id
    raise InputError("id: not a string or an integer", MALFORMED)
