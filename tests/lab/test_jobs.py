"""The job runner, on local processes and on a Dask cluster that the tests start."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from support import full_only, refused
from support.jobs import die_on_one, die_once, square
from support.places import TESTS

from kyanite._lab.jobs import MAX_WORKERS, Pool
from kyanite.errors import KyaniteError, ToolchainError


@pytest.fixture(params=["local", "cluster"])
def pool(request):
    local = request.param == "local"
    address = None if local else request.getfixturevalue("cluster").scheduler_address
    with Pool(2 if local else None, address) as pool:
        yield pool


def test_results_and_failures_come_with_their_jobs(pool):
    ended = {done.job: done for done in pool.run(square, range(8))}
    with refused("range", "not three"):
        ended.pop(3).result()
    assert {job: done.result() for job, done in ended.items()} == {
        number: number**2 for number in range(8) if number != 3
    }


def test_jobs_are_taken_only_as_there_is_room(pool):
    jobs = itertools.count(4)
    assert len(list(itertools.islice(pool.run(square, jobs), 5))) == 5
    assert next(jobs) - 4 <= 5 + pool.width


@pytest.mark.sampled(1)
def test_a_killed_worker_loses_no_job(pool, tmp_path):
    jobs = [(number, tmp_path / "killed") for number in range(6)]
    assert sorted(done.result() for done in pool.run(die_once, jobs)) == list(range(6))
    assert (tmp_path / "killed").exists()


@full_only
def test_a_job_that_kills_every_worker_fails_alone():
    with Pool(2) as pool:
        errors = {done.job: done.error for done in pool.run(die_on_one, range(4))}
    assert "died" in str(errors.pop(1))
    assert errors == {0: None, 2: None, 3: None}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.sampled(1)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_workers_and_their_tools_end_with_the_command(stop, tmp_path):
    record = tmp_path / "pids"
    script = f"""
import pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.path.insert(0, {str(TESTS)!r})
from kyanite._lab.jobs import Pool
from support.jobs import start_a_tool
try:
    with Pool(1) as pool:
        list(pool.run(start_a_tool, [pathlib.Path({str(record)!r})]))
except KeyboardInterrupt:
    sys.exit(130)
"""
    command = subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, start_new_session=True
    )
    eventually(record.exists)
    os.killpg(command.pid, stop)  # as a terminal does
    _, complaints = command.communicate(timeout=30)
    if stop == signal.SIGINT:
        assert (command.returncode, complaints) == (130, b"")
    eventually(lambda: not any(map(running, record.read_text().split())))


@pytest.mark.parametrize("address", ["", "8786", "ftp://127.0.0.1:1", "127.0.0.1:99999", "a b:1"])
def test_a_malformed_address_is_refused(address):
    with refused("address", "tcp://HOST:8786"):
        Pool(scheduler=address)


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("kyanite._lab.jobs._CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(KyaniteError, match=f"no Dask scheduler answers at {address}"):
            Pool(scheduler=address)


def test_a_missing_extra_is_named(monkeypatch, cluster):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ToolchainError, match=r"kyanite\[cluster\]"):
        Pool(scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("workers", [0, -1, MAX_WORKERS + 1])
def test_the_number_of_workers_is_limited(workers):
    with refused("range", "workers"):
        Pool(workers)
