"""`kyanite export`: a profile's RTL, driver, bench and manual, for an integrator."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path

from kyanite._build.cores import PROFILE_NAMES, export
from kyanite._build.export.options import DEFAULTS, Options
from kyanite._spec.front_ends import BUSES, Attachment
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, printable
from kyanite.errors import InputError


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "write a profile's RTL, C driver, bench and manual into a folder"
    parser = subparsers.add_parser("export", help=summary, description=summary)
    add_profile_option(parser, PROFILE_NAMES)
    parser.add_argument("folder", metavar="DIR", type=Path, help="new, empty or an earlier export")
    parser.add_argument(
        "--prefix",
        metavar="NAME",
        default=DEFAULTS.prefix,
        help="replaces kyanite in every module and package, so that exports can share a design",
    )
    parser.add_argument(
        "--verilog", action="store_true", help="also write one Verilog-2005 file, using Yosys"
    )
    parser.add_argument(
        "--no-program-ram",
        dest="program_ram",
        action="store_false",
        help="make LoadablePrograms default to 0, which also fixes it in the Verilog-2005 file",
    )

    top = parser.add_argument_group("the coprocessor's ports")
    top.add_argument(
        "--bus",
        choices=BUSES,
        help="axi, the default, has a DMA; each of the others is one subordinate port, with the "
        "buffers in the core's own RAM",
    )
    top.add_argument(
        "--address-bits", type=int, choices=(32, 64), help="the DMA's address width (default: 32)"
    )
    top.add_argument(
        "--axprot", metavar="N", type=number, help="the DMA's AxPROT (default: 0, which is Secure)"
    )
    top.add_argument(
        "--axcache", metavar="N", type=number, help="the DMA's AxCACHE (default: 0b0010)"
    )
    top.add_argument("--idle-output", action="store_true", help="add idle_o, for a clock gate")
    top.add_argument(
        "--external-rams", action="store_true", help="put the RAMs outside the top, behind ports"
    )
    top.add_argument(
        "--root-only",
        action="store_true",
        help="make RootOnly default to 1, so that the sideload input gives only the root key",
    )
    parser.set_defaults(func=_export)


def number(text: str) -> int:
    """Decimal, or after 0b or 0x. 0010 is refused, as it may be meant as binary."""
    return int(text, 0)


def _export(args: argparse.Namespace) -> int:
    chosen = {field.name: getattr(args, field.name) for field in fields(Attachment)}
    try:
        attachment = Attachment(**{k: value for k, value in chosen.items() if value is not None})
    except ValueError as error:
        raise InputError(str(error), "options") from None
    options = Options(
        prefix=args.prefix,
        attachment=attachment,
        verilog=args.verilog,
        program_ram=args.program_ram,
    )
    export(args.profile, args.folder, options)
    print(printable(f"Exported profile {args.profile} to {args.folder}"))
    return ExitStatus.SUCCESS
