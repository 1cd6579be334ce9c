"""`kyanite fault`: one fault in each of many runs of the RTL."""

from __future__ import annotations

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from kyanite._lab.faults.outcomes import DANGEROUS, PORT, VERDICTS
from kyanite._lab.trace import commands
from kyanite._spec.algorithms import DSA_SETS, HASH_FUNCTIONS, KEM_SETS, SABER_SETS, X25519, X_WING
from kyanite._spec.names import spelled
from kyanite._spec.profiles import PROFILES
from kyanite.cli._common import ExitStatus, Subparsers, add_profile_option, print_json, printable
from kyanite.cli._outputs import Output, check_outputs, write_outputs
from kyanite.cli._pool import add_pool_options, open_pool
from kyanite.errors import InputError

if TYPE_CHECKING:
    from kyanite._lab.faults.model import Model
    from kyanite._lab.faults.plans import Injection
    from kyanite._lab.faults.report import Finding, Findings

_ALGORITHMS = (*KEM_SETS, *DSA_SETS, *SABER_SETS, X25519, X_WING, *HASH_FUNCTIONS)
_DEFAULT_INJECTIONS, _MOST_INJECTIONS = 2000, 1_000_000
_SHOWN = 3  # of each outcome


def register(subparsers: Subparsers) -> None:
    """Add the command."""
    summary = "inject one fault into each of many simulated runs"
    parser = subparsers.add_parser("fault", help=summary, description=summary)
    add = parser.add_argument
    names = [entry.name for entry in _ALGORITHMS]
    add("alg", metavar="ALG", type=partial(spelled, names=names), help="such as ML-DSA-44")
    add("op", metavar="OP", type=str.lower, help="such as keygen, encaps, decaps, sign or verify")
    add_profile_option(parser, PROFILES)
    choose = parser.add_mutually_exclusive_group().add_argument
    choose(
        "--injections",
        type=int,
        metavar="N",
        help=f"this many random faults (default: {_DEFAULT_INJECTIONS})",
    )
    choose("--skip-each", action="store_true", help="skip each instruction in turn")
    choose(
        "--hit",
        action="append",
        metavar="SIGNAL",
        help="flip each bit of the signals whose path ends so; * stands for anything, and "
        "`control` for all the control registers",
    )
    choose("--only", action="append", metavar="FAULT", help="this fault, as a report names it")
    choose("--list", action="store_true", help="name the inputs, registers and RAMs, and stop")
    add(
        "--moments",
        choices=("worst", "changes"),
        help="when --hit flips a bit: at its worst moments (the default), or at every change too",
    )
    add("--input", action="append", metavar="NAME", help="only this one of the operation's inputs")
    add("--seed", type=int, default=0, help="chooses every input, mask and fault (default: 0)")
    add("--campaign", metavar="FILE", help="keep the outcomes in this file, and resume from it")
    add("--out", metavar="FILE", help="the map, .png or .svg (default: ALG-OP-faults.png)")
    add_pool_options(parser)
    add("--json", action="store_true", help="print JSON instead of a summary")
    add("--force", action="store_true", help="let the map overwrite a file that holds a key")
    parser.set_defaults(func=_run)


def _run(args: argparse.Namespace) -> int:
    profile = PROFILES[args.profile]
    commands.check(profile, args.alg, args.op)
    if args.injections is not None and not 1 <= args.injections <= _MOST_INJECTIONS:
        raise InputError(f"the injections must number 1 to {_MOST_INJECTIONS:,}", "range")
    if args.moments and not args.hit:
        raise InputError("--moments needs --hit", "argument")
    # A fault that is repeated must not replace its campaign's map.
    default = None if args.only or args.list else f"{args.alg}-{args.op}-faults.png"
    plot, kept = (
        None if path is None else Output(path)
        for path in (default if args.out is None else args.out, args.campaign)
    )
    file_format = plot.picture_format() if plot else ""
    if kept and kept.is_stream:
        raise InputError(f"{kept.path}: a campaign needs a regular file", "output")
    check_outputs([each for each in (plot, kept) if each], [], force=args.force)

    # Imported here, so that other commands start without NumPy, Matplotlib and the assembler.
    from kyanite._lab.faults import campaign, inputs, report
    from kyanite._lab.faults.model import model
    from kyanite._lab.leakage.campaign_file import check_writable

    names = inputs.choose(profile, args.alg, args.op, args.input)
    if args.list:
        _list(model(profile), names, as_json=args.json)
        return ExitStatus.SUCCESS
    if plot and not plot.is_stream:
        check_writable(plot.target)
    settings = campaign.Settings(args.alg, args.op, profile.name, args.seed)
    with open_pool(args) as pool:
        if not (plan := _plan(args, model(profile), names)):
            raise InputError("that input issues no instruction to skip", "input")
        path = kept.target if kept else campaign.scratch_file(settings)
        with _progress(len(plan)) as progress:
            outcomes = campaign.run(settings, plan, path, pool, progress)
    findings = report.evaluate(settings, plan, outcomes)
    if plot:
        from kyanite._lab.faults.plot import draw

        write_outputs({plot: draw(str(settings), plan, outcomes, file_format)}, force=args.force)
    if not kept:
        path.unlink(missing_ok=True)

    if args.json:
        print_json(asdict(settings) | asdict(findings))
    else:
        print(f"{settings}.")
        _print_findings(findings)
        if plot:
            print(f"Wrote {printable(plot.path)}.")
    return ExitStatus.CHECK_FAILED if findings.dangerous else ExitStatus.SUCCESS


