"""Writes the ROM of plans: the loads from the host that each program is sure to make, in order.

They are read off the linked words, so they follow any change to the microcode.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from kyanite._asm.emit import Line
from kyanite._asm.rom import Rom
from kyanite._build.generate import constant_table
from kyanite._build.generate.systemverilog import generated_file
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Action, Buffer, Condition
from kyanite._spec.operations import OPERATIONS
from kyanite._spec.rows import CODE_BITS, SET_BITS, Place, Row

# The branches that are taken for each value of COMMAND.format.
_TAKEN = (
    {Condition.ALWAYS, Condition.NOT_MU},
    {Condition.ALWAYS, Condition.NOT_MU},
    {Condition.ALWAYS, Condition.NOT_MU, Condition.NO_PREFIX},
    {Condition.ALWAYS, Condition.MU, Condition.NO_PREFIX},
)
_COMMANDS = 1 << CODE_BITS + SET_BITS

# A word's address, and for one that a CALL runs, the call's address before it.
_Position = tuple[int, ...]


class Step(NamedTuple):
    """The members of `step_t`."""

    formats: int
    unless_slot: int
    repeats: int
    buffer: int
    offset: int
    length: int


def _certain_path(rom: Rom, pc: int, taken: set[Condition]) -> Iterator[tuple[_Position, Line]]:
    """The words that run in order, until a branch that data decide or that goes back."""
    while True:
        line = rom.lines[pc]
        operands, following = line.operands, pc + 1
        if line.instruction is isa.CALL:
            for called in range(operands["target"], operands["target"] + operands["words"]):
                if _stops(rom.lines[called]):
                    return
                yield (pc, called), rom.lines[called]
        elif _stops(line):
            return
        elif line.instruction is isa.BRANCH:
            condition, target = operands["condition"], operands["target"]
            if condition == Condition.FRAGMENT:
                if target != pc - 1 or not _is_load(rom.lines[target]):
                    return
            elif condition == Condition.REJECT or target <= pc:
                return
            elif condition in taken:
                following = target
        yield (pc,), line
        pc = following


def _stops(line: Line) -> bool:
    return line.instruction is isa.CONTROL and line.operands["action"] in (Action.END, Action.FAIL)


def _is_load(line: Line) -> bool:
    return line.instruction.unit == "load" and line.instruction is not isa.LITERAL


def plan(rom: Rom, row: Row, entry: int) -> list[Step]:
    """The plan of the program at `entry`."""
    in_memory = {a.buffer for a in row.arguments if not a.output and Place.MEMORY in a.places}
    # As the policy routes them: a slot stands for SEED unless it stands for the private key.
    in_slot = {Buffer.PRIVATE_KEY, row.source.buffer if row.source else Buffer.SEED}
    steps: dict[_Position, Step] = {}
    for format, taken in enumerate(_TAKEN):
        previous: _Position = ()
        for position, line in _certain_path(rom, entry, taken):
            get = line.operands.get
            if _is_load(line) and (buffer := get("buffer", 0)) in in_memory:
                new = Step(0, buffer in in_slot, 0, buffer, get("offset", 0), get("length", 0))
                step = steps.get(position, new)
                steps[position] = step._replace(formats=step.formats | 1 << format)
            elif get("condition") == Condition.FRAGMENT and previous in steps:
                steps[previous] = steps[previous]._replace(repeats=1)
            previous = position
    return [steps[position] for position in sorted(steps)]


def _linked(rom: Rom) -> dict[int, tuple[bool, Step, int]]:
    """By address: whether a plan starts there, the step, and the next one's address or zero.

    A plan starts at its command's number. The other steps fill the gaps. Equal tails are shared.
    """
    rows = {row.code: row for row in OPERATIONS}
    plans = {
        code << SET_BITS | level: plan(rom, rows[code], entry)
        for (code, level), entry in rom.entries.items()
    }
    free = (address for address in range(1, 1 << 16) if not plans.get(address))
    tails: dict[tuple[Step, int], int] = {}
    words = {}
    for command, steps in plans.items():
        following = 0
        for step in reversed(steps[1:]):
            if (step, following) not in tails:
                tails[step, following] = address = next(free)
                words[address] = False, step, following
            following = tails[step, following]
        if steps:
            words[command] = True, steps[0], following
    return words


def module(rom: Rom) -> str:
    """rtl/generated/kyanite_plan_rom.sv."""
    words = _linked(rom)
    address_bits = max(_COMMANDS - 1, *words).bit_length()
    fields = {
        address: {"starts": starts, "following": following, **step._asdict()}
        for address, (starts, step, following) in words.items()
    }
    names = ["starts", "following", *Step._fields]
    widths = {name: max(1, *(int(each[name]) for each in fields.values())) for name in names}
    widths = {name: largest.bit_length() for name, largest in widths.items()}

    def row(address: int) -> tuple[int, str]:
        values = fields.get(address, dict.fromkeys(names, 0))
        packed = 0
        for name in names:
            packed = packed << widths[name] | int(values[name])
        note = f"{Buffer(values['buffer']).name} + {values['offset'] * isa.OFFSET_UNIT}"
        return packed, note if packed else ""

    bits, rows = sum(widths.values()), {at: row(at) for at in range(1 << address_bits)}
    return generated_file(
        "// A step shows a cycle after first_i or next_i, and next_i may come a cycle after that.",
        "module kyanite_plan_rom (",
        "  input  logic                     clk_i,",
        "  input  logic                     first_i,",
        f"  input  logic [{CODE_BITS + SET_BITS - 1}:0]               command_i,",
        "  input  logic                     next_i,",
        "  output logic                     valid_o,",
        "  output kyanite_queue_pkg::step_t step_o",
        ");",
        "",
        f"  logic [{bits - 1}:0] word_q;",
        f"  logic [{address_bits - 1}:0] addr_i, following_q;",
        *(f"  logic [{widths[name] - 1}:0] {name};" for name in names),
        "  logic is_first_q;",
        "",
        f"  assign {{{', '.join(names)}}} = word_q;",
        f"  assign addr_i  = first_i ? {address_bits}'(command_i) : following_q;",
        "  assign valid_o = is_first_q ? starts : formats != '0;",
        *(f"  assign step_o.{name} = $bits(step_o.{name})'({name});" for name in Step._fields),
        "",
        "  always_ff @(posedge clk_i) begin",
        f"    following_q <= {address_bits}'(following);",
        "    if (first_i || next_i) is_first_q <= first_i;",
        "  end",
        "",
        *constant_table.whole("word_q", bits, rows, enable="first_i || next_i"),
        "",
        "endmodule",
    )
