"""Runs `mid`'s lifecycle or its sequencer alone, on inputs that are given for every cycle."""

import subprocess
from functools import cache as once
from pathlib import Path

import numpy as np

from kyanite._build import models, verilated
from kyanite._spec.profiles import PROFILES

ALL_ROWS = 48

_BENCH = Path(__file__).with_suffix(".sv")
# The bench's columns.
_INPUTS = {
    "lifecycle": "reset start end wipe_rows wipe_all error abort bus_busy",
    "sequencer": "clear start entry format more append word length feed feed_more retire reject"
    " secret_reject",
}
_OUTPUTS = {
    "lifecycle": "busy running done valid clear sweep sweep_addr cycles wipe_cycles row_count",
    "sequencer": "push job hungry end wipe_rows errors secret_flag counter hint_limit",
}
_FLAGS = (
    *("--top-module", _BENCH.stem, "--prefix", "Vbench", f"-GAllRows={ALL_ROWS}"),
    *("--x-initial", "unique"),
)
_CLOCK = """
#include "Vbench.h"
int main(int count, char **arguments) {
  Verilated::commandArgs(count, arguments);
  Vbench bench;
  for (bench.clk = 1; !Verilated::gotFinish(); bench.clk = !bench.clk) bench.eval();
}
"""


def _zeros(names, cycles):
    return np.zeros(cycles, [(name, np.int64) for name in names.split()])


def inputs(module, cycles):
    """All zero. Index it by a name, and then by the cycle."""
    return _zeros(_INPUTS[module], cycles)


def outputs(module, cycles):
    return _zeros(_OUTPUTS[module], cycles)


@once
def _executable():
    rtl = models.profile_rtl(PROFILES["mid"]) | {_BENCH.name: _BENCH.read_text()}
    return verilated.program("control", rtl, [_FLAGS], {"clock.cpp": _CLOCK}, optimisation="-Og")


def run(module, episodes):
    """The outputs of each episode. They run one after another, from a random state."""
    joined = np.concatenate(episodes)
    text = " ".join(map(str, joined.view(np.int64).tolist()))
    command = _executable(), f"+{module}", "+verilator+rand+reset+2", "+verilator+seed+1"
    printed = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    kind = outputs(module, 0).dtype
    values = np.array(printed.split()[: len(joined) * len(kind)], np.int64).view(kind)
    return np.split(values, np.cumsum([len(episode) for episode in episodes[:-1]]))
