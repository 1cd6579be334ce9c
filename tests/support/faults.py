"""Injects chosen faults in this process."""

import itertools
from functools import cache

from kyanite._lab.faults import bench, faults, inputs
from kyanite._lab.faults.judge import Judge
from kyanite._lab.faults.model import model
from kyanite._lab.faults.target import Target
from kyanite._spec.profiles import PROFILES


@cache
def target(op, name, profile="mid", alg=None):
    """By default, at the smallest set. Key generation is ML-KEM's."""
    alg = alg or ("ML-DSA-44" if op in ("sign", "verify") else "ML-KEM-512")
    built = model(PROFILES[profile])
    return Target(built, inputs.make(built, alg, op, name, seed=0))


def run(target, chosen, **options):
    """Each fault's outcome and report. A fault may be given by its name."""
    chosen = [
        faults.parse(target.model, each, target.cycles) if isinstance(each, str) else each
        for each in chosen
    ]
    input = target.input
    golden, reports = bench.run(target.model, input.commands, input.tested, chosen, **options)
    return list(map(Judge(golden, input.tested, input.signs), reports)), reports


def outcomes(target, *chosen):
    return run(target, chosen)[0]


def cycles_at(found, signal, value):
    """Those in which a register takes that value."""
    [site] = found.model.matching(signal)
    held, cycles = 0, []
    changes = Target(found.model, found.input, [site]).golden.changes
    for cycle, group in itertools.groupby(changes, key=lambda change: change[3]):
        held ^= sum(1 << change[2] for change in group)
        cycles += [cycle] * (held == value)
    return cycles
