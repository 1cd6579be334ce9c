"""`kyanite bench`: its method, and its verdict on budgets."""

import gzip
import json
from statistics import fmean

import pytest
from support import DSA_ORACLES, FULL, KEM_NAMES, full_only

from kyanite._build.cores import PROFILE_NAMES
from kyanite._lab.bench import coprocessor
from kyanite._runtime.device import get_device
from kyanite._spec.budgets import BUDGETS, Budget

KEM_OPS = ("keygen", "encaps", "decaps")


@pytest.fixture
def reference(monkeypatch, tmp_path):
    """An empty folder of reference material, and a bench of two keys."""
    monkeypatch.setattr(coprocessor, "KEYS", 2)
    monkeypatch.setenv("KYANITE_SHARED", str(tmp_path))
    (tmp_path / "vectors").mkdir()
    return tmp_path


def bench(cli, alg):
    outcome = cli("bench", "--json", "--alg", alg)
    assert outcome.status == 0, outcome.err
    report = json.loads(outcome.out)
    return report, {figure["op"]: figure for figure in report["figures"]}


def test_mid_meets_the_budgets_of_one_set(cli):
    outcome = cli("bench", "--profile", "mid", "--alg", "ML-KEM-768", "--check", "--json")
    assert outcome.status == 0, outcome.err
    figures = json.loads(outcome.out)["figures"]
    assert len(figures) == 3
    assert all(f["samples"] >= 20 and f["cycles"] <= f["budget"] for f in figures)


@pytest.mark.skipif(not FULL, reason="signs hundreds of messages; set KYANITE_FULL=1")
def test_mid_meets_its_budgets(cli, shared):
    outcome = cli("bench", "--profile", "mid", "--check", "--json")
    assert outcome.status == 0, outcome.err
    report = json.loads(outcome.out)
    assert report["signing_inputs"] == "cctv-benchmark" and len(report["figures"]) == 18
    assert all(f["samples"] >= 20 and f["cycles"] <= f["budget"] for f in report["figures"])


def test_poly_meets_its_budget_with_no_reference_material(cli, reference):
    outcome = cli("bench", "--profile", "poly", "--check", "--json")
    assert outcome.status == 0, outcome.err
    figures = {(f["alg"], f["op"]): f for f in json.loads(outcome.out)["figures"]}
    assert list(figures) == [(alg, op) for alg in KEM_NAMES for op in ("ntt", "intt", "dot")]
    dot = figures["ML-KEM-768", "dot"]
    # Its seven polynomials cannot cross a 32-bit bus any faster.
    assert 7 * 128 < dot["max_cycles"] <= dot["budget"] == 1400 and dot["within_budget"]


def test_every_profile_has_cycle_budgets():
    assert {name for name, budget in BUDGETS.items() if budget.cycles} == set(PROFILE_NAMES)


def test_check_fails_on_a_missed_budget(cli, reference, monkeypatch):
    _, figures = bench(cli, "ML-KEM-512")
    budgets = dict.fromkeys(KEM_OPS, 10**6) | {"encaps": figures["encaps"]["min_cycles"] - 1}
    ceilings = {("ML-KEM-512", op): budget for op, budget in budgets.items()}
    monkeypatch.setitem(BUDGETS, "mid", Budget(cycles=ceilings))
    assert cli("bench", "--alg", "ML-KEM-512").status == 0
    outcome = cli("bench", "--alg", "ML-KEM-512", "--check")
    assert outcome.status == 1 and outcome.err.endswith("not within budget: ML-KEM-512 encaps\n")
    assert "1,000,000" in outcome.out


@pytest.mark.parametrize(
    ("cycles", "wipe", "met"), [(1000, 250, True), (1000.1, 0, False), (900, 251, False)]
)
def test_a_wipe_may_take_a_quarter_of_the_budget(cycles, wipe, met):
    assert coprocessor.Figure("", "", 1, cycles, 0, 0, wipe, budget=1000).within_budget is met


@full_only
def test_signing_uses_the_vectors_if_there_are_any(cli, reference):
    assert bench(cli, "ML-DSA-44")[0]["signing_inputs"] == "seeded"

    _, sk = DSA_ORACLES[0]._keygen_internal(bytes(32))
    messages = [b"one", b"two", b"three"]

    def write_vectors(signed):
        with gzip.open(reference / "vectors" / "ml-dsa.cctv-benchmark.jsonl.gz", "wt") as file:
            for message, other in zip(messages, signed, strict=True):
                sig = DSA_ORACLES[0].sign(sk, other, deterministic=True)
                case = {"sk": sk, "msg": message, "ctx": b"", "rnd": bytes(32), "sig": sig}
                print(json.dumps({"alg": "ML-DSA-44"} | case, default=bytes.hex), file=file)

    write_vectors(messages)
    report, figures = bench(cli, "ML-DSA-44")
    cycles = [get_device("mid").dsa_sign(0, sk, m, rnd=bytes(32)).cycles for m in messages]
    assert report["signing_inputs"] == "cctv-benchmark"
    assert (figures["sign"]["samples"], figures["sign"]["cycles"]) == (3, fmean(cycles))

    write_vectors(reversed(messages))
    outcome = cli("bench", "--alg", "ML-DSA-44")
    assert outcome.status == 3 and "differs from its vector" in outcome.err


def test_a_set_that_the_profile_lacks_is_refused(cli):
    outcome = cli("bench", "--profile", "light-kem", "--alg", "ML-DSA-44")
    assert (outcome.status, outcome.out) == (2, "") and "light-kem has no ML-DSA-44" in outcome.err
