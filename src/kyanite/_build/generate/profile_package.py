"""Writes a profile's row as the RTL's parameters."""

from __future__ import annotations

from enum import Enum

from kyanite._build.generate import twiddles
from kyanite._build.generate.systemverilog import generated_file
from kyanite._spec import front_ends, operations
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Ring


def _unit(unit: Enum) -> str:
    return f"kyanite_pkg::{type(unit).__name__.upper()}_{unit.name}"


def _settings(profile: Profile) -> dict[str, int | str]:
    work, shared = profile.bank_rows
    # The RTL has fields for two channels, and ignores the second if `sponges` is 1.
    first, last = profile.channels[0], profile.channels[-1]
    return {
        "arithmetic": _unit(profile.arithmetic),
        "sponges": profile.sponges,
        "sponge_0": _unit(first.sponge),
        "sampler_0": _unit(first.sampler),
        "sponge_1": _unit(last.sponge),
        "sampler_1": _unit(last.sampler),
        "packer": _unit(profile.packer),
        "curve": _unit(profile.curve),
        "guard": _unit(profile.guard),
        "hints": int(profile.hints),
        "stash": int(profile.stash_bytes > 0),
        "key_slots": profile.key_slots,
        "slot_ram": int(profile.slot_ram),
        "program_ram": int(profile.program_ram),
        "shares": profile.shares,
        "evaluation": int(profile.evaluation),
        "kem": int(Ring.KEM in profile.rings),
        "dsa": int(Ring.DSA in profile.rings),
        "fused_passes": int(profile.fused_passes),
        "trailing_loads": int(profile.trailing_loads),
        "chained_packs": int(profile.chained_packs),
        "lanes": profile.lanes,
        "bus_bytes": profile.bus_bytes,
        "codec_words": profile.codec_words,
        "work_rows": work,
        "shared_rows": shared,
        "memory_banks": profile.memory_banks,
        "memory_ports": profile.memory_ports,
        "staging_rows": profile.staging_rows,
        "keccak_rounds": profile.keccak_rounds,
        "keccak_fold": profile.keccak_fold,
        "multiplier_width": profile.multiplier_width,
        "pipeline_stages": profile.pipeline_stages,
    }


def _twiddle_rows(profile: Profile) -> list[str]:
    kem, dsa = (twiddles.layout(ring, profile)[1] for ring in (twiddles.KEM, twiddles.DSA))
    return [
        "  // The first row of each kind of twiddle, for ML-KEM and ML-DSA.",
        f"  typedef logic [{twiddles.address_bits(profile) - 1}:0] twiddle_addr_t;",
        *(
            f"  localparam twiddle_addr_t Twiddle{name}[2] = '{{{kem[name]}, {dsa[name]}}};"
            for name in ("Inverse", "Untwist", "One")
        ),
        f"  localparam twiddle_addr_t TwiddleX = {kem['X']};",
        f"  localparam twiddle_addr_t TwiddleDigit = {dsa['Digit']};",
        "",
    ]


def _window(profile: Profile) -> list[str]:
    streaming = operations.BY_NAME["hash"].code
    return [
        "  // The window of a build without DMA, and the operation whose output may outgrow it.",
        f"  localparam logic [31:0] InputBase = 32'h{front_ends.INPUT_BASE:X};",
        f"  localparam logic [31:0] OutputBase = 32'h{front_ends.OUTPUT_BASE:X};",
        f"  localparam int unsigned WindowBytes = {profile.window_bytes};",
        f"  localparam int unsigned StreamingOperation = {streaming};",
        "",
    ]


def package(profile: Profile) -> str:
    """The profile's parameters, and where its constants start."""
    all_rows = max(
        profile.wipe_cycles(max(profile.bank_rows)), profile.stash_bytes // profile.bus_bytes
    )
    return generated_file(
        f"// The `{profile.name}` profile. The microcode ROM is scheduled for these parameters.",
        "package kyanite_profile_pkg;",
        "",
        "  localparam kyanite_pkg::config_t Profile = '{",
        ",\n".join(f"    {name}: {value}" for name, value in _settings(profile).items()),
        "  };",
        f"  localparam int unsigned ProfileShares = {profile.shares};  // for packages' types",
        f"  localparam int unsigned AllRows = {all_rows};",
        "",
        *_window(profile),
        *([] if Ring.SABER in profile.rings else _twiddle_rows(profile)),
        "endpackage",
    )
