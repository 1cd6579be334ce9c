"""The table of operations in C: names and lengths for callers, and the rows for the driver."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import OPERATIONS
from kyanite._spec.rows import Argument, Family, Layout, Place, Row, Secrecy

_SHARES = 2

# The field of CAPS that shows a family, which is all that a core of version 1.1 has to go by. CAPS
# is full, so a new family has none.
_CAPS = {
    Family.HASH: "HASH",
    Family.KEYS: "KEY_SLOTS",
    Family.KEM: "KEM",
    Family.DSA: "DSA",
    Family.MASKS: "MASKED",
    Family.POLY: "POLY",
    Family.SABER: "SABER",
    Family.PROGRAMS: "PROGRAMS",
}

# Released programs may compare `last.field` with these names.
_RELEASED_FIELDS = {("hash", "out"): "out_len"}


def outputs(rows: Sequence[Row] = OPERATIONS) -> dict[Path, str]:
    """The text of both headers."""
    headers = {"kyanite_operations": _public(rows), "kyanite_table": _private(rows)}
    return {
        SOURCE_ROOT / "sw" / "driver" / f"{name}.h": (
            "/* Generated from the table of operations by `make generate`. Do not edit. */\n"
            f"#ifndef {name.upper()}_H\n#define {name.upper()}_H\n\n{body}\n\n#endif\n"
        )
        for name, body in headers.items()
    }


def _caps(row: Row) -> str:
    """The bits of CAPS of which a core with the operation has at least one."""
    if not row.families <= _CAPS.keys():
        return "UINT32_MAX"
    return f"KYANITE_CAPS_{_CAPS[row.family]}_MASK"


def _layouts(row: Row, argument: Argument) -> list[Layout]:
    return [argument.layout_for(each) for each in row.sets]


def _buffers(rows: Sequence[Row]) -> list[Buffer]:
    """Up to the last that an operation uses, so that a command writes no needless descriptor."""
    last = max(argument.buffer for row in rows for argument in row.arguments)
    return [buffer for buffer in Buffer if buffer <= last]


def _public(rows: Sequence[Row]) -> str:
    buffers = _buffers(rows)
    lines = [
        "/* Indices of a request's sources and sinks, and of the BUFFERS registers. */",
        "typedef enum {",
        *(f"  KYANITE_BUFFER_{buffer.name} = {buffer.value}," for buffer in buffers),
        f"  KYANITE_BUFFERS = {max(buffers) + 1}",
        "} kyanite_buffer;",
        "",
        "/* Each argument's buffer and, unless the caller may choose it, its plain length. */",
    ]
    for row in rows:
        lines.append("")
        for argument in row.given:
            name = f"KYANITE_{row.name}_{argument.name}".upper()
            lines.append(f"#define {name} KYANITE_BUFFER_{argument.buffer.name}")
            lengths = [layout.length() for layout in _layouts(row, argument)]
            if None not in lengths:
                lines.append(f"#define {name}_BYTES(set) ({_by_set(lengths)})")
    return "\n".join(lines)


def _by_set(lengths: Sequence[int | None]) -> str:
    choices = [f"(set) == {level} ? {each}u : " for level, each in enumerate(lengths[:-1])]
    return f"{''.join(choices) if len(set(lengths)) > 1 else ''}{lengths[-1]}u"


def _private(rows: Sequence[Row]) -> str:
    used = (each for row in rows for arg in row.given for each in _layouts(row, arg))
    layouts = list(dict.fromkeys(used))
    names = [f'[KYANITE_BUFFER_{each.name}] = "{each.name.lower()}"' for each in _buffers(rows)]
    arrays = [
        _array("char *const BUFFER_NAMES", names),
        *(
            _array(f"kyanite_part PARTS_{index}", _parts(layout))
            for index, layout in enumerate(layouts)
            if _has_shares(layout)
        ),
        _array("kyanite_layout LAYOUTS", [_layout(*each) for each in enumerate(layouts)]),
        *(
            _array(
                f"kyanite_argument {row.name.upper()}",
                [_argument(row, argument, layouts) for argument in row.given],
            )
            for row in rows
            if row.given
        ),
        _array("kyanite_operation OPERATIONS", [_operation(row) for row in rows]),
        # Counted from 1, so that a code with no operation has 0.
        _array("uint8_t ROW_OF_CODE", [f"[{row.code}] = {n}" for n, row in enumerate(rows, 1)]),
    ]
    return "\n\n".join(['#include "kyanite_command.h"', *arrays])


def _array(declaration: str, entries: Sequence[str]) -> str:
    body = "".join(f"    {entry},\n" for entry in entries)
    return f"static const {declaration}[] = {{\n{body}}};"


def _has_shares(layout: Layout) -> bool:
    return layout.secret and Secrecy.UNSHARED not in layout.secrecies


def _parts(layout: Layout) -> list[str]:
    return [f"{{{part.length}, KYANITE_SECRECY_{part.secrecy.name}}}" for part in layout.parts]


def _layout(index: int, layout: Layout) -> str:
    length = layout.length()
    limits = f"0, {layout.up_to}u" if length is None else f"{length}, {length}"
    shares = f"{layout.length(_SHARES)}, {len(layout.parts)}, PARTS_{index}"
    return f"[{index}] = {{{limits}, {shares if _has_shares(layout) else '0, 0, NULL'}}}"


def _argument(row: Row, argument: Argument, layouts: Sequence[Layout]) -> str:
    given = Place.SLOT if argument.places == Place.TARGET else argument.places
    places = " | ".join(f"KYANITE_AT({place.name})" for place in given)
    by_set = ", ".join(f"&LAYOUTS[{layouts.index(each)}]" for each in _layouts(row, argument))
    field = _RELEASED_FIELDS.get((row.name, argument.name), argument.name)
    role = f'"{field}", KYANITE_BUFFER_{argument.buffer.name}, {_bool(argument.output)}'
    return f"{{{role},\n     {places},\n     {{{by_set}}}}}"


def _operation(row: Row) -> str:
    count = len(row.given)
    members = {
        "code": row.code,
        "sets": len(row.sets),
        "caps": _caps(row),
        "formatted": _bool(row.in_buffer(Buffer.CONTEXT) is not None),
        "makes_key": _bool(row.makes_key),
        "repeats": _bool(row.repeats),
        "chooses_key": _bool(row.chooses_key),
        "wraps": _bool(row.wraps),
        "loaded": _bool(row.program is None),
        "checked": f'"{_checked(row)}"',
        "argument_count": count,
        "arguments": row.name.upper() if count else "NULL",
    }
    given = (f".{name} = {value}" for name, value in members.items() if value != "false")
    return "{" + ",\n     ".join(given) + "}"


def _checked(row: Row) -> str:
    """What a failed check of range or consistency is about: the key, or else any of the inputs."""
    if row.program is None:
        return "input"
    inputs = [each for each in row.arguments if not each.output]
    keys = [each for each in inputs if each.buffer == Buffer.PRIVATE_KEY]
    keys = keys or [each for each in inputs[:1] if each.buffer == Buffer.PUBLIC_KEY]
    return " or ".join(each.name for each in keys or inputs)


def _bool(value: bool) -> str:
    return "true" if value else "false"
