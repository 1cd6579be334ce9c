"""The tables of synthesis results, and of other people's designs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, bold_if, number, table
from kyanite._lab.figures.reference import DSA, KEM, OPERATIONS, PEERS, SPECIALISTS
from kyanite._spec.budgets import budget_of
from kyanite._spec.profiles import PROFILES

_DELAY = {"logic_ns": "Logic delay, ns"}
_ECP5_CELLS = {
    "lut4": "LUT4",
    "ff": "Flip-flop",
    "multipliers": "18×18 multiplier",
    "block_rams": "Block RAM",
}


def xilinx(sheet: Sheet, *profiles: str) -> str:
    """Area with its budgets, of those profiles or else of the coprocessor's."""
    columns = {"lut": "LUT", "ff": "Flip-flop", "dsp": "DSP", "bram36": "BRAM36"}
    return _by_profile(sheet, "xilinx", profiles, columns | _DELAY | {"yosys": "Yosys"})


def ecp5(sheet: Sheet, *profiles: str) -> str:
    """The routed clock."""
    return _by_profile(sheet, "ecp5", profiles, {"mhz": "MHz"} | _ECP5_CELLS)


def ulx3s(sheet: Sheet, *profiles: str) -> str:
    """The board's bitstreams."""
    return _by_profile(sheet, "ulx3s", profiles, {"mhz": "Fastest clock, MHz"} | _ECP5_CELLS)


def ulx3s_25f(sheet: Sheet, *profiles: str) -> str:
    """The same with the board's small FPGA."""
    return _by_profile(sheet, "ulx3s-25f", profiles, {"mhz": "Fastest clock, MHz"} | _ECP5_CELLS)


def cells(sheet: Sheet, *profiles: str) -> str:
    """Standard cells."""
    columns = {"library": "Library", "area": "Area", "sequential_area": "Of which flip-flops"}
    return _by_profile(sheet, "cells", profiles, columns | {"memory_bits": "RAM bits"} | _DELAY)


def _by_profile(
    sheet: Sheet, kind: str, profiles: Sequence[str], columns: Mapping[str, str]
) -> str:
    listed = (r.subject for r in sheet.ledger.results if r.kind == kind and r.subject in PROFILES)
    rows = []
    for profile in profiles or listed:
        data = sheet[name := f"{kind}/{profile}"]
        budget = budget_of(profile)
        on_a_chip = budget.chip._asdict() if budget.chip else {}
        ceilings = {"xilinx": budget.area_by_figure, "cells": on_a_chip}.get(kind, {})
        figures = [_against(data.get(key), ceilings.get(key)) for key in columns]
        rows.append([sheet.marked(f"`{profile}`", name), *(figures if data else [NOT_MEASURED])])
    return table(["Profile", *columns.values()], rows)


def _against(value: Cell, ceiling: float | None) -> str:
    if ceiling is None or not isinstance(value, int | float):
        return number(value)
    return f"{bold_if(value > ceiling, number(value))} ({number(ceiling)})"


def published(_sheet: Sheet, task: str = "") -> str:
    """Published cores for one task, or else those for ML-KEM and ML-DSA."""
    if task:
        heading, *specialists = SPECIALISTS[task]
        return table(list(map(str, heading)), specialists)
    rows: list[list[Cell]] = [
        [
            *(peer.name, peer.lut, peer.dsp, peer.bram36, peer.clock),
            *(" / ".join(map(number, peer.cycles.get(alg, ()))) for alg in (KEM, DSA)),
            peer.note,
        ]
        for peer in PEERS
    ]
    cycles = (f"{alg}: {' / '.join(OPERATIONS[alg])}" for alg in (KEM, DSA))
    return table(["Design", "LUT", "DSP", "BRAM36", "Clock", *cycles, "Note"], rows)
