"""`kyanite bench`: the cycles of every operation, beside its budget."""

from __future__ import annotations

import argparse
import sys
from dataclasses import asdict

from rich import box
from rich.console import Console
from rich.table import Column, Table

from kyanite._build.cores import PROFILE_NAMES
from kyanite._lab.bench import coprocessor, cores, memory
from kyanite._runtime.device import profile_of
from kyanite._spec.budgets import SLOW_LATENCY
from kyanite._spec.names import spelled
from kyanite.cli._common import ExitStatus, Subparsers, print_json
from kyanite.cli._device import add_device_options, open_device
from kyanite.errors import UnsupportedAlgorithm

# A core that does not fetch ahead would pass the driver's time-out on much slower memory.
_LATENCIES = range(memory.IDEAL_LATENCY, 1001)
_SIGNING_INPUTS = {
    "cctv-benchmark": "Signing is the mean over the CCTV benchmark messages.",
    "seeded": "Signing is the mean over seeded messages, as the CCTV benchmark vectors were not "
    "found: expect it to be some 10% off the long-run mean.",
}


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "measure the cycles of every operation"
    parser = subparsers.add_parser("bench", help=summary, description=summary)
    add_device_options(parser, PROFILE_NAMES)
    parser.add_argument(
        "--alg", action="append", help="only this parameter set, such as ML-KEM-768; may repeat"
    )
    parser.add_argument(
        "--memory-latency",
        type=_latency,
        metavar="N",
        help=f"simulate memory that answers after N cycles, not {memory.IDEAL_LATENCY}",
    )
    parser.add_argument(
        "--queued",
        action="store_true",
        help="count from one completion of the command queue to the next "
        f"(default latency: {SLOW_LATENCY})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--check", action="store_true", help="exit with 1 if a budget is missed")
    parser.set_defaults(func=_run)


def _latency(text: str) -> int:
    if not text.isdecimal() or int(text) not in _LATENCIES:
        bounds = f"{_LATENCIES[0]} to {_LATENCIES[-1]}"
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of cycles from {bounds}")
    return int(text)


def _run(args: argparse.Namespace) -> int:
    device = open_device(args)
    chosen = _chosen(args, profile_of(device))
    with Console(stderr=True).status("Measuring") as status:
        report = cores.bench(
            device, chosen, status.update, latency=args.memory_latency, queued=args.queued
        )
    if args.json:
        figures = [asdict(f) | {"within_budget": f.within_budget} for f in report.figures]
        print_json(asdict(report) | {"figures": figures})
    else:
        _print_table(report)

    missed = [f"{f.alg} {f.op}" for f in report.figures if f.within_budget is False]
    if args.check and missed:
        print(f"kyanite: not within budget: {', '.join(missed)}", file=sys.stderr)
        return ExitStatus.CHECK_FAILED
    return ExitStatus.SUCCESS


def _chosen(args: argparse.Namespace, profile: str) -> list[str]:
    algorithms = cores.algorithms(profile)
    wanted = (spelled(name, algorithms) for name in args.alg or algorithms)
    names = list(dict.fromkeys(wanted))
    for name in names:
        if name not in algorithms:
            raise UnsupportedAlgorithm(
                f"profile {profile} has no {name}; choose from {', '.join(algorithms)}"
            )
    return names


def _print_table(report: coprocessor.Report) -> None:
    budgeted = any(figure.budget is not None for figure in report.figures)
    slow = report.memory_latency is not None
    numbers = ["Runs", "Mean cycles", *["Ideal"] * slow, "Wipe", *["Budget", "Met"] * budgeted]
    span = "one completion to the next" if report.queued else "command to interrupt"
    latency = f", memory latency {report.memory_latency}" * slow
    table = Table(
        "Algorithm",
        "Operation",
        *(Column(title, justify="right") for title in numbers),
        title=f"Cycles from {span}, profile {report.profile}{latency}",
        box=box.SIMPLE_HEAD,
    )
    for figure in report.figures:
        cells = [str(figure.samples), f"{figure.cycles:,.0f}"]
        if figure.ideal_cycles is not None:
            cells.append(f"{figure.ideal_cycles:,.0f}")
        cells.append(f"{figure.wipe_cycles:,}")
        if figure.budget is not None:
            cells += [f"{figure.budget:,}", "[green]yes" if figure.within_budget else "[red]NO"]
        table.add_row(figure.alg, figure.op, *cells)
    console = Console(highlight=False)
    console.print(table)
    if any(figure.op == "sign" for figure in report.figures):
        console.print(
            "Signing is the mean over seeded messages."
            if report.queued
            else _SIGNING_INPUTS[report.signing_inputs]
        )
    if report.cycles_per_second is not None:
        console.print(f"Simulated {report.cycles_per_second:,} cycles a second.")
