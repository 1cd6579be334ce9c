"""One simulated board for all tests. Each leaves its slots empty, and locks nothing."""

import pytest

from support.board import simulated_board


@pytest.fixture(scope="session")
def _running_board():
    with simulated_board("light") as name:
        yield name


@pytest.fixture
def board(_running_board, monkeypatch):
    """Its name. The time-outs are long, since the machine may be loaded."""
    monkeypatch.setenv("KYANITE_SERIAL_TIMEOUT", "120")
    monkeypatch.setenv("KYANITE_BUSY_TIMEOUT", "300")
    return _running_board
