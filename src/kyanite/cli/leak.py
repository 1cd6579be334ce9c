"""`kyanite leak`: a t-test on the modelled power of the masked core."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from kyanite._lab.leakage.flaws import FLAWS
from kyanite._lab.leakage.settings import (
    CLASSES,
    DEFAULT_PROFILE,
    DEFAULT_TRACES,
    DSA_CLASSES,
    REUSE,
    SETS,
    Settings,
    classes_of,
)
from kyanite._spec.names import spelled
from kyanite._spec.profiles import PROFILES
from kyanite.cli._common import ExitStatus, Subparsers, print_json, printable
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.cli._pool import add_pool_options, open_pool
from kyanite.errors import InputError

if TYPE_CHECKING:
    from kyanite._lab.leakage.report import Findings, Peak

_SETS = ("First set", "Second set")
_TABLE_ROWS = 10


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "test the masked core's simulated power for leakage"
    parser = subparsers.add_parser("leak", help=summary, description=summary)
    add = parser.add_argument
    sets = list(SETS)
    add("alg", metavar="ALG", type=partial(spelled, names=sets), help=", ".join(sets))
    add("op", metavar="OP", choices=list(CLASSES | DSA_CLASSES), help="%(choices)s")
    add(
        "--profile",
        choices=list(PROFILES),
        default=DEFAULT_PROFILE,
        metavar="NAME",
        help="a masked profile; ML-DSA needs hardened (default: %(default)s)",
    )
    tables = *CLASSES.values(), *DSA_CLASSES.values()
    classes = parser.add_mutually_exclusive_group()
    classes.add_argument(
        "--classes",
        choices=list(dict.fromkeys(name for names in tables for name in names)),
        help="what the two classes differ in; decaps has key and validity, and sign has accepted "
        "and rejected (default: the first)",
    )
    classes.add_argument(
        "--reuse-shares",
        action="store_const",
        const=REUSE,
        dest="classes",
        help="keep the key's shares and vary the input, to find where the two meet",
    )
    add("--from-slot", action="store_true", help="take the key or the secret from a key slot")
    add(
        "--traces",
        type=int,
        default=DEFAULT_TRACES,
        metavar="N",
        help="in each set (default: %(default)s)",
    )
    add("--order", type=int, choices=(1, 2), default=1, help="of the test (default: 1)")
    add("--seed", type=int, default=0, help="chooses every input and mask (default: 0)")
    add("--no-masks", action="store_true", help="make every mask zero, as a control")
    add("--shuffle", action="store_true", help="leave the shuffling on")
    add("--plant", action="append", choices=list(FLAWS), help="add this flaw, as a control")
    add("--campaign", metavar="FILE", help="keep the sums in this file, and resume from it")
    add("--out", metavar="FILE", help="the plot, .png or .svg (default: ALG-OP-CLASSES.png)")
    add_pool_options(parser)
    add("--json", action="store_true", help="print JSON instead of a summary")
    add("--force", action="store_true", help="let the plot overwrite a file that holds a key")
    parser.set_defaults(func=_run)


def _run(args: argparse.Namespace) -> int:
    settings = Settings(
        args.alg,
        args.op,
        args.classes or next(iter(classes_of(args.alg, args.op))),
        args.traces,
        args.seed,
        args.order,
        masks=not args.no_masks,
        shuffling=args.shuffle,
        flaws=tuple(sorted(set(args.plant or ()))),
        from_slot=args.from_slot,
        profile=args.profile,
    )
    plot = Output(args.out or f"{settings.alg}-{settings.op}-{settings.classes}.png")
    file_format = plot.picture_format()
    kept = None if args.campaign is None else Output(args.campaign)
    if kept and kept.is_stream:
        raise InputError(f"{kept.path}: a campaign needs a regular file", "output")
    check_outputs([plot, kept] if kept else [plot], [], force=args.force)

    # Imported here, so that other commands start without NumPy, Matplotlib and the assembler.
    from kyanite._lab.leakage import report
    from kyanite._lab.leakage.campaign import run, scratch_file
    from kyanite._lab.leakage.campaign_file import check_writable
    from kyanite._lab.leakage.plot import draw

    if not plot.is_stream:
        check_writable(plot.target)
    with open_pool(args) as pool, _progress(settings.traces) as progress:
        path = kept.target if kept else scratch_file(settings)
        campaign = run(settings, path, pool, progress)
    if not campaign.done[0]:
        raise _cannot_extend(path)
    findings, curves = report.evaluate(campaign)
    write_outputs({plot: draw(str(settings), findings, curves, file_format)}, force=args.force)
    if not kept:
        path.unlink(missing_ok=True)

    if args.json:
        print_json(asdict(settings) | asdict(findings))
    else:
        print(f"{settings}.")
        _print_findings(findings)
        print(f"Wrote {printable(plot.path)}.")
    if not findings.current and not campaign.finished:
        raise _cannot_extend(path)
    return ExitStatus.CHECK_FAILED if findings.leaks else ExitStatus.SUCCESS


def _cannot_extend(path: Path) -> InputError:
    cause = "that campaign is unfinished, and other RTL cannot extend it; name another file"
    return InputError(f"{path}: {cause}", "campaign")


@contextmanager
def _progress(traces: int) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth of a set."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        tasks = [bar.add_task(name, total=traces, visible=False) for name in _SETS]
        tenths = set()

        def show(which: int, done: int) -> None:
            bar.update(tasks[which], completed=done, visible=True)
            if bar.disable and (which, 10 * done // traces) not in tenths:
                tenths.add((which, 10 * done // traces))
                print(f"{_SETS[which]}: {done:,} of {traces:,} traces", file=sys.stderr)

        yield show


def _print_findings(found: Findings) -> None:
    highest = found.highest
    if not found.current:
        print(
            f"These {found.traces_run:,} traces ran on other RTL, or another version of Kyanite, "
            "and say nothing of this one."
        )
    wipe = found.recorded_cycles - found.cycles
    print(
        f"Tested {found.points:,} points: the total and {found.groups:,} groups, in "
        f"{found.cycles:,} cycles{f' and {wipe:,} of the wipe' if wipe else ''}.\n"
        f"The threshold is {found.threshold}. The highest |t| is {abs(highest.t)}, in cycle "
        f"{highest.cycle:,} at {highest.signal}; the total's is {found.highest_total_t}."
    )
    _print_peaks("Leaks", found.leaks)
    _print_peaks("Peaks that the second set did not confirm", found.unconfirmed)
    if found.declassified:
        print("Set apart, since they hold declassified values:")
    for register in found.declassified:
        use = f"{register.points:,} peaks" + f", in {', '.join(register.lines)}" * bool(
            register.lines
        )
        print(f"  {register.signal}: {use if register.points else 'no peak'}")
    count = len(found.leaks)
    print(f"LEAKAGE in {count:,} signal{'s' * (count > 1)}." if count else "No leakage found.")


def _print_peaks(title: str, peaks: Sequence[Peak]) -> None:
    if not peaks:
        return
    table = Table(
        Column("Signal", overflow="fold"),
        *(Column(name, justify="right") for name in ("Cycle", "t", "Again", "Points")),
        Column("Unit and microcode", overflow="fold"),
        title=title,
        caption=f"--json lists all {len(peaks):,}" * (len(peaks) > _TABLE_ROWS),
        box=box.SIMPLE_HEAD,
    )
    for peak in peaks[:_TABLE_ROWS]:
        again = "" if peak.second_t is None else f"{peak.second_t:.1f}"
        numbers = f"{peak.cycle:,}", f"{peak.t:.1f}", again, f"{peak.points:,}"
        table.add_row(peak.signal, *numbers, "\n".join([peak.unit, *peak.lines]))
    Console(highlight=False, markup=False).print(table)
