"""Writes the instruction set's page from the instruction table."""

from __future__ import annotations

from collections.abc import Iterable

from kyanite._asm.rom import record
from kyanite._programs import sources
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DECODINGS, ENCODINGS, DecodeFormat, EncodeFormat
from kyanite._spec.profiles import DEFAULT_PROFILE, MASKED_PROFILES, PROFILES
from kyanite._spec.saber_formats import SABER_DECODINGS, SABER_ENCODINGS

_INTRODUCTION = f"""\
<!-- Generated from src/kyanite/_spec by `make generate`. Do not edit. -->
# Instruction set

This page is for whoever changes the assembler or a unit. To add an algorithm, write a
[program](../use/programs.md) in Python instead: these words may change in any release.

An instruction hands a whole polynomial or byte string to one [unit](units.md). The assembler and
the RTL are generated from one table, `src/kyanite/_spec/instructions.py`.
`rtl/generated/kyanite_microcode_rom.sv` lists every program in ROM, with the Python line behind
each word.

## Word

| Bits | Field | Meaning |
| --- | --- | --- |
| 47:42 | opcode | 0 is illegal |
| 41:38 | wait unit | A `Unit`, below |
| 37:36 | wait count | Issue when that unit has at most this many instructions outstanding |
| 35:0 | operands | By instruction, listed from bit 0 up with their widths |

A width of 8+1 is an operand of 8 bits, and one bit above it that is zero and kept for it to grow.

Instructions issue in order. Each unit queues {isa.QUEUE_DEPTH} and runs them in order.

- A tile is the place of one polynomial: 256 words for ML-DSA and Saber, and 128 for ML-KEM. A lane
  operand (`dst`, `u`, `v`, `w`, `copy`) is a tile's number, plus {isa.SHARED_MEMORY} in the shared
  memory. The samplers and the packer reach only the shared memory.
- `u`, `v` and `w` must differ in memory or in the parity of their tile. `copy` lies in the shared
  memory and has the parity of `dst`, which lies in the work memory.
- `offset` counts {isa.OFFSET_UNIT} bytes. `length` counts bytes below {isa.LONG_LENGTH};
  {isa.LONG_LENGTH} + n means {isa.LONG_UNIT} n bytes, and 0 the whole of a host's buffer.
- `sampler` picks a sampler and its sponge.
"""


def _table(titles: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _operands(layout: isa.Layout) -> str:
    return ", ".join(
        f"`{field.name}` {field.bits}" + f"+{field.room}" * bool(field.room)
        for field in layout.fields
    )


def _declassified(*names: str) -> list[tuple[str, str]]:
    found: set[tuple[str, str]] = set()
    for profile in (PROFILES[name] for name in names):
        for source in sources(profile).values():
            listed = record(profile, source).declassified
            found |= {(line.split(":")[0], why) for line, why in listed}
    return sorted(found)


def page() -> str:
    """docs/develop/isa.md."""
    plain_enums = [kind for kind in isa.ENUMS if kind not in (DecodeFormat, EncodeFormat)]
    sections = {
        "Instructions": _table(
            ("Opcode", "Name", "Unit", "Operands", "Effect"),
            (
                (row.opcode, f"`{row.name}`", row.unit, _operands(row.layout), row.summary)
                for row in isa.INSTRUCTIONS
            ),
        ),
        "Operand values": _table(
            ("Type", "Values", "Meaning"),
            (
                (
                    f"`{kind.__name__}`",
                    ", ".join(f"{int(m)} `{m.name}`" for m in kind),
                    kind.__doc__,
                )
                for kind in plain_enums
            ),
        ),
        "Formats of SAMPLE and UNPACK": _table(
            ("Code", "Name", "Datapath", "Bits of a candidate", "Blocks launched"),
            (
                (int(key), f"`{key.name}`", row.kind.name, row.width, row.blocks or "open-ended")
                for key, row in DECODINGS.items()
            ),
        ),
        "Formats of PACK": _table(
            ("Code", "Name", "Datapath", "Bits of a field"),
            (
                (int(key), f"`{key.name}`", row.kind.name, row.width or "no output")
                for key, row in sorted(ENCODINGS.items())
            ),
        ),
        "Formats of a Saber core": _table(
            ("Instructions", "Code", "Name", "Datapath", "Bits of a field"),
            (
                (used_by, int(key), f"`{key.name}`", row.kind.name, row.width)
                for used_by, rows in (
                    ("SAMPLE, UNPACK", SABER_DECODINGS),
                    ("PACK", SABER_ENCODINGS),
                )
                for key, row in rows.items()
            ),
        ),
        "Secrets that programs branch on": (
            "The assembler refuses any other branch on data derived from PRIVATE_KEY or SEED.\n\n"
            + _table(("Program", "What becomes public"), _declassified(DEFAULT_PROFILE, "saber"))
        ),
        "Values that a masked core unmasks": (
            "The assembler keeps every other value derived from PRIVATE_KEY or SEED in shares.\n\n"
            + _table(("Program", "What is unmasked"), _declassified(*MASKED_PROFILES))
        ),
    }
    return "\n".join(
        [_INTRODUCTION, *(f"## {title}\n\n{body}" for title, body in sections.items())]
    )
