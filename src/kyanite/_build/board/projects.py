"""The system on a real board: its pins, its PLL, and the files that the vendor's flow reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from litex.build.generic_platform import IOStandard, Misc, Pins
from litex.build.lattice import LatticeECP5Platform
from litex.build.xilinx import Xilinx7SeriesPlatform
from litex.soc.cores.clock import ECP5PLL, S7PLL

from kyanite._build.board import system
from kyanite._build.board.system import NAME
from kyanite._spec.boards import CLOCK_HZ, Board, Family, Fpga
from kyanite._spec.profiles import Profile
from kyanite._spec.serial import BAUD


@dataclass(frozen=True)
class _Vendor:
    platform: Any
    toolchain: str
    pll: Any
    #: Of the files that LiteX writes, those that are used.
    suffixes: tuple[str, ...]
    pull_up: str
    pull_down: str
    constraints: tuple[str, ...] = ()


_VENDORS = {
    Family.ECP5: _Vendor(
        LatticeECP5Platform, "trellis", ECP5PLL, (".v", ".lpf"), "PULLMODE=UP", "PULLMODE=DOWN"
    ),
    Family.XILINX7: _Vendor(
        *(Xilinx7SeriesPlatform, "vivado", S7PLL, (".v", ".xdc", ".tcl")),
        *("PULLTYPE=PULLUP", "PULLTYPE=PULLDOWN"),
        constraints=(
            "set_property CFGBVS VCCO [current_design]",
            "set_property CONFIG_VOLTAGE 3.3 [current_design]",
        ),
    ),
}


def files(
    board: Board, fpga: Fpga, profile: Profile, sources: Sequence[str] = ()
) -> dict[str, str]:
    """The top module and its constraints, and Vivado's script, which also reads `sources`."""
    vendor = _VENDORS[board.family]
    with system.generating() as written:
        platform = vendor.platform(fpga.part, _ports(board, vendor), toolchain=vendor.toolchain)
        soc = system.System(platform, profile, BAUD)
        oscillator = platform.request("clock")
        platform.add_period_constraint(oscillator, 1e9 / board.oscillator_hz)
        soc.pll = pll = vendor.pll()
        pll.register_clkin(oscillator, board.oscillator_hz)
        pll.create_clkout(soc.cd_sys, CLOCK_HZ, margin=0, with_reset=False)
        soc.comb += soc.clock_unstable.eq(~pll.locked)
        soc.comb += [platform.request("held_high", i).eq(1) for i in range(len(board.held_high))]
        for constraint in vendor.constraints:
            platform.add_platform_command(constraint)
        for source in sources:
            platform.add_source(source)
        platform.build(soc, build_dir=".", build_name=NAME, run=False)
    return {NAME + suffix: written[NAME + suffix] for suffix in vendor.suffixes}


def _ports(board: Board, vendor: _Vendor) -> list[tuple[Any, ...]]:
    sites = {"clock": board.oscillator, "reset": board.reset, "rx": board.rx, "tx": board.tx}
    sites |= zip(("running", "busy", "alert"), board.leds, strict=True)
    pulls = {"rx": [Misc(vendor.pull_up)], "reset": [Misc(vendor.pull_down)]}
    level = IOStandard("LVCMOS33")
    return [
        *system.ports(lambda name: [Pins(sites[name]), level, *pulls.get(name, [])]),
        *(("held_high", i, Pins(site), level) for i, site in enumerate(board.held_high)),
    ]
