"""`kyanite leak`: its output, its workers, and the files that it resumes from."""

import errno
import io
import json
import os
import shutil
import signal
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import full_only
from support.campaigns import Here

from kyanite._lab.jobs import Pool
from kyanite._lab.leakage import batch, campaign, campaign_file, core, sliced
from kyanite._lab.leakage.experiments import Fixed
from kyanite._lab.leakage.moments import Moments
from kyanite._lab.leakage.results import Campaign
from kyanite._lab.leakage.settings import Settings
from kyanite._lab.leakage.sliced import Signals
from kyanite.errors import KyaniteError

SHORT = Settings("ML-KEM-512", "derive", "secret", traces=2000, seed=5)
SHORT_ARGUMENTS = ("leak", "ML-KEM-512", "derive", "--traces", 2000, "--seed", 5, "--workers", 1)


def test_a_leak_gives_status_1_a_table_and_a_plot(cli):
    options = "--no-masks", "--from-slot", "--traces", 500, "--workers", 1, "--out", "plot.svg"
    outcome = cli("leak", "ml-kem-512", "derive", "--profile", "masked", *options)
    assert outcome.status == 1
    assert "LEAKAGE in" in outcome.out
    assert "Second set: 500 of 500 traces" in outcome.err
    assert "derive from a slot, fixed against random secret" in Path("plot.svg").read_text()


def test_the_sums_do_not_depend_on_how_the_batches_are_shared_out():
    settings = replace(SHORT, op="store", classes="seed", traces=1100)
    job = settings, core.model(settings).fingerprint, batch.make_fixed(settings), 0
    whole, first, rest = (batch.run(batch.Batches(*job, at))[1] for at in ((2, 0, 1), (2,), (1, 0)))
    assert np.array_equal(whole.points, (first + rest).points)
    assert np.array_equal(whole.sums, (first + rest).sums)


def test_a_worker_with_other_rtl_is_refused():
    with pytest.raises(KyaniteError, match="other RTL"):
        batch.run(batch.Batches(SHORT, "0" * 16, Fixed(b"", b"", b""), 0, (0,)))


@pytest.mark.parametrize(
    ("folder", "file"), [("_LAB", "batch.py"), ("_ENGINE", "power.h"), ("_DRIVER", "kyanite.h")]
)
def test_the_fingerprint_follows_the_lab_its_simulator_and_the_driver(
    monkeypatch, tmp_path, folder, file
):
    def fingerprint():
        return sliced.Model("any", {"top.sv": ""}, ()).fingerprint

    before = fingerprint()
    copy = shutil.copytree(getattr(sliced, folder), tmp_path / "copy")
    monkeypatch.setattr(sliced, folder, copy)
    assert fingerprint() == before
    with (copy / file).open("a") as source:
        source.write("\n")
    assert fingerprint() != before


@full_only
def test_a_campaign_on_other_rtl_is_reported_but_not_extended(cli):
    path = Path("file")
    whole = campaign.run(SHORT, path, Here(), lambda *_: None)
    current = json.loads(cli(*SHORT_ARGUMENTS, "--campaign", path, "--json").out)
    campaign_file.save(replace(whole, fingerprint="0" * 16), path)
    outcome = cli(*SHORT_ARGUMENTS, "--campaign", path, "--json")
    assert (outcome.status, current["current"]) == (0, True)
    highest = current["highest"] | {"lines": []}
    assert json.loads(outcome.out) == current | {"current": False, "highest": highest}

    longer = replace(whole, settings=replace(SHORT, traces=4096), fingerprint="0" * 16)
    campaign_file.save(replace(longer, done=(frozenset(range(4)), frozenset())), path)
    before = path.read_bytes()
    outcome = cli(*SHORT_ARGUMENTS, "--traces", 4096, "--campaign", path)
    assert outcome.status == 2
    assert "These 2,048 traces ran on other RTL" in outcome.out
    assert "unfinished, and other RTL cannot extend it" in outcome.err
    assert path.read_bytes() == before


