"""Writes a profile's two ROMs as RTL: the microcode and the twiddles."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from kyanite._asm.listing import describe
from kyanite._asm.rom import Rom
from kyanite._build.generate import constant_table, twiddles
from kyanite._build.generate.systemverilog import generated_file
from kyanite._spec import instructions as isa
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Ring

# The largest table that Verilator indexes. It searches a larger one, row by row, in every cycle.
_PART_WORDS = 1024


def _parts(words: int, in_block_ram: int) -> list[range]:
    """The addresses of each table. None is partly meant for block RAM."""
    edge = min(words, in_block_ram)
    starts = [*range(0, edge, _PART_WORDS), *range(edge, words, _PART_WORDS)]
    return [range(start, end) for start, end in pairwise([*starts, words])]


def microcode(profile: Profile, rom: Rom) -> str:
    """The programs, with a listing. The fetch runs a few words past the last, and ignores them."""
    parts = _parts(len(rom.lines), profile.block_rom_words)
    body = []
    for number, part in enumerate(parts):
        in_block_ram = part.start < profile.block_rom_words
        write = constant_table.whole if in_block_ram else constant_table.in_columns
        rows = {pc: (rom.lines[pc].encode(), f"{pc}: {describe(rom.lines[pc])}") for pc in part}
        body += [
            f"  logic [{isa.WORD_BITS - 1}:0] part{number}_q;",
            *write(f"part{number}_q", isa.WORD_BITS, rows, enable="read_i"),
        ]
    bits = max((len(parts) - 1).bit_length(), 1)
    later = list(enumerate(parts))[1:]
    body += [
        f"  logic [{bits - 1}:0] chosen_q;",
        "  always_ff @(posedge clk_i) begin",
        "    if (read_i) chosen_q <= '0;",
        *(f"    if (read_i && addr_i >= {p.start}) chosen_q <= {bits}'d{n};" for n, p in later),
        "  end",
        "",
        "  always_comb begin",
        "    case (chosen_q)",
        *(f"      {bits}'d{n}: word_o = part{n}_q;" for n, _ in later),
        "      default: word_o = part0_q;",
        "    endcase",
        "  end",
    ]
    return generated_file(
        "module kyanite_microcode_rom (",
        "  input  logic                          clk_i,",
        "  input  logic                          read_i,",
        "  input  kyanite_isa_pkg::pc_t          addr_i,",
        "  output kyanite_isa_pkg::instruction_t word_o",
        ");",
        "",
        *body,
        "",
        "  logic unused;",
        "  assign unused = ^addr_i;",
        "",
        "endmodule",
    )


class _Twiddles(NamedTuple):
    target: str
    bits: int
    rows: list[int]


def _side_by_side(tables: list[_Twiddles]) -> _Twiddles:
    """One wide table wastes less of its block RAMs than two narrow ones."""
    bits, rows = 0, [0] * max(len(table.rows) for table in tables)
    for table in reversed(tables):
        for address, row in enumerate(table.rows):
            rows[address] |= row << bits
        bits += table.bits
    return _Twiddles(f"{{{', '.join(table.target for table in tables)}}}", bits, rows)


def twiddle_factors(profile: Profile) -> str:
    """Each scheme's constants, a row for each step of the lanes."""
    lanes = profile.lanes
    rings = ((Ring.KEM, twiddles.KEM, 12), (Ring.DSA, twiddles.DSA, 23))
    tables = [
        _Twiddles(f"{ring.name.lower()}_q", bits * lanes, [
            sum(value << bits * lane for lane, value in enumerate(row))
            for row in twiddles.layout(constants, profile)[0]
        ])
        for ring, constants, bits in rings if ring in profile.rings
    ]  # fmt: skip
    body = [f"  logic [{table.bits - 1}:0] {table.target};" for table in tables]
    for ring, _, _ in rings:
        name = ring.name.lower()
        body.append(f"  assign {name}_o = " + (f"{name}_q;" if ring in profile.rings else "'0;"))
    body.append("")
    write = constant_table.whole if profile.block_rom_twiddles else constant_table.in_columns
    for table in [_side_by_side(tables)] if profile.block_rom_twiddles else tables:
        rows = {address: (value, "") for address, value in enumerate(table.rows)}
        body += write(table.target, table.bits, rows)
    return generated_file(
        "module kyanite_twiddle_rom (",
        "  input  logic clk_i,",
        "  input  kyanite_profile_pkg::twiddle_addr_t addr_i,",
        f"  output logic [{lanes - 1}:0][22:0] dsa_o,",
        f"  output logic [{lanes - 1}:0][11:0] kem_o",
        ");",
        "",
        *body,
        "  logic unused;",
        "  assign unused = ^addr_i;",
        "",
        "endmodule",
    )
