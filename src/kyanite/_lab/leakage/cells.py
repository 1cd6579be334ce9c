"""Turns Yosys's word-wide cells into gates.

Yosys's own `techmap` folds no constants as it goes, and so makes ten times as many.
"""

from __future__ import annotations

from typing import Any

from kyanite._lab.leakage.logic import FALSE, TRUE, Logic, Word, resize
from kyanite.errors import ToolchainError

#: A cell as `write_json` gives it.
Cell = dict[str, Any]
#: The number of a net, or a constant such as "0" or "x".
Net = int | str

#: Each bit of these depends on one bit of each operand, so a word may feed itself through them.
BITWISE = frozenset(("$buf", "$pos", "$not", "$and", "$or", "$xor", "$xnor", "$mux", "$bwmux"))

_COMPARISONS = {"$ge": (False, 0), "$lt": (False, 1), "$le": (True, 0), "$gt": (True, 1)}


def parameter(cell: Cell, name: str) -> int:
    return int(cell["parameters"].get(name) or "0", 2)


def operand_bit(cell: Cell, port: str, bit: int) -> Net:
    """The net at one bit of a bitwise cell's operand, once that is extended."""
    nets: list[Net] = cell["connections"].get(port, ["0"])
    if bit < len(nets):
        return nets[bit]
    return nets[-1] if port == "S" or parameter(cell, f"{port}_SIGNED") else "0"


def lower_bit(logic: Logic, kind: str, a: int, b: int, select: int) -> int:
    """One bit of a bitwise cell."""
    match kind:
        case "$mux" | "$bwmux":
            return logic.choose(select, [a], [b])[0]
        case "$and":
            return logic.and_(a, b)
        case "$or":
            return logic.or_(a, b)
    return logic.xor(a, b) ^ (kind in ("$not", "$xnor"))


def lower(logic: Logic, cell: Cell, inputs: dict[str, Word]) -> Word:
    """The output of any other combinational cell. Undefined bits are zero."""
    kind, width = cell["type"], len(cell["connections"].get("Y", ()))
    a, b, select = (inputs.get(port, []) for port in "ABS")
    a_sign = a[-1] if a and parameter(cell, "A_SIGNED") else FALSE
    b_sign = b[-1] if b and parameter(cell, "B_SIGNED") else FALSE

    def extended(size: int) -> tuple[Word, Word]:
        return resize(a, size, a_sign), resize(b, size, b_sign)

    common = max(len(a), len(b), width)
    match kind:
        case "$reduce_or" | "$reduce_bool" | "$logic_not":
            result = [logic.any(a) ^ (kind == "$logic_not")]
        case "$reduce_and":
            result = [logic.reduce(logic.and_, a, TRUE)]
        case "$reduce_xor" | "$reduce_xnor":
            result = [logic.reduce(logic.xor, a, FALSE) ^ (kind == "$reduce_xnor")]
        case "$logic_and":
            result = [logic.and_(logic.any(a), logic.any(b))]
        case "$logic_or":
            result = [logic.or_(logic.any(a), logic.any(b))]
        case "$eq" | "$eqx" | "$ne" | "$nex":
            result = [logic.any(list(map(logic.xor, *extended(common)))) ^ kind.startswith("$eq")]
        case "$ge" | "$lt" | "$le" | "$gt":
            swap, invert = _COMPARISONS[kind]
            x, y = extended(common + 1)[:: -1 if swap else 1]
            result = [logic.subtract(x, y)[common] ^ 1 ^ invert]
        case "$add":
            result = logic.add(*extended(width))
        case "$sub":
            result = logic.subtract(*extended(width))
        case "$neg":
            result = logic.negate_if(TRUE, extended(width)[0])
        case "$mul":
            result = logic.multiply(*extended(width))
        case "$div" | "$mod":
            x, y = extended(common)
            quotient, rest = logic.divide(logic.negate_if(a_sign, x), logic.negate_if(b_sign, y))
            sign = logic.xor(a_sign, b_sign) if kind == "$div" else a_sign
            result = logic.negate_if(sign, quotient if kind == "$div" else rest)
        case "$shl" | "$sshl":
            result = logic.shift_left(resize(a, width, a_sign), b)
        case "$shr" | "$sshr" | "$shift" | "$shiftx":
            x = resize(a, max(len(a), width), FALSE if kind == "$shiftx" else a_sign)
            result = logic.shift_right(x, b, a_sign if kind == "$sshr" else FALSE)[:width]
            if kind.startswith("$shift") and b_sign != FALSE:
                left = logic.shift_left(x[:width], logic.negate_if(TRUE, b))
                result = logic.choose(b_sign, result, left)
        case "$bmux":
            result = logic.select([a[at : at + width] for at in range(0, len(a), width)], select)
        case "$pmux":
            result = a
            for case, bit in enumerate(select):
                result = logic.choose(bit, result, b[case * width : (case + 1) * width])
        case "$demux":
            hits = [TRUE]
            for bit in select:
                hits = [logic.and_(hit, side) for side in (bit ^ 1, bit) for hit in hits]
            result = [logic.and_(hit, bit) for hit in hits for bit in a]
        case _:
            raise ToolchainError(f"the leakage lab cannot simulate a cell of type {kind}")
    return resize(result, width)
