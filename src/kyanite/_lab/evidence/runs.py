"""The results that come from running one of the project's commands, as its user would."""

from __future__ import annotations

import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from kyanite._build.paths import SOURCE_ROOT, shared_root
from kyanite._lab.evidence import records
from kyanite._lab.evidence.records import Data
from kyanite._lab.faults import evidence as fault_campaigns
from kyanite._lab.leakage.evidence import Row
from kyanite.errors import InputError, KyaniteError

SWEEPS = Path("docs/develop/sweeps")

_KYANITE = Path(sysconfig.get_path("scripts")) / "kyanite"
_CHECK_FAILED = 1  # the command ran to its end, and its report says what failed
_PLOTS = Path("docs/evidence/leakage")
_FAULT_MAPS = Path("docs/evidence/faults")
_PLOT_COLOURS = 16


@dataclass(frozen=True)
class Setup:
    """Where results go, and what their commands run with."""

    root: Path = SOURCE_ROOT
    liberty: Path | None = None
    workers: int | None = None
    scheduler: str | None = None

    @property
    def pool_options(self) -> list[str]:
        if self.scheduler:
            return [f"--scheduler={self.scheduler}"]
        return [] if self.workers is None else [f"--workers={self.workers}"]

    @property
    def cell_library(self) -> Path:
        path = self.liberty or min((shared_root() / "liberty").glob("*.lib*"), default=None)
        if path is None:
            raise InputError("standard cells need a Liberty file; set LIBERTY", "missing")
        return path.resolve()


def _run(*command: str | Path, may_fail: bool = False, env: Mapping[str, str] = {}) -> str:
    """The standard output. `may_fail` takes a report of a failed check for a result too."""
    done = subprocess.run(
        command, stdout=subprocess.PIPE, encoding="utf-8", cwd=SOURCE_ROOT, env=os.environ | env
    )
    if done.returncode and not (may_fail and done.returncode == _CHECK_FAILED and done.stdout):
        words = " ".join([Path(command[0]).name, *map(str, command[1:])])
        raise KyaniteError(f"`{words}` ended with status {done.returncode}\n{done.stdout}".strip())
    return done.stdout


def _plotting(command: str, arguments: str, setup: Setup, kept: Path | None) -> Data:
    """The report of a command that also draws, and whose picture may be `kept` beside its page."""
    from PIL import Image  # comes with Matplotlib, and is slow to import

    with TemporaryDirectory() as folder:
        plot = Path(folder) / "plot.png"
        options = *shlex.split(arguments), *setup.pool_options, "--json", "--out", str(plot)
        report: Data = json.loads(_run(_KYANITE, command, *options, may_fail=True))
        if kept:
            with Image.open(plot) as picture:
                small = picture.convert("RGB").quantize(_PLOT_COLOURS, Image.Quantize.MAXCOVERAGE)
            small.save(file := io.BytesIO(), "png", optimize=True)
            (setup.root / kept).parent.mkdir(parents=True, exist_ok=True)
            records.replace(setup.root / kept, file.getvalue())
    return report


def faults(row: fault_campaigns.Row, setup: Setup) -> Data:
    """`kyanite fault`."""
    kept = _FAULT_MAPS / f"{row.name}.png" if row.plot else None
    report = _plotting("fault", row.arguments, setup, kept)
    examples = (each for each in report["dangerous"] if each["outcome"] == row.must_find)
    example = next(examples, None)
    return {key: report[key] for key in ("injections", "verdicts", "outcomes")} | {
        "example": example and {key: example[key] for key in ("input", "fault", "line")}
    }


def campaign(row: Row, setup: Setup) -> Data:
    """`kyanite leak`."""
    kept = _PLOTS / f"{row.plot}.png" if row.plot else None
    report = _plotting("leak", row.arguments, setup, kept)
    return {key: report[key] for key in ("traces", "points", "groups", "bits", "threshold")} | {
        "sets": 1 if report["second_threshold"] is None else 2,
        "highest": abs(report["highest"]["t"]),
        "highest_total": report["highest_total_t"],
        "leaks": len(report["leaks"]),
        "strongest_leak": report["leaks"][0]["signal"] if report["leaks"] else None,
        "unconfirmed": len(report["unconfirmed"]),
    }


def probe(gadget: str) -> Data:
    """`kyanite probe`, of one gadget."""
    report = json.loads(_run(_KYANITE, "probe", gadget, "--json", may_fail=True))["gadgets"][gadget]
    counts = {key: report[key] for key in ("exact", "tested", "partly_tested")}
    scores = {key: report[key] and round(report[key], 1) for key in ("score", "threshold")}
    return counts | scores | {"leaks": len(report["leaks"])}


def sweep(name: str, setup: Setup) -> Data:
    """`kyanite explore`, which also rewrites the sweep's CSV and its plot."""
    file = setup.root / SWEEPS / f"{name}.toml"
    _run(_KYANITE, "explore", file, "--liberty", setup.cell_library, *setup.pool_options)
    return read_sweep(file.with_suffix(".csv"))


def read_sweep(path: Path) -> Data:
    """By algorithm, the points in order, each with its name and its numbers."""
    points: Data = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            measured = list(row)[list(row).index("cycles") :]
            numbers = {key: json.loads(row[key]) for key in measured if row[key][:1].isdigit()}
            points.setdefault(row["algorithm"], []).append({"point": row["point"]} | numbers)
    return points


def soc(example: str) -> Data:
    """An example of the RISC-V system: each line of its firmware that ends in cycle counts."""
    return read_steps(_run(sys.executable, "-m", "examples.soc.host", example))


def read_steps(log: str) -> Data:
    """Each step's name, with its one count or its two."""
    found = re.findall(r"(?m)^ *(\S.*?) +(\d+) +(?:(\d+)|cycles)$", re.sub(r",(?=\d)", "", log))
    if not found:
        raise KyaniteError("the example printed no cycle counts")
    return {"steps": [[step, *map(int, filter(None, counts))] for step, *counts in found]}


def tests(pattern: str, keywords: str, *, full: bool) -> Data:
    """Run some tests, which must pass, and add up each number that they give `record_property`."""
    totals: Data = {}
    with TemporaryDirectory() as folder:
        report = Path(folder) / "junit.xml"
        options = "-q", "-k", keywords, f"--junit-xml={report}", "-o", "junit_family=xunit1"
        files = sorted(SOURCE_ROOT.glob(pattern))
        _run(sys.executable, "-m", "pytest", *files, *options, env={"KYANITE_FULL": f"{full:d}"})
        for found in ElementTree.parse(report).iter("property"):
            name = found.attrib["name"]
            totals[name] = totals.get(name, 0) + int(found.attrib["value"])
    if not totals:
        raise KyaniteError(f"{pattern}: the tests of `{keywords}` recorded nothing")
    return totals


def mutation() -> Data:
    """The whole draw of `make mutate`, which goes on where an earlier run stopped."""
    command = sys.executable, "tests/mutation/run.py", "--json"
    score: Data = json.loads(_run(*command, may_fail=True))
    return score
