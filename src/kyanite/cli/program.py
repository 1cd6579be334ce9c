"""`kyanite assemble`: turns a Python function into a program that the driver can load."""

from __future__ import annotations

import argparse
import inspect
import re
import runpy
import sys
import textwrap
from contextlib import redirect_stdout
from pathlib import Path

from kyanite._asm import loadable
from kyanite._asm.errors import blaming_line_of
from kyanite._asm.image import MAX_BYTES, Image, recipe_of
from kyanite._asm.listing import describe
from kyanite._asm.rom import Source
from kyanite._formats.text import refuse_wide_text
from kyanite._programs import shipped, stored
from kyanite._spec import instructions as isa
from kyanite._spec.names import spelled
from kyanite._spec.profiles import MASKED_PROFILES, PROFILES, SCHEME_PROFILES
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, blaming, open_input
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.errors import InputError

_MAX_SOURCE_BYTES = 1 << 20
_C_KEYWORDS = (
    "auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|"
    "inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch|typedef|"
    "union|unsigned|void|volatile|while"
)
_C_NAME = re.compile(rf"(?!(?:{_C_KEYWORDS})$)[A-Za-z_][A-Za-z0-9_]*")


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "assemble a program for the core's program RAM"
    parser = subparsers.add_parser("assemble", help=summary, description=summary)
    add_profile_option(parser, [*SCHEME_PROFILES, "hybrid", *MASKED_PROFILES])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="a Python file, which is executed")
    source.add_argument("--shipped", metavar="NAME", help="a program such as Kyber768-encaps")
    source.add_argument("--again", metavar="FILE", help="a stored program, from its recipe")
    parser.add_argument(
        "--function", default="program", metavar="NAME", help="in FILE (default: %(default)s)"
    )
    parser.add_argument("--out", metavar="FILE", help="where to write the program")
    parser.add_argument("--c-array", metavar="NAME", help="write it as a C array of this name")
    parser.add_argument("--listing", action="store_true", help="print the instructions")
    parser.add_argument("--force", action="store_true", help="overwrite a file that holds a key")
    parser.set_defaults(func=_assemble)


def _assemble(args: argparse.Namespace) -> int:
    if args.c_array is not None and not (args.out and _C_NAME.fullmatch(args.c_array)):
        raise InputError("--c-array needs a C identifier, and --out", "argument")
    outputs = [Output(args.out)] if args.out else []
    check_outputs(outputs, list(filter(None, [args.file, args.again])), force=args.force)

    profile = PROFILES[args.profile]
    # Standard output may be where the program goes.
    with redirect_stdout(sys.stderr):
        if args.again is not None:
            with blaming(args.again), open_input(args.again) as file:
                earlier = Image.from_bytes(file.read(MAX_BYTES + 1))
                image, lines = stored.assemble(profile, recipe_of(earlier))
        elif args.file is None:
            image, lines = shipped.assemble(profile, spelled(args.shipped, shipped.SOURCES))
        else:
            image, lines = loadable.assemble(profile, _find_function(args.file, args.function))
    data = _c_array(image, args.c_array).encode() if args.c_array else image.to_bytes()
    write_outputs(dict.fromkeys(outputs, data), force=args.force)
    if args.listing:
        for address, line in enumerate(lines):
            print(f"{address:3}  {describe(line)}")
    print(_summary(image), file=sys.stderr)
    return ExitStatus.SUCCESS


def _find_function(path: str, name: str) -> Source:
    if Path(path).stat().st_size > _MAX_SOURCE_BYTES or not Path(path).is_file():
        raise InputError(f"{path}: not a file of at most {_MAX_SOURCE_BYTES >> 20} MiB", "size")
    with blaming(path), open_input(path) as file:
        refuse_wide_text(file.read(), "assembly")
    sys.path.insert(0, str(Path(path).parent))  # as for a script, its neighbours can be imported
    with blaming_line_of(path):
        function = runpy.run_path(path).get(name)
    if not inspect.isfunction(function):
        raise InputError(f"{path}: defines no function {name!r}; see --function", "argument")
    return function


def _summary(image: Image) -> str:
    inputs, outputs = (
        [f"{name} ({length} bytes)" for name, length in buffers.items()]
        for buffers in (image.inputs, image.outputs)
    )
    inputs += ["message"] * image.takes_message
    reads, writes = (", ".join(names) or "nothing" for names in (inputs, outputs))
    size = f"{len(image.words)} of {isa.PROGRAM_WORDS} words"
    return f"{size} on {image.profile}; reads {reads}; writes {writes}"


def _c_array(image: Image, name: str) -> str:
    data = image.to_bytes()
    values = " ".join(f"0x{byte:02X}," for byte in data)
    body = textwrap.fill(values, 100, initial_indent="    ", subsequent_indent="    ")
    return (
        f"/* Written by `kyanite assemble`, for kyanite_program_load.\n * {_summary(image)}. */\n"
        f"#include <stdint.h>\n\nstatic const uint8_t {name}[{len(data)}] = {{\n{body}\n}};\n"
    )
