"""Reads instruction words, as the sequencer and the units do.

Whatever the instruction set gains is refused until the checker's tables say what it touches.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from kyanite._spec import instructions as isa

_Entry = TypeVar("_Entry")

_BY_OPCODE = {instruction.opcode: instruction for instruction in isa.INSTRUCTIONS}
_COUNT_BITS = 2
_UNIT_BITS = isa.ENUMS[isa.Unit]
_UNITS = frozenset(isa.Unit)

# fmt: off
_OPERANDS = frozenset({
    "absorb", "action", "add_counter", "buffer", "condition", "copy", "dsa", "dst", "format",
    "has_copy", "has_u", "inverse", "length", "more", "offset", "paired", "reseed", "sampler",
    "sharing", "sink", "source", "src", "target", "to_sampler", "to_store", "u", "v", "w", "words",
    "zero", "base", "checks", "addend", "has_addend", "y", "has_y",
    "trails", "prompt", "begun",
    # These change what an instruction computes, and not what it touches.
    "count", "digit", "factor", "form", "hash", "high", "index", "low", "nonce_bytes", "prefix",
    "half", "spare", "public_u", "reveal", "shares", "subtract", "unused", "value",
})
# fmt: on


class Malformed(Exception):
    """A word that is wrong whatever the timing. The message completes "the instruction ..."."""


class Word(NamedTuple):
    """It issues once `wait_unit` has at most `wait_count` instructions outstanding."""

    instruction: isa.Instruction
    wait_unit: int
    wait_count: int
    operands: Mapping[str, int]

    def look_up(self, operand: str, table: Mapping[Any, _Entry]) -> _Entry:
        if self.operands[operand] not in table:
            raise unknown(f"{operand} {self.operands[operand]}")
        return table[self.operands[operand]]


def unknown(what: str) -> Malformed:
    return Malformed(f"has {what}, which the checker does not know")


def name_of(bits: int) -> str:
    instruction = _BY_OPCODE.get(bits >> isa.WORD_BITS - isa.OPCODE_BITS)
    return instruction.name if instruction else "an unknown instruction"


def decode(bits: int) -> Word:
    header, payload = divmod(bits, 1 << isa.PAYLOAD_BITS)
    header, count = divmod(header, 1 << _COUNT_BITS)
    opcode, unit = divmod(header, 1 << _UNIT_BITS)
    if opcode not in _BY_OPCODE:
        raise unknown(f"opcode {opcode}")
    if unit not in _UNITS:
        raise unknown(f"a wait for unit {unit}")
    instruction, operands = _BY_OPCODE[opcode], {}
    for field in instruction.layout.fields:
        payload, value = divmod(payload, 1 << field.bits + field.room)
        if value >> field.bits or (value and field.name not in _OPERANDS):
            raise unknown(f"{field.name} {value}")
        operands[field.name] = value
    return Word(instruction, unit, count, operands)


def length_in_bytes(length: int) -> int:
    return (length - isa.LONG_LENGTH) * isa.LONG_UNIT if length >= isa.LONG_LENGTH else length
