"""Counts a campaign's outcomes, and describes the dangerous ones."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kyanite._lab.faults.campaign import Settings
from kyanite._lab.faults.outcomes import DANGEROUS, PORT, VERDICTS, Outcome
from kyanite._lab.faults.plans import Injection


@dataclass(frozen=True)
class Finding:
    """A fault with a dangerous outcome."""

    outcome: Outcome
    input: str
    fault: str
    unit: str
    signal: str
    cycle: int
    line: str  # the microcode that was next to issue
    running: Sequence[str]  # and what the units were at work on
    command: str


@dataclass(frozen=True)
class Findings:
    """`outcomes` leaves out what is counted under `port`."""

    injections: int
    cycles: dict[str, int]  # of each input
    verdicts: dict[str, int]
    outcomes: dict[Outcome, int]
    units: dict[str, dict[str, int]]
    dangerous: Sequence[Finding]
    port: Sequence[Finding]


def evaluate(
    settings: Settings, plan: Sequence[Injection], outcomes: Sequence[Outcome]
) -> Findings:
    units: dict[str, Counter[str]] = defaultdict(Counter)
    kinds: Counter[Outcome] = Counter()
    found: dict[str, list[Finding]] = {DANGEROUS: [], PORT: []}
    for injection, outcome in zip(plan, outcomes, strict=True):
        site = injection[1].site
        verdict = outcome.verdict(site.is_port)
        units[site.unit][verdict] += 1
        kinds[outcome] += verdict != PORT
        if verdict in found:
            found[verdict].append(_finding(settings, injection, outcome))
    order = list(Outcome).index
    return Findings(
        len(plan),
        {target.input.name: target.cycles for target, _ in plan},
        {verdict: sum(counts[verdict] for counts in units.values()) for verdict in VERDICTS},
        {outcome: kinds[outcome] for outcome in Outcome},
        {unit: {verdict: units[unit][verdict] for verdict in VERDICTS} for unit in sorted(units)},
        *(sorted(found[each], key=lambda f: order(f.outcome)) for each in (DANGEROUS, PORT)),
    )


def _finding(settings: Settings, injection: Injection, outcome: Outcome) -> Finding:
    target, fault = injection
    words = "kyanite", "fault", settings.alg, settings.op, "--profile", settings.profile
    options = f"--seed={settings.seed}", "--input", target.input.name, "--only", str(fault)
    return Finding(
        outcome,
        target.input.name,
        str(fault),
        fault.site.unit,
        fault.signal,
        fault.cycle,
        target.line_at(fault.cycle),
        target.running_at(fault.cycle),
        shlex.join([*words, *options]),
    )
