"""The figures that come from synthesis. Each function measures one profile."""

from __future__ import annotations

import sys
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from kyanite._build import cores, toolchain
from kyanite._lab.synth.ecp5 import Routed, route, router_version
from kyanite._lab.synth.liberty import Library, map_cells
from kyanite._lab.synth.runner import Design, Progress
from kyanite._lab.synth.xilinx import flat
from kyanite._spec.boards import BOARDS
from kyanite._spec.profiles import PROFILES


def xilinx(profile: str) -> dict[str, Any]:
    """Area and logic delay on 7-series cells."""
    result = flat(_design(profile))
    figures = asdict(result.area) | {"logic_ns": result.logic_ns, "yosys": toolchain.YOSYS.version}
    shadows = {name: count for name, count in result.kept.items() if "shadow" in name}
    return figures | ({"shadows": shadows} if shadows else {})


def cells(profile: str, library: Library) -> dict[str, Any]:
    """Area and logic delay on standard cells."""
    return asdict(map_cells(_design(profile), library))


def ecp5(profile: str) -> dict[str, Any]:
    """The routed clock."""
    return _routed(route(_design(profile)))


def ulx3s(profile: str, size: str) -> dict[str, Any]:
    """The whole system on the board with that FPGA."""
    from kyanite._lab.synth import bitstream  # LiteX is slow to import

    board = BOARDS["ulx3s"]
    built = bitstream.build(board, board.fpgas[size], PROFILES[profile], _progress(profile))
    return _routed(built.routed) | {"meets_timing": built.meets_timing, "litex": version("litex")}


def _routed(routed: Routed) -> dict[str, Any]:
    figures = asdict(routed)
    del figures["log"]
    return figures | {"nextpnr": router_version()}


def _design(profile: str) -> Design:
    return Design(profile, cores.rtl(profile), _progress(profile))


def _progress(profile: str) -> Progress:
    return lambda job, log: print(f"  {profile}: {job}; the log is {log}", file=sys.stderr)
