"""`make mutate`: how many single faults in the RTL and the microcode do the tests catch?

docs/evidence/mutation.md has the method and its limits.
"""

import argparse
import gc
import hashlib
import json
import os
import re
import sys
import tomllib
from collections import Counter
from contextlib import redirect_stdout
from functools import cache as once
from pathlib import Path

import mutants
import pytest
from hunt import Hunt, Journal

from kyanite._build import cache, manifest, models
from kyanite._runtime.device import Device
from kyanite._runtime.simulator import Simulator
from kyanite._spec.generated.registers import Register, StatusBit
from kyanite._spec.profiles import PROFILES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

PROFILE = PROFILES["mid"]
COUNTS = {"RTL": 90, "Microcode": 30}
LEAST_SCORE = 0.95
# In the order in which they are tried. The first runs every command once, and catches most.
SUITE = (
    "programs/test_differential.py",
    "rtl/core/test_*_alone.py",
    "programs/test_pitfalls_*.py",
    "lab/test_cycles.py",
    "rtl/core/test_*.py",
    "sw/driver/test_*.py",
    "programs/test_programs.py",
    "rtl/units/arithmetic/test_*.py",
    "rtl/bus/test_*.py",
)
# These do not simulate the design that has the mutants.
LEFT_OUT = ("test_formal.py", "test_netlist.py")
# The driver's own time-outs allow for far more than any test needs, which makes a hang costly.
WIPE_CYCLES, COMMAND_CYCLES, SIGN_CYCLES = 5000, 100_000, 1_500_000


def use_mutable_design(drawn):
    """From now on, every model has the mutants built in. Tests of other designs are skipped."""
    build, mutated = models.build, manifest.sources(PROFILE)

    @once
    def profile_rtl(profile):
        # A bench of one unit may take it from another profile, if the file is the same there.
        sources = manifest.sources(profile)
        shared = {n: m for n, m in drawn.items() if sources.get(m.path) == mutated[m.path]}
        return mutants.instrument(sources, shared)

    def build_mutable(name, rtl, *arguments, **options):
        if rtl != profile_rtl(PROFILE):
            pytest.skip("another design")
        return build(name, rtl, *arguments, **options)

    models.profile_rtl, models.build = profile_rtl, build_mutable


def shorten_time_outs():
    power_up, connect = Simulator.__init__, Device.__init__

    def power_up_in_time(simulator, *arguments, **options):
        power_up(simulator, *arguments, **options)
        while simulator.read(Register.STATUS) & StatusBit.BUSY:
            assert simulator.total_cycles < WIPE_CYCLES, "the wipe after reset does not end"

    def connect_impatiently(device, *arguments, **options):
        connect(device, *arguments, **options)
        device._state.timeout_cycles = COMMAND_CYCLES
        device._state.sign_timeout_cycles = SIGN_CYCLES

    Simulator.__init__, Device.__init__ = power_up_in_time, connect_impatiently


def suite():
    found = {pattern: sorted(HERE.parent.glob(pattern)) for pattern in SUITE}
    if lost := [pattern for pattern, paths in found.items() if not paths]:
        sys.exit(f"no test file matches {', '.join(lost)}")
    paths = dict.fromkeys(path for paths in found.values() for path in paths)
    return [str(path) for path in paths if path.name not in LEFT_OUT]


def open_journal(folder):
    """The journal of this very design and these very tests, so that any edit starts afresh."""
    digest = hashlib.sha256(json.dumps(models.profile_rtl(PROFILE)).encode())
    for path in sorted(
        p for name in ("src", "sim", "sw", "tests") for p in (ROOT / name).rglob("*")
    ):
        if path.suffix in (".py", ".sv", ".c", ".cpp", ".h", ".json"):
            digest.update(path.read_bytes())
    settings = [os.environ.get(name) for name in ("KYANITE_SEED", "KYANITE_FULL")]
    path = cache.entry("mutation", "journal", [digest.hexdigest(), settings])
    path = folder / path.name if folder else path
    path.parent.mkdir(parents=True, exist_ok=True)
    return Journal(path)


