"""`make evidence`, `make renew`, and the pages' part of `make generate` and `make lint`."""

import json
import re
from dataclasses import replace

import pytest
from support import FULL

from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.evidence import records, runs
from kyanite._lab.evidence.__main__ import main
from kyanite._lab.evidence.ledger import Ledger
from kyanite._lab.evidence.records import Entry
from kyanite._lab.evidence.results import CAMPAIGNS, KINDS
from kyanite._lab.leakage.evidence import ASSESSMENTS, CONTROLS, Row
from kyanite.errors import KyaniteError

AREA = {"lut": 1000, "ff": 5, "dsp": 3, "bram36": 1.5, "logic_ns": 4.25}


def region(call, between="\n"):
    return f"<!-- evidence: {call} -->{between}<!-- /evidence -->"


@pytest.fixture
def evidence(tmp_path, capfd):
    """The command, on an empty tree."""

    def run(*arguments):
        status = main(["--root", str(tmp_path), *arguments])
        return status, "".join(capfd.readouterr())

    return run


@pytest.fixture
def record(tmp_path):
    """Record a result as measured on today's sources, but for the inputs that are given."""

    def add(name, data, **inputs):
        result = Ledger(tmp_path)[name]
        entry = Entry(result.inputs_now() | inputs, data)
        records.add(result.kind, result.subject, entry, tmp_path)

    return add


@pytest.fixture
def page(tmp_path):
    return tmp_path / "README.md"


def test_no_recorded_result_has_the_wrong_verdict_or_misses_a_budget():
    assert {result.name: result.faults for result in Ledger().results if result.faults} == {}


def test_no_record_or_plot_is_left_over():
    files = (SOURCE_ROOT / records.FOLDER).iterdir()
    recorded = {f"{file.stem}/{subject}" for file in files for subject in records.read(file.stem)}
    assert recorded == {result.name for result in Ledger().results if result.entry}

    folder = SOURCE_ROOT / "docs" / "evidence"
    assert len(CAMPAIGNS) == len(ASSESSMENTS) + len(CONTROLS)
    shown = set(re.findall(r"\(leakage/(.+)\.png\)", (folder / "leakage.md").read_text()))
    assert shown == {row.plot for row in CAMPAIGNS.values() if row.plot}
    assert shown == {path.stem for path in (folder / "leakage").iterdir()}


def test_the_list_gives_each_age_and_its_cause(evidence, record):
    record("xilinx/rlwe", AREA)
    record("xilinx/k163", AREA, RTL="then")
    status, out = evidence("list", "xilinx/rlwe", "xilinx/k163*")
    assert (status, [" ".join(line.split()) for line in out.splitlines()]) == (
        0,
        [
            "current xilinx/rlwe",
            "stale xilinx/k163 changed: RTL",
            "missing xilinx/k163-small",
            "1 current, 1 stale, 1 missing",
        ],
    )


@pytest.mark.parametrize(
    ("name", "data", "fault"),
    [
        ("xilinx/rlwe", AREA | {"lut": 1351}, "lut is over"),
        ("cycles/rlwe", {"operations": {"R-LWE poly_mul": {"mean": 8701, "wipe": 0}}}, "poly_mul"),
        (f"leakage/{ASSESSMENTS[0].name}", {"leaks": 1}, "it leaks"),
        (f"leakage/{CONTROLS[0].name}", {"leaks": 0}, "but must"),
        ("probing/and-1", {"leaks": 2}, "it leaks"),
        ("mutation/draw", {"passed": False}, "too low"),
    ],
)
def test_a_bad_result_fails_the_list(evidence, record, name, data, fault):
    record(name, data)
    status, out = evidence("list", name)
    assert status == 1 and fault in out


def test_a_page_must_mark_what_has_become_stale(evidence, record, page):
    example = f"```\n{region('not a region')}\n```"
    page.write_text(
        f"{region('area rlwe')}\nIt has {region('figure xilinx/rlwe ff', '')}.\n{example}"
    )
    record("xilinx/rlwe", AREA | {"lut": 1351})
    assert evidence("pages") == evidence("pages", "--check") == (0, "")
    current = page.read_text()
    assert "| `rlwe` | **1,351** (1,350) | 5 | 3 (3) | 1.5 (4) | 4.25 (4.5) |" in current
    assert "-->5<!--" in current and "tale" not in current and current.endswith(example)

    record("xilinx/rlwe", AREA | {"lut": 1351}, RTL="then")
    status, out = evidence("pages", "--check")
    assert status == 1 and "README.md" in out and "make generate" in out
    assert page.read_text() == current
    evidence("pages")
    assert all(mark in page.read_text() for mark in ("`rlwe`†", "† Stale", "-->5 (stale)<!--"))


