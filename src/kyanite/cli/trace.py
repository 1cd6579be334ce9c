"""`kyanite trace`: which unit is busy in each cycle of a command, and why the others are not."""

from __future__ import annotations

import argparse
import re
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table

from kyanite._lab.trace import commands, probe
from kyanite._runtime.device import Device
from kyanite._spec.algorithms import DSA_SETS, HASH_FUNCTIONS, KEM_SETS, SABER_SETS, X25519, X_WING
from kyanite._spec.names import spelled
from kyanite._spec.profiles import PROFILES
from kyanite._spec.rows import Family
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, print_json, printable
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.errors import InputError

if TYPE_CHECKING:
    from kyanite._lab.trace.timeline import Timeline

_ALGORITHMS = [
    entry.name for entry in (*KEM_SETS, *DSA_SETS, *SABER_SETS, X25519, X_WING, *HASH_FUNCTIONS)
]


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "show what each unit does in every cycle of an operation"
    parser = subparsers.add_parser("trace", help=summary, description=summary)
    parser.add_argument(
        "alg",
        metavar="ALG",
        type=partial(spelled, names=_ALGORITHMS),
        help="such as ML-KEM-768, ML-DSA-65 or SHAKE128",
    )
    parser.add_argument(
        "op",
        metavar="OP",
        type=str.lower,
        help="keygen, encaps, decaps, shared, sign, verify or hash",
    )
    hashing = [name for name, each in PROFILES.items() if Family.HASH in each.families]
    add_profile_option(parser, hashing)
    parser.add_argument(
        "--out", metavar="FILE", help="the picture, .png or .svg (default: PROFILE-ALG-OP.png)"
    )
    parser.add_argument(
        "--cycles", type=_window, metavar="FROM:TO", help="draw only these; either may be left out"
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the inputs (default: 0)")
    parser.add_argument("--fst", metavar="FILE", help="also write a waveform of every signal")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--force", action="store_true", help="overwrite a file that holds a key")
    parser.set_defaults(func=_run)


def _window(text: str) -> slice:
    bounds = re.fullmatch(r"([0-9]{0,12}):([0-9]{0,12})", text)
    if not bounds:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1000:3000")
    return slice(*(int(bound) if bound else None for bound in bounds.groups()))


def _run(args: argparse.Namespace) -> int:
    # Imported here, so that other commands start without Matplotlib and the assembler.
    from kyanite._lab.trace.picture import draw
    from kyanite._lab.trace.timeline import Span, analyse

    profile = PROFILES[args.profile]
    commands.check(profile, args.alg, args.op)
    picture = Output(args.out or f"{profile.name}-{args.alg}-{args.op}.png")
    file_format = picture.picture_format()
    check_outputs([picture, *[Output(args.fst)] * bool(args.fst)], [], force=args.force)

    model = probe.build(profile, waveform=bool(args.fst))
    command = commands.prepare(Device(profile.name, model=model), args.alg, args.op, args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        waveform = Path(scratch, "trace.fst")
        device = Device(profile.name, model=model, waveform=str(waveform) if args.fst else None)
        timeline = analyse(profile, probe.record(device, command))
        device.simulator.close()
        files = {Output(args.fst): waveform.read_bytes()} if args.fst else {}

    shown = range(timeline.cycles)[args.cycles or slice(None)]
    if not shown:
        raise InputError(f"--cycles selects none of the {timeline.cycles} cycles", "malformed")
    title = f"{args.alg} {args.op} on {profile.name}: {timeline.cycles:,} cycles"
    files[picture] = draw(timeline, title, Span(shown.start, shown.stop), file_format)
    write_outputs(files, force=args.force)

    if args.json:
        heading = {"profile": profile.name, "alg": args.alg, "op": args.op, "seed": args.seed}
        print_json(heading | _report(timeline))
    else:
        console = Console(highlight=False, markup=False)
        console.print(_table(timeline, title))
        print(f"Wrote {' and '.join(printable(file.path) for file in files)}.")
    return ExitStatus.SUCCESS


def _report(timeline: Timeline) -> dict[str, object]:
    units: dict[str, dict[str, object]] = {
        name: {"busy": timeline.busy(name), "utilisation": timeline.busy(name) / timeline.cycles}
        for name in (*timeline.jobs, *timeline.activity)
    }
    for name, jobs in timeline.jobs.items():
        units[name] |= {"idle": timeline.idle_causes(name), "jobs": list(map(asdict, jobs))}
    return {"cycles": timeline.cycles, "units": units, "stalls": list(map(asdict, timeline.stalls))}


def _table(timeline: Timeline, title: str) -> Table:
    table = Table(
        "Unit",
        *(Column(name, justify="right") for name in ("Busy", "Share")),
        "Cause of idling",
        Column("Cycles", justify="right"),
        title=title,
        box=box.SIMPLE_HEAD,
    )
    for name in (*timeline.jobs, *timeline.activity):
        busy = timeline.busy(name)
        causes = timeline.idle_causes(name) if name in timeline.jobs else {}
        counts = "\n".join(f"{count:,}" for count in causes.values())
        table.add_row(name, f"{busy:,}", f"{busy / timeline.cycles:.0%}", "\n".join(causes), counts)
    return table
