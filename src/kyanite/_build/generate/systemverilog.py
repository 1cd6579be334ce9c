"""Writes the generated RTL: the instruction package."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum

from kyanite._spec import instructions as isa
from kyanite._spec.formats import (
    DECODINGS,
    DSA_Q,
    ENCODINGS,
    GAMMA2,
    DecodeKind,
    Decoding,
    EncodeKind,
    Encoding,
)
from kyanite._spec.generated.registers import (
    ErrorBit,
    MessageFormat,
    SecretSink,
    SeedSource,
)
from kyanite._spec.masked_rounding import OFFSET_BITS, Multiplier, rounding
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import SLOT_KIND_BITS, SlotKind
from kyanite._spec.saber_formats import SABER_DECODINGS, SABER_ENCODINGS
from kyanite._spec.units import Ring

_NOTICE = "// Generated from src/kyanite/_spec by `make generate`. Do not edit."
_REGISTER_ENUMS: dict[type[IntEnum], int] = {
    MessageFormat: 2,
    SeedSource: 2,
    SecretSink: 2,
    SlotKind: SLOT_KIND_BITS,
}


def generated_file(*lines: str) -> str:
    """The lines, under the notice that they are generated."""
    return "\n".join([_NOTICE, *lines, ""])


def _name(kind: type[IntEnum]) -> str:
    words = re.findall("[A-Z][a-z]*", kind.__name__)
    return "_".join(words).lower()


def _member(member: IntEnum) -> str:
    prefix = _name(type(member)).replace("code_kind", "code")
    return f"{prefix.upper()}_{member.name}"


def _enum(name: str, bits: int, members: Mapping[str, int]) -> list[str]:
    body = ",\n".join(f"    {member} = {bits}'d{value}" for member, value in members.items())
    return [f"  typedef enum logic [{bits - 1}:0] {{", body, f"  }} {name}_e;", ""]


def _python_enum(kind: type[IntEnum], bits: int) -> list[str]:
    return _enum(_name(kind), bits, {_member(member): int(member) for member in kind})


def _struct(name: str, fields: Iterable[tuple[str, int | str]]) -> list[str]:
    """`fields` holds each field's name and its width or type, highest bits first."""

    def type_of(kind: int | str) -> str:
        return kind if isinstance(kind, str) else "logic" if kind == 1 else f"logic [{kind - 1}:0]"

    body = [f"    {type_of(kind)} {field};" for field, kind in fields if kind]
    return ["  typedef struct packed {", *body, f"  }} {name}_t;", ""]


def _payload(layout: isa.Layout) -> list[str]:
    fields: list[tuple[str, int | str]] = []
    for field in reversed(layout.fields):
        kind = field.kind if isinstance(field.kind, int) else f"{_name(field.kind)}_e"
        fields += [(f"{field.name}_room", field.room), (field.name, kind)]
    padding = isa.PAYLOAD_BITS - sum(field.bits + field.room for field in layout.fields)
    return _struct(layout.name, [("padding", padding), *fields])


def _queues() -> list[str]:
    """Which kind of unit takes each opcode."""
    kinds = dict.fromkeys(row.unit for row in isa.INSTRUCTIONS)
    names = {
        kind: ", ".join(f"OP_{row.name}" for row in isa.INSTRUCTIONS if row.unit == kind)
        for kind in kinds
    }
    return [
        line
        for kind in kinds
        for line in (
            f"  function automatic logic is_for_{kind}(opcode_e opcode);",
            f"    return opcode inside {{{names[kind]}}};",
            "  endfunction",
            "",
        )
    ]


def _lookup(name: str, argument: str, rows: Mapping[IntEnum, str]) -> list[str]:
    def label(key: IntEnum) -> str:
        # Saber's formats reuse the codes of the others.
        return _member(key) if type(key) in isa.ENUMS else f"5'd{key:d} /* {key.name} */"

    cases = [f"      {label(key)}: return '{{{row}}};" for key, row in rows.items()]
    return [
        f"  function automatic {name}_t {name}({argument}_format_e format);",
        "    case (5'(format))",
        *cases,
        "      default: return '0;",
        "    endcase",
        "  endfunction",
        "",
    ]


