"""The simulated board, run as a user runs it."""

import signal
import subprocess
from contextlib import contextmanager

import pytest

from support.places import KYANITE
from support.sampling import FULL

#: Each byte on the line takes the board 40 cycles, so `make test` draws a few of these tests.
some_on_the_board = pytest.mark.sampled(5, among="board")


@contextmanager
def board_process(profile):
    """The running command, and the device's name that it has printed."""
    if not FULL:
        pytest.skip("a board is a model of its own; set KYANITE_FULL=1")
    command = [KYANITE, "board", "ulx3s", "--profile", profile, "--simulate"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            name = process.stdout.readline().strip()
            assert name.startswith("serial:")
            yield process, name
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def simulated_board(profile="light"):
    """The device's name, "serial:PATH", of a board that has just been switched on."""
    with board_process(profile) as (process, name):
        yield name
    assert process.returncode == 0, "the board has stopped by itself"
