"""The tables of the fault campaigns."""

from __future__ import annotations

from kyanite._lab.evidence.regions.sheet import NOT_MEASURED, Cell, Sheet, bold_if, table
from kyanite._lab.faults.design import PORT_STAGES
from kyanite._lab.faults.evidence import CAMPAIGNS
from kyanite._lab.faults.outcomes import DANGEROUS, VERDICTS, Outcome


def campaigns(sheet: Sheet, profile: str) -> str:
    """What came of each campaign on a profile."""
    rows = []
    for row in (row for row in CAMPAIGNS.values() if row.profile == profile):
        data = sheet[name := f"faults/{row.name}"]
        cells: list[Cell] = [NOT_MEASURED]
        if data:
            counts = ((each, data["outcomes"].get(each)) for each in Outcome)
            shown = ((o, n) for o, n in counts if o.verdict(False) == DANGEROUS)
            found = [f"{outcome}: {count:,}" for outcome, count in shown if count]
            if later := data["outcomes"].get(Outcome.LATER_ATTEMPT):
                found = [*(found or ["None"]), f"denials that gave a later attempt: {later:,}"]
            summary = bold_if(bool(sheet.ledger[name].faults), "; ".join(found) or "None")
            cells = [data["injections"], *(data["verdicts"][each] for each in VERDICTS), summary]
        rows.append([sheet.marked(f"`{row.command}`", name), *cells])
    titles = "Injections", *map(str.capitalize, VERDICTS), "The dangerous ones"
    return table([f"`kyanite fault --profile {profile}`", *titles], rows)


def examples(sheet: Sheet) -> str:
    """For each control, the first fault with the outcome that it must find."""
    rows: list[list[Cell]] = []
    for row in CAMPAIGNS.values():
        if found := sheet[name := f"faults/{row.name}"].get("example"):
            where = (f"`{found[key]}`" for key in ("input", "fault", "line"))
            rows.append([sheet.marked(str(row.must_find).capitalize(), name), *where])
    return table(["Outcome", "`--input`", "`--only`", "Next to issue"], rows)


def shadows(sheet: Sheet, profile: str) -> str:
    """What is left of the guard's second copies in the netlist."""
    found = sheet[name := f"xilinx/{profile}"].get("shadows", {})
    rows: list[list[Cell]] = [[sheet.marked(f"`{key}`", name), found[key]] for key in sorted(found)]
    return table(["Module", "Flip-flops in the 7-series netlist"], rows)


def ports(_sheet: Sheet) -> str:
    """The registers whose faults are counted apart."""
    rows: list[list[Cell]] = [
        [f"`{module}`", ", ".join(f"`{name}`" for name in names)]
        for module, names in PORT_STAGES.items()
    ]
    return table(["Module", "Registers"], rows)