def _head(direction: str) -> list[tuple[str, int | str]]:
    return [("kind", f"{direction}_kind_e"), ("width", 5), ("width_bit", 25)]


def _kind_and_width(row: Decoding | Encoding) -> str:
    return f"{_member(row.kind)}, {row.width}, 1 << {row.width}"


def _decoding(row: Decoding) -> str:
    value_plus_q = (row.value + DSA_Q) % (1 << 23)
    return f"{_kind_and_width(row)}, {row.value}, {value_plus_q}, {row.blocks}, {row.weight}"


def _encoding(row: Encoding) -> str:
    half = 1 << 11 - row.width if row.kind == EncodeKind.KEM_COMPRESS else 0
    numbers = (row.origin, row.origin + DSA_Q * row.centred, row.low, row.high)
    words = ", ".join(f"24'h{number % (1 << 24):06X}" for number in numbers)
    multiplier, first, second = rounding(row)
    masked = f"'{{{_member(multiplier)}, {first}, {second}}}"
    return f"{_kind_and_width(row)}, {half}, {int(row.gamma2 == GAMMA2[1])}, {words}, {masked}"


def _widths(name: str, widths: Iterable[int]) -> str:
    used = sorted(set(widths) - {0})
    return f"  localparam logic [24:0] {name} = 25'h{sum(1 << w for w in used):X};  // {used}"


def _formats(profile: Profile) -> list[str]:
    decoded = {key: row for key, row in DECODINGS.items() if profile.has_format(key)}
    encoded = {key: row for key, row in ENCODINGS.items() if profile.has_format(key)}
    decodings = SABER_DECODINGS if Ring.SABER in profile.rings else decoded
    encodings = SABER_ENCODINGS if Ring.SABER in profile.rings else encoded
    whole_words = [r for r in decoded.values() if r.dsa and r.kind != DecodeKind.DSA_BOUNDED]
    return [
        *_python_enum(DecodeKind, 4),
        *_python_enum(EncodeKind, 4),
        *_python_enum(Multiplier, 2),
        *_struct(
            "rounding",
            [("multiplier", "multiplier_e"), ("first", OFFSET_BITS), ("second", OFFSET_BITS)],
        ),
        *_struct(
            "decoding",
            [*_head("decode"), ("value", 20), ("value_plus_q", 23), ("blocks", 3), ("weight", 6)],
        ),
        *_struct(
            "encoding",
            [
                *_head("encode"),
                ("half", 12),
                ("gamma2", 1),
                *((name, 24) for name in ("origin", "upper_origin", "low", "high")),
                ("rounding", "rounding_t"),
            ],
        ),
        *_lookup("decoding", "decode", {key: _decoding(row) for key, row in decodings.items()}),
        *_lookup("encoding", "encode", {key: _encoding(row) for key, row in encodings.items()}),
        "  // Bit n is set if a format has fields of n bits.",
        _widths(
            "KemDecodeWidths",
            (r.width for r in DECODINGS.values() if r.kind < DecodeKind.KEM_WORDS),
        ),
        _widths("DsaDecodeWidths", (row.width for row in whole_words)),
        _widths(
            "KemEncodeWidths",
            (r.width for r in ENCODINGS.values() if r.kind < EncodeKind.KEM_WORDS),
        ),
        _widths("DsaEncodeWidths", (row.width for row in encoded.values() if row.dsa)),
        _widths("SaberDecodeWidths", (row.width for row in SABER_DECODINGS.values())),
        _widths("SaberEncodeWidths", (row.width for row in SABER_ENCODINGS.values())),
        f"  localparam int unsigned Gamma2[2] = '{{{GAMMA2[0]}, {GAMMA2[1]}}};",
        "",
        *_at_least("decodes_dsa", DecodeKind.DSA_UNIFORM),
        *_at_least("encodes_dsa", EncodeKind.DSA_OFFSET),
        *_at_least("decomposes", EncodeKind.DSA_HIGH),
        *_is_kind("is_bounded", DecodeKind.DSA_BOUNDED, [row.kind for row in decoded.values()]),
        *_is_kind("makes_hint", EncodeKind.DSA_HINT_MAKE, [row.kind for row in encoded.values()]),
        "  function automatic bit has_odd(logic [24:0] widths);",
        f"    return (widths & 25'h{sum(1 << width for width in range(1, 25, 2)):X}) != '0;",
        "  endfunction",
        "",
    ]