def draw(options):
    """By pool, all its mutants and those that are drawn."""
    pools = dict(zip(COUNTS, mutants.candidates(PROFILE), strict=True))
    every = [mutant for pool in pools.values() for mutant in pool]
    if options.where:
        pools = {text: [m for m in every if re.search(text, str(m))] for text in options.where}
    if empty := [text for text, pool in pools.items() if not pool]:
        sys.exit(f"no mutant matches {', '.join(empty)}")
    return {
        name: (pool, mutants.draw(pool, options.seed, options.count or COUNTS.get(name, 10)))
        for name, pool in pools.items()
    }


def conclude(pools, verdicts, seed):
    """The score of the mutants that have a verdict."""
    parts = {}
    for name, (pool, drawn) in pools.items():
        counts = Counter(verdicts[mutant.name] for mutant in drawn if mutant.name in verdicts)
        parts[name] = {"candidates": len(pool), "drawn": counts.total()}
        parts[name] |= {key: counts[key] for key in ("equivalent", "caught", "survived")}
    total = Counter(verdicts.values())
    caught, changing = total["caught"], total["caught"] + total["survived"]
    print(
        f"{total.total()} mutants: {total['equivalent']} equivalent, "
        f"{caught} of the other {changing} caught ({caught / max(changing, 1):.1%})"
    )
    passed = caught >= LEAST_SCORE * changing and not total["misjudged"]
    return {"seed": seed, "passed": passed, "parts": parts}


def run(options):
    pools = draw(options)
    drawn = dict(enumerate(dict.fromkeys(m for _, pool in pools.values() for m in pool), start=1))
    if unknown := set(options.only) - {mutant.name for mutant in drawn.values()}:
        sys.exit(f"no mutant of this draw is named {', '.join(sorted(unknown))}")
    part, parts = options.part
    chosen = {
        number: mutant
        for number, mutant in drawn.items()
        if (number - part) % parts == 0 and mutant.name in (options.only or [mutant.name])
    }
    equivalent = tomllib.loads((HERE / "equivalent.toml").read_text())["reasons"]
    verdicts = {
        mutant.name: "equivalent" for mutant in chosen.values() if mutant.name in equivalent
    }

    def report(mutant, test, why):
        if mutant.name in equivalent:
            verdicts[mutant.name] = "misjudged" if test else "equivalent"
            text = f"LISTED AS EQUIVALENT, but caught by {test}" if test else "equivalent"
        else:
            verdicts[mutant.name] = "caught" if test else "survived"
            text = f"caught by {test}: {why:.80}" if test else "SURVIVED"
        print(f"{mutant.name} {mutant}\n    {text}", flush=True)

    use_mutable_design(drawn)
    shorten_time_outs()
    os.environ[mutants.VARIABLE] = "0"
    skipped = () if options.all or options.only else equivalent
    quarry = {number: mutant for number, mutant in chosen.items() if mutant.name not in skipped}
    hunt = Hunt(quarry, open_journal(options.journals), report)
    arguments = [*(options.tests or suite()), "-qq", "--tb=short", "-k", options.k]
    pytest.main([*arguments, "-p", "no:cacheprovider"], plugins=[hunt])
    if not hunt.finished:
        sys.exit(2)
    return conclude(pools, verdicts, options.seed)


def part_of(text):
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a part, such as 1/4")
    return int(match[1]), int(match[2])


def main():
    gc.set_threshold(100_000)  # the candidates are many, and make no cycles
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("--seed", type=int, default=0, help="draw other mutants")
    add("--where", action="append", metavar="REGEX", help="draw from those that match; may repeat")
    add("--count", type=int, metavar="N", help="draw so many from each pool")
    add("--part", type=part_of, default=(1, 1), metavar="I/N", help="run one of N parts")
    add("--only", nargs="+", default=[], metavar="NAME", help="run just these of the draw")
    add("--all", action="store_true", help="run the equivalent mutants too")
    add("--tests", nargs="+", metavar="FILE", help="these tests instead of the usual ones")
    add("-k", default="", metavar="EXPRESSION", help="choose among the tests, as in pytest")
    add("--journals", type=Path, metavar="DIR", help="keep the journal here, and not in the cache")
    add("--json", action="store_true", help="print the score as JSON, and the rest to stderr")
    options = parser.parse_args()
    with redirect_stdout(sys.stderr if options.json else sys.stdout):
        score = run(options)
    if options.json:
        print(json.dumps(score))
    return 0 if score["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
