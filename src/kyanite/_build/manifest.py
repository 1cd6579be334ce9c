"""The coprocessor's RTL for a profile: the hand-written sources and the generated ones."""

from __future__ import annotations

from enum import Enum

from kyanite._asm.rom import Rom
from kyanite._build import tops
from kyanite._build.generate import (
    operation_rules,
    plans,
    profile_package,
    rom_modules,
    systemverilog,
)
from kyanite._build.paths import SOURCE_ROOT
from kyanite._programs import rom
from kyanite._spec.front_ends import Attachment
from kyanite._spec.profiles import Profile
from kyanite._spec.units import Arithmetic, Curve, Guard, Packer, Ring, Sampler, Sponge

MANIFEST = "rtl/files.f"

_TWIDDLES = "rtl/generated/kyanite_twiddle_rom.sv"
_PLANS = "rtl/generated/kyanite_plan_rom.sv"
_LANES = ("rtl/units/poly/", "rtl/core/kyanite_poly_memory.sv", _TWIDDLES)
_MASKING, _SABER, _WORDS = "rtl/units/masking/", "rtl/units/saber/", "rtl/units/words/"

#: How the paths of each unit's sources begin. A path that no unit claims is in every profile.
_SOURCES: dict[Enum, tuple[str, ...]] = {
    Arithmetic.LANES: _LANES,
    Arithmetic.SHUFFLED_LANES: (*_LANES, _MASKING),
    Arithmetic.HALVED_LANES: (*_LANES, _MASKING),
    Arithmetic.SCHOOLBOOK: (_SABER,),
    Arithmetic.KARATSUBA: (
        _SABER,
        "rtl/units/karatsuba/",
        "rtl/generated/kyanite_karatsuba_pkg.sv",
    ),
    Sponge.NONE: (),
    Sponge.PLAIN: ("rtl/units/keccak/",),
    Sponge.WIDE: ("rtl/units/keccak/", "rtl/core/kyanite_wide_stream.sv"),
    Sponge.FOLDED: ("rtl/units/folded/",),
    Sponge.MASKED: (_MASKING,),
    Sampler.MODULAR: ("rtl/units/sample/",),
    Sampler.SABER: (_SABER,),
    Sampler.WORDS: (_WORDS,),
    Sampler.MASKED: (_MASKING,),
    Packer.MODULAR: ("rtl/units/codec/",),
    Packer.SABER: (_SABER,),
    Packer.WORDS: (_WORDS,),
    Packer.MASKED: (_MASKING,),
    Curve.NONE: (),
    Curve.X25519: ("rtl/units/x25519/",),
    Guard.NONE: (),
    Guard.TWICE: (
        *("rtl/core/guard/", "rtl/core/kyanite_guard.sv", "rtl/core/kyanite_shadow.sv"),
        *("rtl/bus/kyanite_shadow_", "rtl/units/masking/kyanite_mask_watch.sv"),
    ),
}
#: What a unit also needs in a profile with ML-DSA's ring.
_DSA_SOURCES: dict[Enum, tuple[str, ...]] = {
    Packer.MASKED: (
        "rtl/units/masking/dsa/",
        "rtl/core/kyanite_masked_dsa_packing.sv",
        *_SOURCES[Packer.MODULAR],
    ),
}


def _paths(profile: Profile) -> list[str]:
    """The manifest, less the sources of the units that the profile does not list."""
    tables = [_SOURCES, _DSA_SOURCES]
    used = tables[: 1 + (Ring.DSA in profile.rings)]
    wanted = {start for table in used for unit in profile.units for start in table.get(unit, ())}
    claimed = {start for table in tables for starts in table.values() for start in starts}
    unwanted = tuple(claimed - wanted)
    unwanted += () if profile.staging_rows else tops.QUEUE
    listed = (SOURCE_ROOT / MANIFEST).read_text(encoding="utf-8").split()
    return [path for path in listed if not path.startswith(unwanted)]


def generated(profile: Profile, microcode: Rom | None = None) -> dict[str, str]:
    """The files that depend on the profile. The checkout holds those of the default one."""
    microcode = microcode or rom(profile)
    files = {
        "rtl/pkg/kyanite_isa_pkg.sv": systemverilog.isa_package(profile),
        "rtl/pkg/kyanite_profile_pkg.sv": profile_package.package(profile),
        "rtl/generated/kyanite_operations_pkg.sv": operation_rules.package(profile, microcode),
        "rtl/generated/kyanite_microcode_rom.sv": rom_modules.microcode(profile, microcode),
    }
    if _TWIDDLES in _paths(profile):
        files[_TWIDDLES] = rom_modules.twiddle_factors(profile)
    if profile.staging_rows:
        files[_PLANS] = plans.module(microcode)
    return files


def sources(
    profile: Profile,
    microcode: Rom | None = None,
    attachment: Attachment = tops.RELEASED,
    *,
    program_ram: bool = True,
) -> dict[str, str]:
    """Each file's text by its relative path, in compile order. The top is the last.

    `microcode` takes the place of the profile's own, for a check that plants a flaw there.
    `program_ram` is the default of the top's parameter LoadablePrograms.
    """
    made = generated(profile, microcode)
    texts = {
        path: made.get(path) or (SOURCE_ROOT / path).read_text(encoding="utf-8")
        for path in tops.paths(_paths(profile), attachment)
    }
    return tops.configure(texts, attachment, program_ram=program_ram)