def _is_kind(name: str, kind: IntEnum, present: list[IntEnum]) -> list[str]:
    """Never true in a build with no such format, so that synthesis leaves its logic out."""
    return [
        f"  function automatic logic {name}({_name(type(kind))}_e kind);",
        f"    return 1'b{kind in present:d} && kind == {_member(kind)};",
        "  endfunction",
        "",
    ]


def _at_least(name: str, first: IntEnum) -> list[str]:
    return [
        f"  function automatic logic {name}({_name(type(first))}_e kind);",
        f"    return (kind >> {first.bit_length() - 1}) != '0;  // from {_member(first)} on",
        "  endfunction",
        "",
    ]


def isa_package(profile: Profile) -> str:
    """The encodings and formats, and how far an instruction's offset may reach."""
    host_buffers = sum(1 << each for each in isa.HOST_BUFFERS)
    layouts = dict.fromkeys(row.layout for row in isa.INSTRUCTIONS)
    header: list[tuple[str, int | str]] = [("wait_unit", "unit_e"), ("wait_count", 2)]
    opcode, payload = ("opcode", "opcode_e"), ("payload", isa.PAYLOAD_BITS)
    return generated_file(
        "/* verilator lint_off UNUSEDPARAM */  // a single-scheme build needs only some",
        "package kyanite_isa_pkg;",
        "",
        f"  localparam int unsigned QueueDepth = {isa.QUEUE_DEPTH};",
        f"  localparam int unsigned DigitBits = {isa.DIGIT_BITS};",
        f"  localparam int unsigned OffsetUnit = {isa.OFFSET_UNIT};",
        f"  localparam int unsigned LongUnit = {isa.LONG_UNIT};",
        f"  localparam int unsigned StashBytes = {profile.stash_bytes or isa.STASH_BYTES};",
        f"  localparam int unsigned ProgramWords = {isa.PROGRAM_WORDS};",
        "  typedef logic [$clog2(QueueDepth):0] queue_pos_t;",
        f"  typedef logic [{isa.OFFSET_BITS - 1}:0] offset_t;",
        f"  typedef logic [{(1 << isa.ENUMS[isa.Buffer]) - 1}:0] buffer_set_t;",
        f"  localparam buffer_set_t HostBuffers = 'h{host_buffers:X};",
        f"  typedef logic [{isa.PC_BITS - 1}:0] pc_t;",
        "",
        *_enum(
            "opcode", isa.OPCODE_BITS, {f"OP_{row.name}": row.opcode for row in isa.INSTRUCTIONS}
        ),
        *(
            line
            for kind, bits in (isa.ENUMS | _REGISTER_ENUMS).items()
            for line in _python_enum(kind, bits)
        ),
        *_struct("instruction", [opcode, *header, payload]),
        *_struct("job", [opcode, payload]),
        *(line for layout in layouts for line in _payload(layout)),
        *_queues(),
        *_struct("errors", [(str(bit.name).lower(), 1) for bit in reversed(ErrorBit)]),
        *_formats(profile),
        "endpackage",
        "/* verilator lint_on UNUSEDPARAM */",
    )
