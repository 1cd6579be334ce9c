"""The system in Verilator, behind a pseudo-terminal."""

from __future__ import annotations

import os
import subprocess
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from litex.build.generic_platform import Pins
from litex.build.sim import SimPlatform

from kyanite._build import verilated
from kyanite._build.board import core, system
from kyanite._build.board.system import NAME
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.boards import CLOCK_HZ
from kyanite._spec.profiles import Profile

MAIN = SOURCE_ROOT / "sim" / "board" / "line.cpp"

# The fewest at which LiteX's receiver still samples inside each bit. MAIN has the same number.
_CYCLES_PER_BIT = 4
_FLAGS = (
    *("--top-module", NAME, "--prefix", "Vtop", "-O3", "--assert", "-fno-ico-change-detect"),
    *("--x-initial", "unique", "--x-assign", "unique"),
    *("--timescale", "1ns/1ps"),  # LiteX's file has one, and the core's have none
)


def rtl(profile: Profile) -> dict[str, str]:
    """A board's sources, but for the PLL and the speed of the line."""
    with system.generating() as written:
        platform = SimPlatform("simulation", system.ports(lambda _name: [Pins(1)]))
        soc = system.System(platform, profile, CLOCK_HZ // _CYCLES_PER_BIT)
        soc.comb += soc.cd_sys.clk.eq(platform.request("clock"))
        platform.get_verilog(soc, name=NAME).write(f"{NAME}.v")
    return core.rtl(profile) | written


def build(profile: Profile) -> Path:
    """The program whose standard input and output are the board's serial line."""
    bench = {MAIN.name: MAIN.read_text(encoding="utf-8")}
    return verilated.program(f"board-{profile.name}", rtl(profile), [_FLAGS], bench)


@contextmanager
def running(program: Path) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """Run the program for the block, and give the path of its terminal."""
    with ExitStack() as stack:
        # Held open, the hosts' end outlasts each of them. Once all have gone the program ends too.
        board_end, host_end = os.openpty()
        stack.callback(os.close, board_end)
        stack.callback(os.close, host_end)
        tty.setraw(host_end)
        # In a group of its own, so that a Ctrl-C reaches only this process.
        process = subprocess.Popen([program], stdin=board_end, stdout=board_end, process_group=0)
        stack.enter_context(process)
        stack.callback(process.kill)
        yield os.ttyname(host_end), process