def _plan(args: argparse.Namespace, model: Model, names: Sequence[str]) -> list[Injection]:
    from kyanite._lab.faults import faults, inputs, plans
    from kyanite._lab.faults.target import Target

    sites = list(dict.fromkeys(site for each in args.hit or () for site in model.matching(each)))
    if args.hit and not (sites := [site for site in sites if not site.is_ram]):
        raise InputError("--hit takes registers, and that names only RAMs", "signal")
    made = (inputs.make(model, args.alg, args.op, name, args.seed) for name in names)
    targets = [Target(model, each, sites) for each in made]
    if args.only:
        return [(t, faults.parse(model, text, t.cycles)) for t in targets for text in args.only]
    if args.skip_each:
        return [each for target in targets for each in plans.each_skip(target)]
    if args.hit:
        every = args.moments == "changes"
        return [each for t in targets for each in plans.each_bit(t, sites, every_change=every)]
    return list(plans.at_random(model, targets, args.injections or _DEFAULT_INJECTIONS, args.seed))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and elsewhere a line for each tenth."""
    console, tenths = Console(stderr=True), {0, 10}
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Injecting", total=total)

        def show(done: int) -> None:
            bar.update(task, completed=done)
            if bar.disable and 10 * done // total not in tenths:
                tenths.add(10 * done // total)
                print(f"{done:,} of {total:,} injections", file=sys.stderr)

        yield show


def _list(model: Model, names: Sequence[str], *, as_json: bool) -> None:
    rows = [
        {"signal": s.name, "unit": s.unit, "words": s.words, "width": s.width}
        | {"kind": "RAM" if s.is_ram else PORT if s.is_port else "register"}
        for s in model.sites.values()
    ]
    if as_json:
        print_json({"inputs": names, "signals": rows})
        return
    print(f"Inputs: {', '.join(names)}")
    for row in rows:
        print("{unit:16} {kind:8} {words:5} x {width:<4} {signal}".format_map(row))


def _print_findings(found: Findings) -> None:
    lengths = ", ".join(f"{name} ({cycles:,} cycles)" for name, cycles in found.cycles.items())
    print(f"Injections: {found.injections:,}. Inputs: {lengths}.")
    totals = (f"{found.verdicts[verdict]:,}" for verdict in VERDICTS)
    columns = map(partial(Column, justify="right"), map(str.capitalize, VERDICTS), totals)
    table = Table(Column("Unit", "All"), *columns, box=box.SIMPLE, show_footer=True)
    for unit, counts in found.units.items():
        table.add_row(unit, *(f"{count:,}" if count else "" for count in counts.values()))
    Console(highlight=False, markup=False).print(table)

    examples: dict[str, list[Finding]] = defaultdict(list)
    for finding in found.dangerous:
        examples[finding.outcome].append(finding)
    for outcome, count in found.outcomes.items():
        if count:
            more = f"; --json lists all, and these are the first {_SHOWN}"
            print(f"{outcome.capitalize()}: {count:,}" + more * (len(examples[outcome]) > _SHOWN))
        _print_each(examples[outcome][:_SHOWN])
    if found.port:
        print(f"Counted apart, as they struck a bus port's own stage: {len(found.port):,}")
        _print_each(found.port[:_SHOWN])
    count = found.verdicts[DANGEROUS]
    print(f"DANGEROUS outcomes: {count:,}." if count else "No dangerous outcome.")


def _print_each(findings: Sequence[Finding]) -> None:
    for each in findings:
        print(f"  {each.signal}, cycle {each.cycle:,}: {each.line}\n    {each.command}")
