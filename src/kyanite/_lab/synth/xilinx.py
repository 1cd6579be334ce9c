"""Area and logic delay on Xilinx 7-series cells, before placement."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kyanite._build.models import TOP
from kyanite._lab.synth.runner import FLATTEN_GADGETS, READ_DESIGN, Design, read_json, search, yosys
from kyanite.errors import ToolchainError

# The LUTs that each cell occupies, as logic, as a shift register or as distributed RAM.
_LUTS = {
    **{f"LUT{inputs}": 1 for inputs in range(1, 7)},
    **dict.fromkeys(("SRL16E", "SRLC16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
}
_FLIP_FLOPS = ("FDRE", "FDSE", "FDCE", "FDPE")
_BLOCK_RAMS = {"RAMB36E1": 1.0, "RAMB18E1": 0.5}
_DSP = "DSP48E1"
_UNCOUNTED = ("BUFG", "CARRY4", "INV", "MUXF7", "MUXF8", "$scopeinfo")


@dataclass(frozen=True)
class Area:
    lut: int
    ff: int
    dsp: int
    bram36: float


@dataclass(frozen=True)
class Hop:
    """A cell on the critical path, and the signal that it drives if that kept its name."""

    arrival_ns: float
    cell: str
    signal: str


@dataclass(frozen=True)
class Flat:
    area: Area
    logic_ns: float
    critical_path: list[Hop]
    cells: dict[str, int]
    kept: dict[str, int]  # flip-flops in each kind of module that kept its boundary


def flat(design: Design) -> Flat:
    """The headline figures."""
    script = [
        design.read,
        "synth_xilinx -family xc7 -flatten -noiopad",
        "tee -q -o kept.json stat -json",
        FLATTEN_GADGETS,
        "tee -q -o stat.json stat -json",
        "read_verilog -lib -specify -overwrite +/xilinx/cells_sim.v",
        "tee -q -o sta.txt sta",
    ]
    folder = yosys(design, "Synthesizing for Xilinx 7-series", script)
    cells = read_json(folder / "stat.json")["design"]["num_cells_by_type"]
    logic_ns, path = parse_timing((folder / "sta.txt").read_text(encoding="utf-8"))
    return Flat(count_area(cells), logic_ns, path, cells, _kept(read_json(folder / "kept.json")))


def _kept(stat: Mapping[str, Any]) -> dict[str, int]:
    found: Counter[str] = Counter()
    for name, module in stat["modules"].items():
        flip_flops = sum(module["num_cells_by_type"].get(cell, 0) for cell in _FLIP_FLOPS)
        found[name.removeprefix("\\").partition("$")[0]] += flip_flops
    return {name: count for name, count in found.items() if name != TOP}


def units(design: Design) -> dict[str, Area]:
    """The area below each instance, from a run that optimises nothing across module ports."""
    script = [
        f"{READ_DESIGN} --best-effort-hierarchy",
        "synth_xilinx -family xc7 -noiopad",
        "tee -q -o stat.json stat -json",
    ]
    folder = yosys(design, "Synthesizing each unit", script)
    return parse_units(read_json(folder / "stat.json"))


def count_area(cells: Mapping[str, int]) -> Area:
    """Weigh cells. One of unknown cost is an error, as the total would be too low."""
    if unknown := cells.keys() - {*_LUTS, *_FLIP_FLOPS, *_BLOCK_RAMS, _DSP, *_UNCOUNTED}:
        raise ToolchainError(f"the netlist has cells of unknown area: {', '.join(sorted(unknown))}")
    return Area(
        lut=sum(cells.get(cell, 0) * luts for cell, luts in _LUTS.items()),
        ff=sum(cells.get(cell, 0) for cell in _FLIP_FLOPS),
        dsp=cells.get(_DSP, 0),
        bram36=sum(cells.get(cell, 0) * share for cell, share in _BLOCK_RAMS.items()),
    )


def parse_units(stat: Mapping[str, Any]) -> dict[str, Area]:
    """Areas by instance path, each parent before its children, and the larger sibling first."""
    modules = {
        name.removeprefix("\\"): module["num_cells_by_type"]
        for name, module in stat["modules"].items()
    }

    def cells_below(module: str) -> Counter[str]:
        total: Counter[str] = Counter()
        for cell, count in modules[module].items():
            inner = cells_below(cell) if cell in modules else {cell: 1}
            total.update({name: count * each for name, each in inner.items()})
        return total

    def walk(module: str, path: str) -> Iterator[tuple[str, Area]]:
        areas = {cell: count_area(cells_below(cell)) for cell in modules[module] if cell in modules}
        for child in sorted(areas, key=lambda name: -areas[name].lut):
            # Each instance has a module of its own, named MODULE$PATH.
            name = child.partition("$")[2].removeprefix(f"{module.partition('$')[2] or TOP}.")
            yield path + name, areas[child]
            yield from walk(child, f"{path}{name}/")

    return dict(walk(TOP, ""))


def parse_timing(report: str) -> tuple[float, list[Hop]]:
    """The latest arrival in a report of `sta`, and the path to it from its start."""
    latest = search(r"^Latest arrival time in .* is (\d+):$", report, "arrival time")
    path, signal = [], ""
    # The report runs backwards: under each cell is the net at its input.
    for line in report[latest.end() :].partition("\n\n")[0].splitlines():
        if hop := re.fullmatch(r"\s*(\d+) +(\S.*?) \((?:(\w+)\..*|<(.*)>)\)", line):
            arrival, instance, cell, port = hop.groups()
            path.append(Hop(int(arrival) / 1000, cell or port, signal or _named(instance)))
            signal = ""
        else:
            signal = _named(line)
    return int(latest[1]) / 1000, path[::-1]


def _named(name: str) -> str:
    name = name.replace(" ", "")
    return "" if "$" in name else name.removeprefix("\\")
