"""`kyanite bench` on slow memory and through the queue, and the records of those figures."""

import json
from dataclasses import replace

import pytest

from kyanite._lab.bench import coprocessor, memory
from kyanite._lab.evidence.results import KINDS
from kyanite._lab.figures.software import read_rates
from kyanite._spec.budgets import BUDGETS, Margins
from kyanite.errors import ToolchainError

OPERATIONS = ["keygen", "encaps", "decaps", "hash 32 B", "hash 64 KiB"]


@pytest.fixture
def bench(cli, monkeypatch):
    monkeypatch.setattr(coprocessor, "KEYS", 2)
    monkeypatch.setattr(memory, "QUEUED_COMMANDS", 3)
    return lambda *options: cli("bench", "--alg", "ML-KEM-512", "--check", *options)


def figures(outcome):
    assert outcome.status == 0, outcome.err
    found = json.loads(outcome.out)["figures"]
    assert [figure["op"] for figure in found] == OPERATIONS
    return found


def test_slow_memory_is_held_against_the_ideal_cycles_of_the_same_commands(bench):
    ideal = json.loads(bench("--json").out)["figures"]
    slow = figures(bench("--json", "--memory-latency", "100"))
    assert [each["ideal_cycles"] for each in slow[:3]] == [each["cycles"] for each in ideal]
    for each in slow:
        assert each["ideal_cycles"] + 190 < each["cycles"] <= each["budget"]
        assert each["budget"] == int(each["ideal_cycles"]) + 300


def test_queued_cycles_include_the_wipe(bench):
    for each in figures(bench("--json", "--queued")):
        least = int(each["ideal_cycles"]) + each["wipe_cycles"]
        assert least - 10 < each["cycles"] <= each["budget"] == least + 40


@pytest.mark.parametrize("option", ["--queued", "--memory-latency=100"])
def test_a_missed_margin_fails_the_check(bench, monkeypatch, option):
    monkeypatch.setitem(BUDGETS, "mid", replace(BUDGETS["mid"], margins=Margins(150, -20)))
    outcome = bench(option)
    assert outcome.status == 1 and "not within budget: ML-KEM-512 keygen" in outcome.err
    assert "Ideal" in outcome.out and "latency 100" in outcome.out


@pytest.mark.parametrize(
    "options", [["--memory-latency=101"], ["--memory-latency=100", "--profile=light"]]
)
def test_slower_memory_and_other_profiles_have_no_budget(bench, options):
    assert {each["budget"] for each in figures(bench("--json", *options))} == {None}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--queued", "--profile=light"], "light has no command queue"),
        (["--memory-latency=9", "--profile=rlwe"], "rlwe has no DMA"),
        (["--memory-latency=1"], "from 2 to 1000"),
        (["--memory-latency=-3"], "from 2 to 1000"),
    ],
)
def test_what_cannot_be_measured_is_refused(cli, options, cause):
    outcome = cli("bench", *options)
    assert outcome.status == 2 and cause in outcome.err


def test_a_record_over_a_margin_is_a_fault():
    run = {"ideal": 1000, "wipe": 100, "slow": 1300, "queued": 1140}
    runs = {"met": run, "a": run | {"slow": 1301}, "b": run | {"queued": 1141}}
    faults = KINDS["memory"].faults("mid", {"operations": runs})
    assert faults == ["a, slow, is over its budget", "b, queued, is over its budget"]


def test_openssls_rates_are_read_from_its_summary():
    assert read_rates("+R15:9:ML-KEM-768:0.97\n+F9:13:24.5:32.0:25.25\n") == [24.5, 32, 25.25]
    assert read_rates("+H:65536\n+F:25:sha3-256:371589120.00\n") == [371589120]
    with pytest.raises(ToolchainError, match="0 summaries"):
        read_rates("")
