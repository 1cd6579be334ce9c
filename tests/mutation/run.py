"""`make mutate`: how many single faults in the RTL and the microcode do the tests catch?

docs/evidence/mutation.md has the method and its limits.
"""

import argparse
import gc
import hashlib
import json
import multiprocessing
import os
import re
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

import design
import mutants
import pytest
from hunt import Hunt, Journal
from subjects import LEFT_OUT, SUBJECTS

from kyanite._build import cache, models
from kyanite._spec.profiles import PROFILES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

SEED = 20261231  # of the recorded draw
LEAST_SCORE = 0.95
WHERE_COUNT = 10


def suite(subject):
    found = {pattern: sorted(HERE.parent.glob(pattern)) for pattern in subject.suite}
    if lost := [pattern for pattern, paths in found.items() if not paths]:
        sys.exit(f"no test file matches {', '.join(lost)}")
    paths = dict.fromkeys(path for paths in found.values() for path in paths)
    return [str(path) for path in paths if not any(map(path.match, LEFT_OUT))]


def open_journal(profile, folder):
    """The journal of this very design and these very tests, so that any edit starts afresh."""
    digest = hashlib.sha256(json.dumps(models.profile_rtl(profile)).encode())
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


def draw(name, options):
    """By pool of that profile, all its mutants and those that are drawn."""
    every, rows = mutants.candidates(PROFILES[name]), SUBJECTS[name].pools
    if options.where:
        pools = {text: [m for m in every if re.search(text, str(m))] for text in options.where}
    else:
        pools = {key: [m for m in every if re.search(rows[key].files, m.path)] for key in rows}
    if empty := [text for text, pool in pools.items() if not pool]:
        sys.exit(f"no mutant of {name} matches {', '.join(empty)}")
    counts = {
        key: options.count or (rows[key].count if key in rows else WHERE_COUNT) for key in pools
    }
    return {
        key: (pool, mutants.draw(pool, options.seed, counts[key])) for key, pool in pools.items()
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


def hunt_down(name, drawn, options):
    """The verdicts on those of one profile's draw that the options choose. It needs a process of
    its own, since it changes what the tests build."""
    drawn, (part, parts) = dict(enumerate(drawn, start=1)), options.part
    chosen = {
        number: mutant
        for number, mutant in drawn.items()
        if (number - part) % parts == 0 and mutant.name in (options.only or [mutant.name])
    }
    equivalent = tomllib.loads((HERE / "equivalent.toml").read_text())["reasons"]
    verdicts = {
        mutant.name: "equivalent" for mutant in chosen.values() if mutant.name in equivalent
    }
    skipped = () if options.all or options.only else equivalent
    quarry = {number: mutant for number, mutant in chosen.items() if mutant.name not in skipped}
    if not quarry:
        return verdicts

    def report(mutant, test, why):
        if mutant.name in equivalent:
            verdicts[mutant.name] = "misjudged" if test else "equivalent"
            text = f"LISTED AS EQUIVALENT, but caught by {test}" if test else "equivalent"
        else:
            verdicts[mutant.name] = "caught" if test else "survived"
            text = f"caught by {test}: {why:.80}" if test else "SURVIVED"
        print(f"{mutant.name} {mutant}\n    {text}", flush=True)

    design.use_mutants(PROFILES[name], drawn)
    design.shorten_time_outs(SUBJECTS[name])
    os.environ[mutants.VARIABLE] = "0"
    hunt = Hunt(quarry, open_journal(PROFILES[name], options.journals), report)
    arguments = [*(options.tests or suite(SUBJECTS[name])), "-qq", "--tb=short", "-k", options.k]
    pytest.main([*arguments, "-p", "no:cacheprovider"], plugins=[hunt])
    if not hunt.finished:
        sys.exit(2)
    return verdicts


def run(options):
    names = options.profile or (["mid"] if options.where else SUBJECTS)
    draws = {name: draw(name, options) for name in names}
    drawn = {
        name: list(dict.fromkeys(mutant for _, pool in pools.values() for mutant in pool))
        for name, pools in draws.items()
    }
    if unknown := set(options.only) - {mutant.name for each in drawn.values() for mutant in each}:
        sys.exit(f"no mutant of this draw is named {', '.join(sorted(unknown))}")
    verdicts = {}
    for name in names:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
            verdicts |= process.submit(hunt_down, name, drawn[name], options).result()
    pools = {key: pool for pools in draws.values() for key, pool in pools.items()}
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
    add("--seed", type=int, default=SEED, help="draw other mutants")
    add("--profile", action="append", choices=SUBJECTS, help="mutate only this one; may repeat")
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
