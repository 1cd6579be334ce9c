"""`kyanite synth`: a profile's area and timing, beside its budget."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kyanite._build import cores
from kyanite._lab.synth import ecp5, liberty, xilinx
from kyanite._lab.synth.runner import Design
from kyanite._spec.budgets import budget_of
from kyanite.cli._common import (
    ExitStatus,
    Subparsers,
    add_profile_option,
    blaming,
    print_json,
    printable,
)
from kyanite.cli._progress import showing_progress
from kyanite.errors import InputError

_AREA = {"lut": "LUT", "ff": "Flip-flop", "dsp": "DSP", "bram36": "BRAM36"}
_HEADLINE = _AREA | {"logic_ns": "Logic delay, ns"}


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "measure a profile's area and timing"
    parser = subparsers.add_parser("synth", help=summary, description=summary)
    add_profile_option(parser, cores.PROFILE_NAMES)
    parser.add_argument(
        "--depth",
        type=_whole_number,
        default=2,
        metavar="N",
        help="list units down to this level; 0 skips their run (default: %(default)s)",
    )
    parser.add_argument("--ecp5", action="store_true", help="also place and route on an ECP5")
    parser.add_argument(
        "--seed",
        type=_whole_number,
        default=ecp5.SEED,
        metavar="N",
        help="the seed of --ecp5's placement (default: %(default)s)",
    )
    parser.add_argument(
        "--liberty",
        type=Path,
        metavar="FILE",
        help="also map to these cells (plain or gzip, up to 256 MiB)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a budget is missed")
    parser.set_defaults(func=_run)


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _run(args: argparse.Namespace) -> int:
    # Whatever can be refused is, before minutes are spent.
    budget = budget_of(args.profile)
    if args.check and not budget.area:
        raise InputError(f"--check: the profile {args.profile} has no area budget", "missing")
    with blaming(str(args.liberty)):
        library = liberty.read_library(args.liberty) if args.liberty else None
    if args.ecp5:
        ecp5.router_version()

    with showing_progress() as progress:
        design = Design(args.profile, cores.rtl(args.profile), progress)
        flat = asdict(xilinx.flat(design))
        figures = flat.pop("area") | flat
        report = {"profile": args.profile, "xilinx": figures, "budget": budget.area_by_figure}
        report["over_budget"] = budget.exceeded(figures)
        if args.depth:
            units = xilinx.units(design).items()
            report["units"] = {path: asdict(a) for path, a in units if path.count("/") < args.depth}
        if library:
            report["liberty"] = asdict(liberty.map_cells(design, library))
        if args.ecp5:
            report["ecp5"] = asdict(ecp5.route(design, args.seed))

    if args.json:
        print_json(report)
    else:
        console = Console(highlight=False, markup=False)
        for table in _tables(report):
            console.print(table)
    if args.check and report["over_budget"]:
        print(f"kyanite: not within budget: {', '.join(report['over_budget'])}", file=sys.stderr)
        return ExitStatus.CHECK_FAILED
    return ExitStatus.SUCCESS


def _table(title: str, first: str, *numbers: str, caption: str | None = None) -> Table:
    columns = (Column(name, justify="right") for name in numbers)
    return Table(
        Column(first, overflow="fold"),
        *columns,
        title=title,
        caption=caption,
        box=box.SIMPLE_HEAD,
        min_width=64,
    )


def _number(value: float) -> str:
    return f"{value:,.10g}"


def _tables(report: dict[str, Any]) -> Iterator[Table]:
    figures, budget = report["xilinx"], report["budget"]
    table = _table(
        f"Profile {report['profile']} on Xilinx 7-series cells",
        *("Figure", "Measured", *["Budget", "Met"] * bool(budget)),
        caption="Logic delay leaves out routing: it is not a clock period.",
    )
    for name, label in _HEADLINE.items():
        met = Text("NO", "red") if name in report["over_budget"] else Text("yes", "green")
        verdict = (_number(budget[name]), met) if name in budget else ()
        table.add_row(label, _number(figures[name]), *verdict)
    yield table

    if "units" in report:
        caption = "Synthesized one by one, so they need not add up to the total."
        table = _table("Units", "Instance", *_AREA.values(), caption=caption)
        for path, area in report["units"].items():
            name = "  " * path.count("/") + path.rpartition("/")[2]
            table.add_row(name, *(_number(area[figure]) for figure in _AREA))
        yield table

    table = _table("Critical path", "Signal", "Cell", "Arrival, ns")
    for hop in figures["critical_path"]:
        table.add_row(hop["signal"], hop["cell"], f"{hop['arrival_ns']:.3f}")
    yield table

    if mapped := report.get("liberty"):
        caption = "Before placement, with no wires, clock tree or flip-flop timing."
        table = _table(printable(mapped["library"]), "Figure", "Measured", caption=caption)
        table.add_row("Cell area, in the library's unit", _number(mapped["area"]))
        table.add_row("  of which flip-flops", _number(mapped["sequential_area"]))
        table.add_row("Cells", _number(mapped["cells"]))
        table.add_row("RAM bits, left out of the area", _number(mapped["memory_bits"]))
        table.add_row("Logic delay, ns", _number(mapped["logic_ns"]))
        yield table

    if routed := report.get("ecp5"):
        table = _table(f"Routed on the {ecp5.DEVICE}", "Figure", "Measured")
        table.add_row("Clock, MHz", _number(routed["mhz"]))
        table.add_row("LUT4", _number(routed["lut4"]))
        table.add_row("Flip-flop", _number(routed["ff"]))
        table.add_row("18×18 multiplier", _number(routed["multipliers"]))
        table.add_row("Block RAM", _number(routed["block_rams"]))
        yield table