@full_only
def test_a_resumed_campaign_equals_one_on_a_cluster_that_loses_a_worker(cli, cluster, tmp_path):
    def interrupt(_, done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Pool(1) as pool:
        campaign.run(SHORT, tmp_path / "local", pool, interrupt)
    resumed = cli(*SHORT_ARGUMENTS, "--campaign", "local")
    assert resumed.status == 0
    assert resumed.err.startswith("First set: 976 of 2,000 traces")
    assert "No leakage found" in resumed.out

    killed = []

    def kill_a_busy_worker(_, done):
        busy = [state.name for state in cluster.scheduler.workers.values() if state.processing]
        if done and busy and not killed:
            killed.append(cluster.workers[busy[0]].pid)
            os.kill(killed[0], signal.SIGKILL)

    with Pool(scheduler=cluster.scheduler_address) as pool:
        remote = campaign.run(SHORT, tmp_path / "remote", pool, kill_a_busy_worker)
    local = campaign_file.load(SHORT, tmp_path / "local")
    assert killed
    assert np.array_equal(remote.moments[0].points, local.moments[0].points)
    assert np.array_equal(remote.moments[0].sums, local.moments[0].sums)
    assert cli(*SHORT_ARGUMENTS, "--campaign", "remote") == (0, resumed.out, "")


def test_the_file_of_traces_that_end_before_the_wipe_is_read(tmp_path):
    signals, cycles = Signals(("only_q",), 1), 5
    last_total = Moments(np.array([2 * cycles - 1], np.uint32), np.ones((1, 2, 2), np.uint64))
    done, watched = (frozenset([0]), frozenset()), np.zeros((cycles, 8), np.uint64)
    cut = Campaign(SHORT, "0" * 16, signals, (last_total, Moments.empty(1)), done, cycles, watched)
    campaign_file.save(cut, tmp_path / "file")
    assert campaign_file.load(SHORT, tmp_path / "file").done == done


def rewritten(header=None, save=np.savez, **changes):
    """A change that leaves the archive's checksums right. An array set to None is left out."""

    def change(data):
        arrays, file = dict(np.load(io.BytesIO(data))) | changes, io.BytesIO()
        arrays["header"] = json.dumps(json.loads(str(arrays["header"])) | (header or {}))
        save(file, **{name: array for name, array in arrays.items() if array is not None})
        return file.getvalue()

    return change


def broken_compression(data):
    data = rewritten(save=np.savez_compressed)(data)
    start = 30 + sum(struct.unpack_from("<HH", data, 26))  # of the first member's stream
    return data[:start] + b"\xff" + data[start + 1 :]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "not a campaign file"),
        (lambda data: b"notes\n", "not a campaign file"),
        (lambda data: data[:-30], "not a campaign file"),
        (lambda data: data.replace(b"k\0\0\0y", b"c\0\0\0y"), "a damaged one"),
        (lambda data: data[:-4] + b"\xff" + data[-3:], "a damaged one"),  # the directory's offset
        (broken_compression, "a damaged one"),
        (rewritten(watched=np.zeros((5, 8), np.uint64)), "a damaged one"),
        (rewritten(sums0=np.empty((0, 2, 2))), "a damaged one"),
        (rewritten(points1=None), "a damaged one"),
        (rewritten({"done": [[0], []]}), "a damaged one"),
        (rewritten({"version": 4}), "version 4, not 2 or 3"),
        (rewritten({"settings": vars(SHORT) | {"seed": 6}}), "has seed 6, not 5"),
        (rewritten(save=np.savez_compressed), "other RTL cannot extend it"),
    ],
)
def test_an_unsuitable_campaign_file_is_refused_and_kept(cli, change, message):
    path = Path("file.npz")
    campaign_file.save(Campaign(SHORT, "0" * 16, Signals((), 0), (Moments.empty(1),) * 2), path)
    path.write_bytes(change(path.read_bytes()))
    before = path.read_bytes()
    outcome = cli(*SHORT_ARGUMENTS, "--campaign", path)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err and "file.npz: " in outcome.err
    assert list(Path().iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.parametrize("option", ["--out", "--campaign"])
def test_an_unwritable_file_is_refused_before_the_work(cli, monkeypatch, option):
    def refusing(path, *arguments, real=os.open, **options):  # a mode would not stop root
        if "locked" in Path(path).parts:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    Path("locked").mkdir()
    monkeypatch.setattr(os, "open", refusing)
    outcome = cli(*SHORT_ARGUMENTS, option, "locked/file.png")
    assert (outcome.status, outcome.out) == (2, "")
    assert "locked/file.png: cannot write in its directory: Permission denied" in outcome.err
    assert "First set" not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("Saber keygen", "choose from ML-KEM-512"),
        ("ML-DSA-44 keygen", "choose --profile hardened"),
        ("ML-KEM-512 sign", "the operations of ML-KEM-512 are keygen"),
        ("ML-DSA-44 verify --profile hardened", "invalid choice"),
        ("ML-DSA-44 keygen --profile hardened --reuse-shares", "--reuse-shares is for sign"),
        ("ML-KEM-512 decaps --plant unmasked-y", "a flaw in ML-DSA"),
        ("ML-KEM-512 decaps --plant stale-shares --profile hardened", "choose --profile masked"),
        ("ML-KEM-512 keygen --classes validity", "the classes of keygen are seed"),
        ("ML-KEM-512 keygen --reuse-shares", "--reuse-shares is for decaps"),
        ("ML-KEM-512 decaps --reuse-shares --classes key", "not allowed with"),
        ("ML-KEM-512 encaps --from-slot", "--from-slot is for decaps"),
        ("ML-KEM-512 decaps --profile mid", "profile mid is not masked"),
        ("ML-KEM-512 decaps --traces 1001", "an even number"),
        ("ML-KEM-512 decaps --traces 0", "from 200"),
        ("ML-KEM-512 decaps --traces 10000002", "to 10,000,000"),
        ("ML-KEM-512 decaps --out plot.pdf", ".png or .svg"),
        ("ML-KEM-512 decaps --out a.png --campaign a.png", "named twice"),
        ("ML-KEM-512 decaps --campaign missing/file", "does not exist"),
        ("ML-KEM-512 decaps --campaign /dev/null", "regular file"),
        ("ML-KEM-512 decaps --workers 0", "workers"),
    ],
)
def test_bad_arguments_are_refused(cli, arguments, message):
    outcome = cli("leak", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert not list(Path().iterdir())