def test_every_page_can_be_filled_before_anything_is_measured(evidence, tmp_path):
    for path in (SOURCE_ROOT / "README.md", *(SOURCE_ROOT / "docs").rglob("*.md")):
        (tmp_path / f"{path.parent.name}-{path.name}").write_text(path.read_text())
    assert evidence("pages") == (0, "")
    assert "Not measured" in (tmp_path / "evidence-figures.md").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (region("aera"), "`aera` is no region"),
        (region("sweep saber"), "wrong arguments"),
        (region("area huge"), "no result is named xilinx/huge"),
        (region("figure xilinx/rlwe luts"), "has no 'luts'"),
        (f"\n<!-- evidence: area -->\nprose\n{region('area')}", "line 2 has no partner"),
    ],
)
def test_a_bad_marker_is_named_and_costs_no_text(evidence, record, page, text, cause):
    record("xilinx/rlwe", AREA)
    page.write_text(text)
    status, out = evidence("pages")
    assert (status, page.read_text()) == (2, text) and "README.md" in out and cause in out


@pytest.mark.parametrize("text", [json.dumps({"version": 2, "results": {}}), "[]", "{"])
def test_a_record_that_cannot_be_read_is_left_alone(evidence, tmp_path, text):
    file = tmp_path / records.FOLDER / "hashing.json"
    file.parent.mkdir(parents=True)
    file.write_text(text)
    status, out = evidence("renew", "hashing")
    assert (status, file.read_text()) == (2, text) and "hashing.json" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["xilinx/huge"], "no result is named xilinx/huge"),
        (["hashing", "--profiles", "rlwe"], "none of those results is of rlwe"),
        (["hashing", "cells", "--liberty", "absent.lib"], "absent.lib"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_measured(evidence, arguments, cause):
    status, out = evidence("renew", *arguments)
    assert status == 2 and cause in out and "measuring" not in out


def test_a_profile_that_is_not_measured_by_default_can_be_named(tmp_path):
    ledger = Ledger(tmp_path)
    assert "ecp5/masked" not in [result.name for result in ledger.choose(["ecp5"])]
    chosen = ledger.choose(["ecp5", "hashing"], ["masked"])
    assert [result.name for result in chosen] == ["ecp5/masked"]


@pytest.mark.sampled(1, among="renewals")
def test_renewing_measures_what_is_due_and_keeps_the_rest(evidence, record, page, tmp_path):
    page.write_text(region("hashing"))
    record("hashing/light", {})
    record("hashing/mid", {}, RTL="then")
    status, out = evidence("renew", "hashing/light", "hashing/mid", "--jobs", "2")
    assert status == 0 and re.findall(r"measuring (\S+)", out) == ["hashing/mid"]

    light, mid = (records.read("hashing", tmp_path)[size].data for size in ("light", "mid"))
    assert light == {}
    # A block of 168 bytes cannot take fewer cycles than its 24 rounds.
    assert 1 < mid["SHA3-512"]["absorb"] < mid["SHAKE128"]["absorb"] <= 168 / 24
    assert f"| `mid` SHA3-256 | {mid['SHA3-256']['short']} |" in page.read_text()
    assert "measuring" not in evidence("renew", "hashing/mid")[1]


@pytest.mark.sampled(1, among="renewals")
def test_a_measurement_that_fails_keeps_its_record_and_stops_no_other(
    evidence, record, tmp_path, monkeypatch
):
    # The worker is a fresh process, which knows no such profile.
    monkeypatch.setitem(KINDS, "cycles", replace(KINDS["cycles"], subjects=["gone", "rlwe"]))
    old = Entry({}, {"operations": {}})
    records.add("cycles", "gone", old, tmp_path)
    status, out = evidence("renew", "cycles")
    assert status == 1 and "cycles/gone could not be measured" in out
    assert records.read("cycles", tmp_path)["gone"] == old
    assert Ledger(tmp_path)["cycles/rlwe"].age == "current"
    assert "KaLi" in (tmp_path / "docs/evidence/figures.svg").read_text()


def test_the_firmwares_counts_are_read_from_its_log():
    log = "ML-KEM-768, cycles  software  offloaded\nof which ntt  1,162,423  76,834\n"
    log += "image B accepted: 17,000 bytes of code\n  key exchange, driver included  9,001 cycles\n"
    steps = [["of which ntt", 1_162_423, 76_834], ["key exchange, driver included", 9001]]
    assert runs.read_steps(log) == {"steps": steps}
    with pytest.raises(KyaniteError, match="no cycle counts"):
        runs.read_steps("36 interrupts\n")


def test_a_command_that_is_refused_gives_no_result(tmp_path):
    with pytest.raises(KyaniteError, match=r"kyanite leak ML-KEM-512 sign .* status 2"):
        runs.campaign(Row("ML-KEM-512 sign"), runs.Setup(tmp_path))


@pytest.mark.skipif(not FULL, reason="it runs a campaign; set KYANITE_FULL=1")
def test_a_campaign_gives_its_verdict_and_its_plot(tmp_path):
    row = Row("ML-KEM-512 keygen --traces 200 --no-masks", "control")
    data = runs.campaign(row, runs.Setup(tmp_path, workers=1))
    assert (data["traces"], data["sets"]) == (200, 2) and data["leaks"] > 0
    assert (tmp_path / "docs/evidence/leakage/control.png").read_bytes().startswith(b"\x89PNG")
