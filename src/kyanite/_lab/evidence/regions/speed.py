"""The tables of speed on slow memory, and in real time."""

from __future__ import annotations

from kyanite._lab.bench.memory import HASH, LONG_HASH, LONG_MESSAGE
from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, bold_if, table
from kyanite._lab.evidence.results import KINDS, SIZES, over_margins

_SOFTWARE = "software/openssl"
_MEGA = 1e6


def memory(sheet: Sheet, profile: str) -> str:
    """One profile on slow memory, and what that adds to the ideal cycles."""
    rows: list[list[Cell]] = []
    for key, run in sheet[name := f"memory/{profile}"].get("operations", {}).items():
        over = over_margins(profile, run)
        alone, queued = run["slow"] - run["ideal"], run["queued"] - run["ideal"] - run["wipe"]
        rows.append(
            [
                *(key, round(run["ideal"]), run["wipe"]),
                *(round(run["slow"]), bold_if("slow" in over, f"{alone:+,.0f}")),
                *(round(run["queued"]), bold_if("queued" in over, f"{queued:+,.0f}")),
            ]
        )
    titles = ["Ideal", "Wipe", "Slow", "Over ideal", "Queued", "Over ideal and wipe"]
    return table([sheet.marked(f"`{profile}`", name), *titles], rows)


def long_hash(sheet: Sheet) -> str:
    """The throughput of whole commands, with their starts and their ends."""
    rows: list[list[Cell]] = []
    for profile in KINDS["memory"].subjects:
        operations, mhz = sheet[f"memory/{profile}"].get("operations", {}), _mhz(sheet, profile)
        if run := operations.get(f"{HASH.name} {LONG_HASH}"):
            rates = [LONG_MESSAGE / run[way] for way in ("ideal", "slow", "queued")]
            label = sheet.marked(f"`{profile}`", f"memory/{profile}", f"ecp5/{profile}")
            rows.append([label, *(f"{rate:.2f}" for rate in rates), round(rates[-1] * mhz) or None])
    titles = ["Ideal, bytes a cycle", "Slow", "Queued", "Queued, MB/s at the routed clock"]
    return table(["Profile", *titles], rows)


def _mhz(sheet: Sheet, profile: str) -> float:
    return float(sheet[f"ecp5/{profile}"].get("mhz", 0))


def _rates(sheet: Sheet, profile: str) -> dict[str, float]:
    hertz = _mhz(sheet, profile) * _MEGA
    runs = sheet[f"cycles/{profile}"].get("operations", {})
    rates = {key: hertz / (run["mean"] + run["wipe"]) for key, run in runs.items()}
    absorb = sheet[f"hashing/{profile}"].get(HASH.name, {}).get("absorb", 0)
    return rates | {f"{HASH.name}, MB": hertz * absorb / _MEGA}


def per_second(sheet: Sheet) -> str:
    """Each size at its routed clock, and then OpenSSL."""
    software = sheet[_SOFTWARE]
    theirs = software.get("operations", {}) | {
        f"{HASH.name}, MB": software.get("hash_bytes", 0) / _MEGA
    }
    columns = [*(_rates(sheet, profile) for profile in SIZES), theirs]
    heading = [
        sheet.marked(
            f"`{profile}` at {_mhz(sheet, profile):g} MHz",
            *(f"{kind}/{profile}" for kind in ("cycles", "hashing", "ecp5")),
        )
        for profile in SIZES
    ]
    rows = [
        [key, *(_rounded(column.get(key, 0)) for column in columns)]
        for key in dict.fromkeys(key for column in columns for key in column)
    ]
    text = table(["In a second", *heading, sheet.marked("*Software, timed*", _SOFTWARE)], rows)
    if not software:
        return text
    where = f"on one core of the host's {software['processor']} processor"
    return f"{text}\n\nThe software is OpenSSL {software['version']}, {where}."


def _rounded(rate: float) -> Cell:
    """To three digits, which is more than a routed clock or a timed run repeats to."""
    return float(f"{rate:.3g}") or NOT_MEASURED
