"""Writes a profile's rows of the table of operations as RTL, for rtl/core/kyanite_policy.sv."""

from __future__ import annotations

from kyanite._asm.rom import Rom
from kyanite._build.generate.systemverilog import generated_file
from kyanite._spec import instructions as isa
from kyanite._spec import operations
from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.capabilities import capabilities
from kyanite._spec.instructions import Buffer
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import (
    CODE_BITS,
    OPTIONAL_KINDS,
    SET_BITS,
    SLOT_KIND_BITS,
    Argument,
    Birth,
    Family,
    Place,
    Row,
    SlotChange,
)

_RULES = f"""\
  typedef logic [{(1 << SLOT_KIND_BITS) - 1}:0] kind_set_t;

  // All zero allows nothing.
  typedef struct packed {{
    logic        loaded;            // it runs the loaded program
    buffer_set_t readable;          // in the host's memory
    buffer_set_t writable;
    kind_set_t   source_kinds;      // what from_slot lets the source slot hold
    logic        source_is_key;     // that stands for PRIVATE_KEY, which key_maker expands first
    operation_t  key_maker;
    logic        needs_no_right;
    logic        seed_not_from_memory;
    logic        seed_from_entropy;
    logic        seed_from_sideload;
    logic        exports_nothing;   // no secret goes to memory
    logic        only_to_slot;
    logic        to_sideload;
    slot_kind_e  target_kind;       // what OUTPUT becomes in a slot
    kind_set_t   chosen_kinds;      // or what the command may choose for it
    logic        descends;          // at most one of these three says where its rights come from
    logic        restored;
    logic        fixed;
    logic        wraps;             // PRIVATE_KEY is the target slot's key
    logic        erases;
    logic        restricts;
    logic        streams;           // an output may have any length, so no guard can hold it
    logic        keeps_mu;          // a second run can do without the message
  }} rules_t;
"""


def _in_memory(row: Row, output: bool) -> str:
    arguments = (each for each in row.arguments if each.output == output)
    return f"'h{sum(1 << each.buffer for each in arguments if Place.MEMORY in each.places):02X}"


def _kinds(argument: Argument, profile: Profile) -> str:
    lacking = {kind for kind, family in OPTIONAL_KINDS.items() if family not in profile.families}
    return f"'h{sum(1 << kind for kind in set(argument.slot_kinds) - lacking):02X}"


def _rules(row: Row, profile: Profile) -> dict[str, str]:
    """The members of `rules_t` that are not zero."""
    source, seed, out = row.source, row.in_buffer(Buffer.SEED), row.in_buffer(Buffer.OUTPUT)
    has_ports = Family.KEYS in profile.families
    # An operation that takes no seed ignores a request for entropy.
    seed_places = seed.places if seed else Place.ENTROPY if has_ports else Place(0)
    secret_outputs = [each for each in row.arguments if each.output and row.is_secret(each)]
    flags = {
        "loaded": row.program is None,
        "source_is_key": source and source.buffer is Buffer.PRIVATE_KEY,
        "needs_no_right": row.makes_key,
        "seed_not_from_memory": seed and Place.MEMORY not in seed.places,
        "seed_from_entropy": Place.ENTROPY in seed_places,
        "seed_from_sideload": Place.SIDELOAD in seed_places,
        "exports_nothing": row.makes_key or not (secret_outputs or row.exports),
        "only_to_slot": out and out.places == Place.SLOT,
        "to_sideload": out and Place.SIDELOAD in out.places,
        **{each.name.lower(): row.birth is each for each in Birth if each is not Birth.ASKED},
        "wraps": row.wraps,
        "erases": row.change is SlotChange.ERASE,
        "restricts": row.change is SlotChange.RESTRICT,
        "streams": row.family is Family.HASH and any(each.output for each in row.arguments),
        "keeps_mu": row.family is Family.DSA and row.in_buffer(Buffer.MESSAGE),
    }
    rules = {name: "1'b1" for name, value in flags.items() if value}
    rules |= {"readable": _in_memory(row, False), "writable": _in_memory(row, True)}
    if source:
        rules["source_kinds"] = _kinds(source, profile)
    if source and flags["source_is_key"]:
        rules["key_maker"] = str(operations.key_maker(*source.slot_kinds).code)
    if out and row.chooses_key:
        rules["chosen_kinds"] = _kinds(out, profile)
    elif out and out.slot_kinds:
        rules["target_kind"] = f"SLOT_KIND_{out.slot_kinds[0].name}"
    return rules


def _rules_of(rows: list[Row], profile: Profile) -> list[str]:
    lines = []
    for row in rows:
        lines.append(f"      {CODE_BITS}'d{row.code}: begin  // {row.name}")
        lines += [f"        rules.{k} = {v};" for k, v in _rules(row, profile).items()]
        lines.append("      end")
    return [
        "  function automatic rules_t rules_of(operation_t op);",
        "    rules_t rules;",
        "    rules = '0;",
        "    case (op)",
        *lines,
        "      default: ;",
        "    endcase",
        "    return rules;",
        "  endfunction",
        "",
    ]


def _entry_point(rom: Rom) -> list[str]:
    label = f"{{{{{CODE_BITS}'d{{}}, {SET_BITS}'d{{}}}}}}"
    return [
        "  // Address 0 refuses the command, and is where the loaded program starts.",
        f"  function automatic pc_t entry_point(operation_t op, logic [{SET_BITS - 1}:0] set);",
        "    case ({op, set})",
        *(f"      {label.format(*map(int, key))}: return {pc};" for key, pc in rom.entries.items()),
        "      default: return 0;",
        "    endcase",
        "  endfunction",
        "",
    ]


def _constants(profile: Profile, rows: list[Row]) -> list[str]:
    def codes(name: str, loaded: bool) -> str:
        bits = sum(1 << row.code for row in rows if (row.program is None) == loaded)
        return f"  localparam logic [{(1 << CODE_BITS) - 1}:0] {name} = {1 << CODE_BITS}'h{bits:X};"

    steps = "".join(f"set == 2'd{s.level} ? 16'd{s.ell} : " for s in DSA_SETS)
    return [
        "  // What the build tells of itself.",
        *(
            f"  localparam int unsigned Caps{name.title().replace('_', '')} = {value:d};"
            for name, value in capabilities(profile).items()
        ),
        f"  localparam int unsigned Machine = {isa.MACHINE};",
        "  // What an attempt at signing adds to κ.",
        "  function automatic logic [15:0] attempt_step(logic [1:0] set);",
        f"    return {steps}16'd0;",
        "  endfunction",
        codes("OperationsInRom", False),
        codes("OperationsLoaded", True),
        "",
    ]


def package(profile: Profile, rom: Rom) -> str:
    """rtl/generated/kyanite_operations_pkg.sv."""
    rows = operations.of_families(profile.families)
    return generated_file(
        f"// What each operation of the `{profile.name}` profile may do, and where it starts.",
        "package kyanite_operations_pkg;",
        "  import kyanite_isa_pkg::*;",
        "",
        f"  typedef logic [{CODE_BITS - 1}:0] operation_t;",
        "",
        *_constants(profile, rows),
        _RULES,
        *_rules_of(rows, profile),
        *_entry_point(rom),
        "endpackage",
    )
