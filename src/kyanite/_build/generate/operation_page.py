"""Writes the manual's page of operations from their table."""

from __future__ import annotations

from kyanite._spec.operations import OPERATIONS
from kyanite._spec.profiles import PROFILES
from kyanite._spec.rows import ANY_LENGTH, Argument, Family, Layout, Place, Row, Secrecy

_INTRODUCTION = """\
<!-- Generated from src/kyanite/_spec/operations.py by `make generate`. Do not edit. -->
# Operations

An operation is what one command does from start to end. To run one, point its buffers at memory and
write its code and a parameter set to `COMMAND`, as the [integration guide](integration.md) shows.
Or let the [driver](driver.md) do that. The `OPERATIONS` [registers](registers.md) say which
operations a core has.

- The core reads only an operation's inputs and writes only its outputs. It denies any other access,
  and any place that is not listed here.
- Lengths are in bytes, for each parameter set in order.
- A place other than memory keeps the bytes off the bus: see [keys](keys.md). An input from a slot
  needs the slot's `may_use` right, and a secret made from it needs `may_export` to reach memory or
  `may_sideload` to reach the sideload output.
- A [masked core](masking.md) takes and gives each secret as two shares, with the lengths under
  "In shares".
"""
_TITLES = ("Argument", "Buffer", "Direction", "Length", "Secret", "In shares", "May be in")


def _lengths(layouts: list[Layout], shares: int) -> str:
    def length(layout: Layout) -> str:
        free = {0: "0", ANY_LENGTH: "any"}.get(layout.up_to, f"up to {layout.up_to}")
        return f"{layout.length(shares):,}" if layout.parts else free

    texts = list(map(length, layouts))
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)


def _argument(row: Row, argument: Argument) -> tuple[str, ...]:
    layouts = [argument.layout_for(each) for each in row.sets]
    kinds = {secrecy for layout in layouts for secrecy in layout.secrecies}
    shared = row.is_secret(argument) and Secrecy.UNSHARED not in kinds
    held = " or ".join(f"`{kind.name.lower()}`" for kind in argument.slot_kinds)
    names = {Place.SLOT: f"a {held} slot" if held else "any slot", Place.TARGET: "the target slot"}
    places = (names.get(each, str(each.name).lower()) for each in argument.places)
    return (
        f"`{argument.name}`",
        f"`{argument.buffer.name}`",
        "Out" if argument.output else "In",
        _lengths(layouts, 1),
        "No" if not row.is_secret(argument) else "In part" if Secrecy.PUBLIC in kinds else "Yes",
        _lengths(layouts, 2) if shared else "",
        ", ".join(places),
    )


def _section(row: Row) -> list[str]:
    names = [getattr(each, "name", None) for each in row.sets]
    sets = ", ".join(f"{i} ({name})" if name else str(i) for i, name in enumerate(names))
    text = f"Code {row.code}, set{'s' * (len(names) > 1)} {sets}. {row.summary}"
    if row.makes_key:
        text += " From a slot it gives only the public key, and needs no right."
    if row.exports:
        text += " A slot needs `may_export`, since the output could serve as a key."
    lines = ["", f"### {row.name}", "", text]
    if row.program and row.given:
        cells = [_TITLES, ("---",) * len(_TITLES), *(_argument(row, a) for a in row.given)]
        lines += ["", *(f"| {' | '.join(line)} |" for line in cells)]
    return lines


def page() -> str:
    """docs/integrate/operations.md."""
    lines = [_INTRODUCTION.rstrip()]
    for family in Family:
        profiles = (f"`{name}`" for name, each in PROFILES.items() if family in each.families)
        lines += ["", f"## The {family.name.lower()} family", "", f"On {', '.join(profiles)}."]
        lines += [line for row in OPERATIONS if row.family is family for line in _section(row)]
        if borrowed := [f"`{row.name}`" for row in OPERATIONS if row.also_in is family]:
            lines += ["", f"It has only {', '.join(borrowed)}, which another family describes."]
    return "\n".join([*lines, ""])
