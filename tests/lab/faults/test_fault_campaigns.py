"""`kyanite fault`: its report, its workers, and the files that it resumes from."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from support import full_only, refused
from support.campaigns import Here
from support.faults import target

from kyanite._lab.faults import campaign, evidence, plans
from kyanite._lab.jobs import Pool
from kyanite.cli import fault as command
from kyanite.errors import KyaniteError

pytestmark = full_only  # they need a model of their own

SETTINGS = campaign.Settings("ML-KEM-512", "keygen", "mid", 0)
KEYGEN = "fault", "ML-KEM-512", "keygen"


class InProcess(Here):
    width = 1

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def no_workers(monkeypatch):
    monkeypatch.setattr(command, "open_pool", lambda _args: InProcess())


def run(path, count, pool=None, settings=SETTINGS):
    found = target("keygen", "memory")
    plan = list(plans.at_random(found.model, [found], count, settings.seed))
    return campaign.run(settings, plan, path, pool or InProcess(), lambda _done: None)


def test_a_dangerous_outcome_gives_status_1_a_map_and_a_command_that_repeats_it(cli, no_workers):
    options = "--input", "u", "--hit", "secret_flag_o", "--out", "map.svg"
    outcome = cli("fault", "ml-kem-512", "decaps", "--profile", "mid", *options)
    assert outcome.status == 1
    assert "True secret given: " in outcome.out
    assert "u_sequencer.secret_flag_o, cycle " in outcome.out
    assert "sequencer" in Path("map.svg").read_text()

    line = next(line for line in outcome.out.splitlines() if "kyanite fault" in line)
    again = cli(*shlex.split(line)[1:], "--json")
    report = json.loads(again.out)
    [found] = report["dangerous"]
    assert (again.status, found["outcome"]) == (1, "true secret given")
    assert (found["command"], found["unit"]) == (line.strip(), "sequencer")
    assert "ml_kem.py:" in found["line"]
    assert report["units"]["sequencer"]["dangerous"] == report["injections"] == 1
    assert [path.name for path in Path().iterdir()] == ["map.svg"]


def test_a_fault_in_a_ports_own_stage_leaves_the_status_at_0(cli, no_workers):
    samples = target("keygen", "memory").golden.samples
    cycle = next(cycle for cycle, sample in enumerate(samples) if sample.writing)
    outcome = cli(*KEYGEN, "--input", "memory", "--only", f"flip:u_dma_write.wdata_o@{cycle}")
    assert outcome.status == 0
    assert "bus port's own stage: 1" in outcome.out


def test_each_instruction_is_skipped_once(cli, no_workers):
    outcome = cli("fault", "SHA3-256", "hash", "--skip-each", "--json", "--out", "map.svg")
    report, issues = json.loads(outcome.out), target("hash", "memory", alg="SHA3-256").issues
    assert report["injections"] == len(issues) > report["verdicts"]["harmless"]


def test_the_list_names_inputs_registers_and_rams(cli):
    lines = cli(*KEYGEN, "--list").out.splitlines()
    assert lines[0] == "Inputs: memory, slot"
    assert {line.split()[1] for line in lines[1:]} == {"register", "RAM", "port"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--injections", "0"], "must number 1 to"),
        (["--moments", "changes"], "needs --hit"),
        (["--input", "valid"], "choose from memory, slot"),
        (["--profile", "mid-dsa"], "has no ML-KEM-512"),
        (["--out", "map.txt"], ".png or .svg"),
        (["--campaign", "-"], "regular file"),
        (["--hit", "nothing_q"], "no register or RAM 'nothing_q'"),
        (["--hit", "u_stash.u_ram.mem"], "only RAMs"),
        (["--only", "bend:reject_q@1"], "is not a fault"),
        (["--only", "flip:state_q@1"], "names both"),
        (["--only", "flip:reject_q:1@1"], "no flip-flop or RAM cell"),
        (["--only", "flip:u_stash.u_ram.mem[99999]@1"], "no flip-flop or RAM cell"),
        (["--only", "skip@999999"], "last cycle"),
    ],
)
def test_bad_options_are_refused(cli, no_workers, options, message):
    outcome = cli(*KEYGEN, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert not list(Path().iterdir())


def test_an_interrupted_campaign_resumes_and_a_longer_one_extends_it(tmp_path):
    ran = []

    def note(job, result):
        ran.extend(job.faults)
        return result

    def interrupt(job, result):
        if ran:
            raise KeyboardInterrupt
        return note(job, result)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "kept", 60, InProcess(interrupt))
    assert len(ran) == 50
    resumed = run(tmp_path / "kept", 70, InProcess(note))
    assert len(ran) == len(set(ran)) <= 70
    assert resumed == run(tmp_path / "fresh", 70)
    assert len(set(resumed)) > 1


def test_a_file_of_anything_else_is_refused_and_left_alone(tmp_path, monkeypatch):
    run(path := tmp_path / "kept", 2)
    good = path.read_text()
    with refused("campaign", "has seed 0, not 1"):
        run(path, 2, settings=replace(SETTINGS, seed=1))
    for text, cause in [
        (good.replace('"version": 1', '"version": 2'), "version 2, not 1"),
        (good.replace("harmless", "hang"), "damaged"),
        (good[:-9], "damaged"),
        ("[]", "not a campaign file"),
    ]:
        path.write_text(text)
        with refused("campaign", cause):
            run(path, 2)
        assert path.read_text() == text
    path.write_text(good)
    monkeypatch.setattr(campaign.Settings, "fingerprint", lambda _: "another")
    with refused("campaign", "other RTL"):
        run(path, 2)


def test_a_worker_with_other_rtl_is_refused():
    with pytest.raises(KyaniteError, match="other RTL"):
        campaign.run_batch(campaign.Batch(SETTINGS, "another", None, ()))


def test_local_workers_and_a_cluster_give_the_same_outcomes(tmp_path, cluster):
    with Pool(2) as local, Pool(scheduler=cluster.scheduler_address) as remote:
        here, there = run(tmp_path / "a", 200, local), run(tmp_path / "b", 200, remote)
    assert here == there == run(tmp_path / "c", 200)


@pytest.mark.parametrize("name", [n for n, row in evidence.CAMPAIGNS.items() if row.must_find])
def test_each_control_finds_its_outcome(cli, name):
    row = evidence.CAMPAIGNS[name]
    outcome = cli("fault", *row.arguments.split(), "--json")
    assert outcome.status == 1
    assert json.loads(outcome.out)["outcomes"][row.must_find] > 0
