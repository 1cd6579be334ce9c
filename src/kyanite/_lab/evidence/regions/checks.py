"""The tables of the checks: leakage, probing, fuzzing and mutation."""

from __future__ import annotations

from kyanite._lab.evidence.records import Data
from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, bold_if, table
from kyanite._lab.evidence.results import KINDS
from kyanite._lab.leakage.evidence import ASSESSMENTS, CONTROLS

_MUTATION = "mutation/draw"
_GADGETS = "gadgets/hardened"
_GADGET_RULES = {
    "bit_unpack": ("BitUnpack of y, s₁ and s₂", "Each field width"),
    "bounded": ("RejBoundedPoly's step", "Each η"),
    "scale": ("One share times m / q", "Each m"),
    "high_bits": ("HighBits", "Each γ₂"),
    "norm": ("The norm of a coefficient", "Each bound"),
    "low_norm": ("The norm of its LowBits", "Each level"),
    "bit_pack": ("BitPack of s₁ and s₂", "Each η"),
    "verdict": ("The verdict", "Of 0, 2 and 8 outcomes"),
    "joiner": ("Joining two shares", "Asked to, and not"),
}


def leakage(sheet: Sheet, group: str, profile: str) -> str:
    """A profile's campaigns that are `assessments`, or those that are `controls`."""
    rows, campaigns = [], {"assessments": ASSESSMENTS, "controls": CONTROLS}[group]
    for row in (each for each in campaigns if each.profile == profile):
        data = sheet[name := f"leakage/{row.name}"]
        cells: list[Cell] = [NOT_MEASURED]
        if data:
            scores = (f"{data[key]:,.2f}" for key in ("threshold", "highest", "highest_total"))
            traces = " + ".join([f"{data['traces']:,}"] * data["sets"])
            verdict = bold_if(bool(sheet.ledger[name].faults), _leaks(data))
            cells = [traces, data["points"], *scores, verdict]
        rows.append([sheet.marked(f"`{row.arguments}`", name), *cells])
    titles = "Traces", "Points", "Threshold", "Highest", "Of the total", "Leaks"
    return table(["`kyanite leak`", *titles], rows)


def _leaks(data: Data) -> str:
    if data["leaks"] == 1:
        return f"`{data['strongest_leak'].rpartition('.')[2]}`"
    if data["leaks"]:
        return f"{data['leaks']:,} signals"
    return f"None; {data['unconfirmed']:,} unconfirmed" if data["unconfirmed"] else "None"


def gadgets(sheet: Sheet) -> str:
    """The run of ML-DSA's gadgets on every value. Only a run with no failure is recorded."""
    data = sheet[_GADGETS]
    rows: list[list[Cell]] = [
        [*words, data.get(f"{rule} cases"), data.get(f"{rule} values", NOT_MEASURED)]
        for rule, words in _GADGET_RULES.items()
    ]
    return table([sheet.marked("Function", _GADGETS), "For", "Cases", "Values in all"], rows)


def probing(sheet: Sheet) -> str:
    """Each gadget's probes, by how they were settled."""
    rows = []
    for gadget in KINDS["probing"].subjects:
        data = sheet[name := f"probing/{gadget}"]
        cells: list[Cell] = [NOT_MEASURED]
        if data:
            counts = (data[key] or None for key in ("exact", "tested", "partly_tested"))
            score = None if data["score"] is None else f"{data['score']} / {data['threshold']}"
            cells = [*counts, score, f"**{data['leaks']:,}**" if data["leaks"] else "None"]
        rows.append([sheet.marked(f"`{gadget}`", name), *cells])
    return table(["Gadget", "Exact", "Tested", "In part", "Score / limit", "Leaks"], rows)


def fuzz(sheet: Sheet) -> str:
    """The long run on each profile. Only a run with no failure is recorded."""
    columns = {"commands": "Commands that passed", "queued": "Queued", "loaded": "Loaded programs"}
    columns["upset"] = "Upset"
    rows: list[list[Cell]] = []
    for profile in KINDS["fuzz"].subjects:
        data = sheet[name := f"fuzz/{profile}"]
        counts = [data.get(key, 0) for key in columns] if data else [NOT_MEASURED]
        rows.append([sheet.marked(f"`{profile}`", name), *counts])
    runs = [sheet[f"fuzz/{profile}"] for profile in KINDS["fuzz"].subjects]
    rows.append(["All", *(sum(run.get(key, 0) for run in runs) for key in columns)])
    return table(["Profile", *columns.values()], rows)


def mutation(sheet: Sheet) -> str:
    """The recorded draw."""
    data, columns = sheet[_MUTATION], ("candidates", "drawn", "equivalent", "caught", "survived")
    rows = [[part, *map(counts.get, columns)] for part, counts in data.get("parts", {}).items()]
    first = sheet.marked(f"Mutants of seed {data.get('seed')}", _MUTATION)
    return table([first, *map(str.capitalize, columns)], rows)


def mutation_score(sheet: Sheet) -> str:
    """The share of the mutants that change behaviour that were caught."""
    parts = sheet[_MUTATION].get("parts", {}).values()
    caught, survived = (sum(part[key] for part in parts) for key in ("caught", "survived"))
    total = caught + survived
    return f"{caught} of {total}, or {caught / total:.0%}" if total else NOT_MEASURED.lower()
