"""Fixtures for seeded randomness, the command line and a cluster."""

import gc
import os
import random
import signal
from typing import NamedTuple

import pytest

from kyanite.cli.main import main

pytest_plugins = [
    f"support.plugins.{name}"
    for name in ("cocotb_checks", "public_vectors", "quick", "resume", "sampled", "shared_board")
]

# A shell starts a background job with SIGINT ignored, and a test that sends it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


# The assembler and the oracles make millions of small objects, and next to no cycles.
gc.set_threshold(100_000)


def pytest_collection_finish():
    # What collection imported lives to the end, and need not be searched for cycles again.
    gc.freeze()


# No test may reach the board or the token of whoever runs it.
for _setting in ("DEVICE", "TOKEN", "ROOT_KEY", "PIN", "SO_PIN"):
    os.environ.pop(f"KYANITE_{_setting}", None)


@pytest.fixture
def rng(request) -> random.Random:
    """A generator that depends only on the test's name and KYANITE_SEED."""
    return random.Random(f"{os.environ.get('KYANITE_SEED', '0')}/{request.node.name}")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run `kyanite` in this process, inside an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments) -> Outcome:
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


# Not for the session: an idle cluster polls, and over a whole run that costs more than its tests.
@pytest.fixture(scope="module")
def cluster():
    """A Dask cluster on the loopback interface, whose two workers come back if they are killed."""
    # Slow to import, and few tests need them.
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as started,
    ):
        yield started
