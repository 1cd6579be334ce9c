"""`kyanite trace`: its timeline against what the core and the microcode are known to do."""

import inspect
import json
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from support import FULL, full_only

from kyanite import _programs
from kyanite._asm.rom import assemble
from kyanite._lab.trace import commands, picture
from kyanite._lab.trace.timeline import ASSEMBLER, Job, Span, Timeline
from kyanite._programs import ml_kem
from kyanite._runtime.device import get_device
from kyanite._spec.generated.registers import Operation
from kyanite._spec.profiles import PROFILES

pytestmark = full_only  # a trace needs a model of its own

ROUNDS = 24
BUS_BYTES = PROFILES["mid"].bus_bytes


def trace(cli, *arguments):
    outcome = cli("trace", *arguments, "--json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize(
    ("profile", "alg", "op"),
    [
        ("mid", "ML-KEM-512", "decaps"),
        ("mid", "ML-DSA-44", "sign"),
        *[("light", "ML-KEM-768", "encaps"), ("fast", "ML-DSA-65", "verify")] * FULL,
    ],
)
def test_every_cycle_of_every_unit_is_accounted_for(cli, tmp_path, profile, alg, op):
    report = trace(cli, alg, op, "--profile", profile, "--cycles", ":2000")
    plain = get_device(profile)
    assert report["cycles"] == commands.prepare(plain, alg, op, 0)(plain).cycles
    queued = [unit for unit in report["units"].values() if "jobs" in unit]
    assert len(queued) >= 4
    for unit in queued:
        assert unit["busy"] > 0 and unit["busy"] + sum(unit["idle"].values()) == report["cycles"]
        assert all(a["start"] < a["end"] <= b["start"] for a, b in pairwise(unit["jobs"]))
    assert all(job["source"] for unit in queued for job in unit["jobs"])
    assert all(stall["cause"] for stall in report["stalls"])
    assert (tmp_path / f"{profile}-{alg}-{op}.png").read_bytes().startswith(b"\x89PNG")


def test_a_hash_shows_its_permutations_and_its_beats(cli):
    busy = {name: unit["busy"] for name, unit in trace(cli, "SHA3-256", "hash")["units"].items()}
    assert busy["lanes"] == 0
    assert (busy["bus read"], busy["bus write"]) == (1024 // BUS_BYTES, 32 // BUS_BYTES)
    # The sponge may have begun to squeeze a block that nobody reads.
    assert busy["keccak0"] // ROUNDS == 1024 // 136 + 1


def test_the_picture_takes_a_job_that_no_line_asks_for():
    jobs = [Job(0, 5, 0, "LOAD", ASSEMBLER), Job(5, 9, 1, "LOAD", "ml_kem.py:1")]
    drawn = picture.draw(Timeline(9, {"load": jobs}, {}, []), "", Span(0, 9), "svg").decode()
    assert "assembler LOAD" in drawn and "no line of the program" in drawn


def test_the_picture_quotes_the_microcode(cli, tmp_path):
    report = trace(cli, "ML-KEM-512", "keygen", "--out", "keygen.svg")
    jobs = [job for unit in report["units"].values() for job in unit.get("jobs", ())]
    # With k = 2, there are four matrix entries and four noise polynomials.
    assert Counter(job["instruction"] for job in jobs)["SAMPLE"] == 8
    text = " ".join(ElementTree.parse(tmp_path / "keygen.svg").getroot().itertext())
    assert all(job["source"] in text for job in jobs) and "p.sample(" in text


def test_words_that_programs_share_keep_the_lines_of_the_one_that_runs(cli):
    report = trace(cli, "ML-KEM-768", "decaps")
    jobs = [job for unit in report["units"].values() for job in unit.get("jobs", ())]
    mid, command = PROFILES["mid"], (Operation.KEM_DECAPS, 1)
    assert any(job["address"] < _programs.rom(mid).entries[command] for job in jobs)
    own = assemble(mid, _programs.sources(mid)[command])
    names = {job["instruction"] for job in jobs}
    expected = Counter(line.source for line in own if line.instruction.name in names)
    assert Counter(job["source"] for job in jobs) == expected


def test_a_transform_is_labelled_where_it_is_written_and_not_where_it_is_first_used():
    text = inspect.getsource(ml_kem).splitlines()
    mid = PROFILES["mid"]
    lines = assemble(mid, _programs.sources(mid)[Operation.KEM_DECAPS, 1])
    numbers = {line.source.split(":")[1] for line in lines if line.instruction.name == "TRANSFORM"}
    assert numbers and all("ntt" in text[int(number) - 1] for number in numbers)


def test_the_table_names_units_and_causes(cli):
    outcome = cli("trace", "shake128", "hash")
    assert outcome.status == 0
    assert all(text in outcome.out for text in ("keccak0", "wait for", "mid-SHAKE128-hash.png"))


@pytest.mark.skipif(not FULL, reason="builds one more model; set KYANITE_FULL=1")
def test_the_waveform_covers_the_command(cli, tmp_path):
    report = trace(cli, "ML-KEM-512", "encaps", "--fst", "encaps.fst")
    # The header, which is completed on closing, holds the last time. A cycle has two edges.
    last_time = int.from_bytes((tmp_path / "encaps.fst").read_bytes()[17:25])
    assert report["cycles"] < last_time / 2 < report["cycles"] + 3000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ML-KEM-768", "sign"], "choose from keygen, encaps, decaps"),
        (["ML-DSA-44", "sign", "--profile", "mid-kem"], "mid-kem has no ML-DSA-44"),
        (["SHA3-256", "hash", "--out", "trace.gif"], ".png or .svg"),
        (["SHA3-256", "hash", "--out", "nowhere/trace.png"], "does not exist"),
        (["SHA3-256", "hash", "--cycles", "12"], "is not a range"),
        (["SHA3-256", "hash", "--cycles", "100000:"], "selects none"),
    ],
)
def test_bad_input_is_refused(cli, tmp_path, arguments, cause):
    outcome = cli("trace", *arguments)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err
    assert not list(tmp_path.iterdir())
