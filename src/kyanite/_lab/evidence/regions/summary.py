"""The regions that draw on several kinds of result, or on any."""

from __future__ import annotations

from collections import Counter
from typing import Any

from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, number, table
from kyanite._lab.evidence.results import KINDS, SIZES
from kyanite._lab.figures.reference import DSA, KEM, OPERATIONS, RIVALS
from kyanite._spec.profiles import MASKED_PROFILES


def headline(sheet: Sheet) -> str:
    """Area, clock and the middle level's cycles, for `tiny`, the sizes and the masked cores."""
    rows = []
    for profile in ("tiny", *SIZES, *MASKED_PROFILES):
        area, clock, cycles = (f"{kind}/{profile}" for kind in ("xilinx", "ecp5", "cycles"))
        size = " / ".join(number(sheet[area].get(key, "?")) for key in ("lut", "dsp", "bram36"))
        mhz = f"{sheet[clock]['mhz']:g} MHz" if sheet[clock] else "Not routed"
        row = [f"`{profile}`", sheet.marked(size, area), sheet.marked(mhz, clock)]
        runs = sheet[cycles].get("operations", {})
        for alg in KEM, DSA:
            keys = [key for op in OPERATIONS[alg] if (key := f"{alg} {op}") in runs]
            means = " / ".join(f"{runs[key]['mean']:,.0f}" for key in keys)
            row.append(means and sheet.marked(means, cycles))
        rows.append(row)
    titles = f"{KEM} cycles: keygen / encaps / decaps", f"{DSA} cycles: keygen / mean sign / verify"
    return table(["Profile", "LUT / DSP / BRAM36", "ECP5", *titles], rows)


def headline_claim(sheet: Sheet) -> str:
    """In how many operations `fast` beats its published rival."""
    rival, runs = RIVALS["fast"], sheet["cycles/fast"].get("operations", {})
    if not runs:
        return f"{NOT_MEASURED}."
    wins = [
        runs[f"{alg} {op}"]["mean"] < theirs
        for alg, cycles in rival.cycles.items()
        for op, theirs in zip(OPERATIONS[alg], cycles, strict=True)
    ]
    share = f"all {len(wins)}" if all(wins) else f"{sum(wins)} of {len(wins)}"
    return (
        f"In {share} operations `fast` takes fewer cycles than the unified core of {rival.name}, "
        f"which has {rival.lut:,} LUTs by the vendor's count."
    )


def figure(sheet: Sheet, name: str, key: str, *deeper: str) -> str:
    """One number of a result, by the keys that lead to it in the record."""
    value: Any = sheet[name]
    if not value:
        return NOT_MEASURED.lower()
    for step in key, *deeper:
        value = value[step]
    if not isinstance(value, int | float | str):
        raise LookupError("single figure there")
    return number(value)


def plot(sheet: Sheet) -> str:
    """Area against latency, which `make renew` draws."""
    for result in sheet.ledger.results:
        runs = result.entry.data["operations"] if result.kind == "cycles" and result.entry else {}
        if f"{KEM} keygen" in runs or f"{DSA} verify" in runs:
            sheet.draws_on(result.name, f"xilinx/{result.subject}")
    return "![Area against latency](figures.svg)"


def ages(sheet: Sheet) -> str:
    """How many results of each kind are current."""
    rows: list[list[Cell]] = []
    for name, kind in KINDS.items():
        counts = Counter(result.age for result in sheet.ledger.results if result.kind == name)
        numbers = (counts[age] or None for age in ("current", "stale", "missing"))
        rows.append([f"`{name}`", kind.about, ", ".join(kind.depends_on), *numbers])
    heading = ["Kind", "Is", "Depends on", "Current", "Stale", "Missing"]
    return table(heading, rows, text_columns=3)
