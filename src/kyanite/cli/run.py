"""`kyanite run`: answers JSON Lines cases from the RTL."""

from __future__ import annotations

import argparse
import json
from functools import partial

from kyanite._asm.image import MAX_BYTES, Image
from kyanite._formats.case import MALFORMED, Answer, Case, Handler
from kyanite._formats.reader import numbered_lines, open_text, parse_line
from kyanite._lab.cases import PROFILE_NAMES, run_case
from kyanite._programs import stored
from kyanite._runtime import loader
from kyanite._runtime.device import get_device, profile_of
from kyanite.cli._common import (
    ExitStatus,
    Subparsers,
    blaming,
    input_name,
    open_input,
)
from kyanite.cli._device import add_device_options, open_device
from kyanite.errors import InputError, InvalidSignature, UnsupportedAlgorithm


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "run JSON Lines cases on the RTL, and answer each with a line"
    parser = subparsers.add_parser("run", help=summary, description=summary)
    add_device_options(parser, PROFILE_NAMES)
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="plain or gzip (default: stdin)"
    )
    parser.add_argument(
        "--program", metavar="FILE", help="run every case on this output of `kyanite assemble`"
    )
    parser.set_defaults(func=_run)


def _run(args: argparse.Namespace) -> int:
    device = open_device(args)
    handler: Handler = run_case
    if args.program is not None:
        handler = partial(_run_program, _read_program(args.program, profile_of(device)))
    with blaming(input_name(args.file)), open_input(args.file) as file, open_text(file) as text:
        for number, line in numbered_lines(text):
            # Flushed, so that a script can wait for one answer before it sends the next case.
            print(json.dumps(_answer(number, line, handler, device)), flush=True)
    return ExitStatus.SUCCESS


def _read_program(path: str, profile: str) -> Image:
    with blaming(path), open_input(path) as file:
        image = stored.current(Image.from_bytes(file.read(MAX_BYTES + 1)))
        loader.require_profile(image, profile)
    return image


def _run_program(image: Image, case: Case, device: str) -> Answer:
    inputs = {name: case.hex(name) for name in image.inputs}
    message = case.hex("msg") if image.takes_message else None
    result = loader.run(get_device(device), image, inputs, message)
    return Answer(result.cycles, result.value)


def _answer(number: int, line: str, handler: Handler, device: str) -> dict[str, object]:
    case_id = None
    try:
        case = parse_line(line)
        case_id = _case_id(case)
        answer = handler(case, device)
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
