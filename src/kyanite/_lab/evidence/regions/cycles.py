"""The tables of cycle counts."""

from __future__ import annotations

from kyanite._lab.evidence.records import Data
from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, bold_if, table
from kyanite._lab.evidence.results import SIZES
from kyanite._lab.figures.reference import FLOORS, OPERATIONS, RIVALS
from kyanite._spec.algorithms import HASH_FUNCTIONS
from kyanite._spec.budgets import WIPE_SHARE, budget_of
from kyanite._spec.profiles import PROFILES

_SIGNING = {
    "cctv-benchmark": "the CCTV benchmark messages",
    "seeded": "seeded messages, which may be some 10% off the long-run mean",
}


def _operations(sheet: Sheet, profile: str) -> Data:
    operations: Data = sheet[f"cycles/{profile}"].get("operations", {})
    return operations


def _label(sheet: Sheet, profile: str) -> str:
    return sheet.marked(f"`{profile}`", f"cycles/{profile}")


def _against_budget(profile: str, key: str, run: Data | None) -> list[Cell]:
    """The cycles, the wipe's and the budget."""
    alg, op = key.split()
    ceiling = budget_of(profile).cycles.get((alg, op))
    if run is None:
        return [NOT_MEASURED, None, ceiling]
    limit = ceiling or float("inf")
    wipe = bold_if(run["wipe"] > limit * WIPE_SHARE, f"{run['wipe']:,}") if run["wipe"] else None
    return [bold_if(run["mean"] > limit, f"{run['mean']:,.0f}"), wipe, ceiling]


def side_by_side(sheet: Sheet, profile: str, *others: str) -> str:
    """Each operation on some profiles. A column that would be empty is left out."""
    runs = {name: _operations(sheet, name) for name in (profile, *others)}
    heading = ["Operation", *(t for name in runs for t in (_label(sheet, name), "Wipe", "Budget"))]

    def cells(name: str, key: str) -> list[Cell]:
        lacks_it = runs[name] and key not in runs[name]
        return [None] * 3 if lacks_it else _against_budget(name, key, runs[name].get(key))

    rows = [
        [key, *(cell for name in runs for cell in cells(name, key))]
        for key in dict.fromkeys(key for found in runs.values() for key in found)
    ]
    used = [at for at in range(len(heading)) if not rows or any(row[at] for row in rows)]
    return table([heading[at] for at in used], [[row[at] for at in used] for row in rows])


def size(sheet: Sheet, profile: str) -> str:
    """One of the sizes against its budgets, its floors and the design that it sets out to beat."""
    data, rivals = sheet[f"cycles/{profile}"], [RIVALS[profile]] if profile in RIVALS else []
    if not data:
        return f"{NOT_MEASURED}."
    rows = []
    for key, run in data["operations"].items():
        alg, op = key.split()
        others = [FLOORS[PROFILES[profile].lanes], *(rival.cycles for rival in rivals)]
        theirs = (cycles[alg][OPERATIONS[alg].index(op)] for cycles in others)
        rows.append([key, *_against_budget(profile, key, run), *theirs])
    heading = ["Operation", _label(sheet, profile), "Wipe", "Budget", "Floor"]
    return (
        f"{table(heading + [f'{rival.name}, published' for rival in rivals], rows)}\n\n"
        f"Signing is the mean over {_SIGNING[data['signing_inputs']]}. The model ran at "
        f"{data['cycles_per_second']:,} cycles a second on one {data['host']} core."
    )


def masking_cost(sheet: Sheet) -> str:
    """`masked` against `mid`."""
    unmasked, rows = _operations(sheet, "mid"), []
    for key, run in _operations(sheet, "masked").items():
        ratio = f"{run['mean'] / unmasked[key]['mean']:.1f}" if key in unmasked else None
        bits = sheet["cycles/masked"]["random_bits"][key]
        rows.append([key, *_against_budget("masked", key, run), ratio, bits])
    heading = ["Operation", _label(sheet, "masked"), "Wipe", "Budget"]
    return table([*heading, f"Times {_label(sheet, 'mid')}", "Random bits"], rows)


def hardening_cost(sheet: Sheet) -> str:
    """`hardened` against `mid`."""
    unmasked, rows = _operations(sheet, "mid"), []
    for key, run in _operations(sheet, "hardened").items():
        ratio = f"{run['mean'] / unmasked[key]['mean']:.1f}" if key in unmasked else None
        rows.append([key, *_against_budget("hardened", key, run), ratio])
    heading = ["Operation", _label(sheet, "hardened"), "Wipe", "Budget"]
    return table([*heading, f"Times {_label(sheet, 'mid')}"], rows)


def hashing(sheet: Sheet) -> str:
    """Each function on each size."""
    rows = []
    for profile in SIZES:
        data = sheet[name := f"hashing/{profile}"]
        for function in (entry.name for entry in HASH_FUNCTIONS if entry.name in data):
            speed = data[function]
            rates = (f"{speed[key]:.2f}" for key in ("absorb", "squeeze") if key in speed)
            rows.append([sheet.marked(f"`{profile}` {function}", name), speed["short"], *rates])
    return table(["Function", "Short hash, cycles", "Bytes in a cycle", "Bytes out a cycle"], rows)


def key_pairs(sheet: Sheet) -> str:
    """Two key generations as two commands, and as one loaded program."""
    columns = {
        **{"commands": "Two commands", "commands_wipe": "Their wipes"},
        **{"program": "One run", "program_wipe": "Its wipe"},
    }
    rows = [
        [sheet.marked(f"`{profile}` {pair}", f"key-pairs/{profile}"), *map(run.get, columns)]
        for profile in SIZES
        for pair, run in sheet[f"key-pairs/{profile}"].items()
    ]
    return table(["Key pairs", *columns.values()], rows)


def soc(sheet: Sheet, example: str) -> str:
    """What one example's firmware prints. Two counts are without and with offloading."""
    rows = []
    for step, *counts in sheet[f"soc/{example}"].get("steps", []):
        saved = [f"{1 - counts[1] / counts[0]:.0%}"] if len(counts) == 2 else []
        rows.append([step, *counts, *saved])
    compares = any(len(row) > 2 for row in rows)
    titles = ["Software", "Offloaded", "Saved"] if compares else ["Cycles"]
    return table([sheet.marked(f"`{example}`", f"soc/{example}"), *titles], rows)
