"""The table of results: each kind's subjects, what it depends on, and how to renew it.

A result's name is its kind and its subject, such as `xilinx/light`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from kyanite._build import toolchain
from kyanite._build.cores import PROFILE_NAMES
from kyanite._build.paths import SOURCE_ROOT
from kyanite._lab.evidence import inputs, runs
from kyanite._lab.evidence.records import Data
from kyanite._lab.evidence.runs import Setup
from kyanite._lab.explore import sweep
from kyanite._lab.faults import evidence as fault_campaigns
from kyanite._lab.figures import area, cycles, memory, software
from kyanite._lab.leakage.evidence import ASSESSMENTS, CONTROLS
from kyanite._lab.probing.gadgets import DSA_GADGETS, GADGETS
from kyanite._lab.synth.ecp5 import router_version
from kyanite._lab.synth.liberty import read_library
from kyanite._spec.budgets import budget_of, fits
from kyanite._spec.profiles import PROFILES, SCHEME_PROFILES, TINY_PROFILES, evaluation_build

SIZES = ("light", "mid", "fast")
CAMPAIGNS = {row.name: row for row in (*CONTROLS, *ASSESSMENTS)}

#: Gives a subject's hash of one thing that it depends on.
Input = Callable[[str], str]


@dataclass(frozen=True)
class Kind:
    """One row of the table."""

    about: str
    subjects: Collection[str]
    depends_on: Mapping[str, Input]
    measure: Callable[[str, Setup], Data]
    #: Subjects that are measured only when they are named, and then stay in the record.
    on_request: Collection[str] = ()
    #: What is wrong with a subject's result, if anything. It is recorded all the same.
    faults: Callable[[str, Data], list[str]] = lambda _subject, _data: []
    #: Raises if a tool or a file is lacking, so that no hours are spent first.
    needs: Callable[[Setup], object] = lambda _setup: None


def _files(*patterns: str) -> Input:
    return lambda _subject: inputs.files(*patterns)


def _plain(measure: Callable[[str], Data]) -> Callable[[str, Setup], Data]:
    return lambda subject, _setup: measure(subject)


def _synthesis(*flows: str) -> dict[str, Input]:
    method = _files(*(f"kyanite/_lab/synth/{name}.py" for name in ("runner", *flows)))
    return {"RTL": inputs.rtl, "Yosys": lambda _: toolchain.YOSYS.version, "method": method}


def _swept_rtl(name: str) -> str:
    with (SOURCE_ROOT / runs.SWEEPS / f"{name}.toml").open("rb") as file:
        return inputs.rtl(*(point.profile for point in sweep.read(file).points))


def _slow(profile: str, data: Data) -> list[str]:
    ceilings = {" ".join(key): value for key, value in budget_of(profile).cycles.items()}
    return [
        f"{key} is over its budget"
        for key, run in data["operations"].items()
        if key in ceilings and not fits(run["mean"], run["wipe"], ceilings[key])
    ]


def over_margins(profile: str, run: Data) -> list[str]:
    """Which of one operation's figures on slow memory are over their budgets."""
    budget, ideal = budget_of(profile), run["ideal"]
    ceilings = {"slow": budget.on_slow_memory(ideal), "queued": budget.queued(ideal, run["wipe"])}
    return [way for way, most in ceilings.items() if most is not None and run[way] > most]


def _exposed(profile: str, data: Data) -> list[str]:
    runs = data["operations"].items()
    return [
        f"{key}, {way}, is over its budget" for key, r in runs for way in over_margins(profile, r)
    ]


def _large(profile: str, data: Data) -> list[str]:
    return [f"{figure} is over its budget" for figure in budget_of(profile).exceeded(data)]


def _large_on_a_chip(profile: str, data: Data) -> list[str]:
    chip = budget_of(profile).chip
    ceilings = chip._asdict() if chip else {}
    return [f"{name} is over its budget" for name, most in ceilings.items() if data[name] > most]


def _low_clock(profile: str, data: Data) -> list[str]:
    return ["its clock is below its budget"] if data["mhz"] < budget_of(profile).least_mhz else []


def _wrong_verdict(campaign: str, data: Data) -> list[str]:
    if CAMPAIGNS[campaign] in CONTROLS:
        return [] if data["leaks"] else ["it shows no leakage, but must"]
    return ["it leaks"] if data["leaks"] else []


def _wrong_outcomes(campaign: str, data: Data) -> list[str]:
    if wanted := fault_campaigns.CAMPAIGNS[campaign].must_find:
        return [] if data["outcomes"][wanted] else [f'it finds no "{wanted}", but must']
    return ["it has a dangerous outcome"] if data["verdicts"]["dangerous"] else []


_HARNESS = _files("sim/*.*")
_DRIVER = _files("sw/driver/**/*.[ch]")
_SIMULATED: dict[str, Input] = {
    "RTL": inputs.rtl,
    "bus model": _HARNESS,
    "method": _files(
        "kyanite/_lab/bench/*.py",
        "kyanite/_lab/figures/cycles.py",
        "kyanite/_lab/trace/commands.py",
    ),
}
_TIMED = (*SIZES, "masked", "hardened", "saber", "saber-karatsuba")
_K163 = ("k163", "k163-small")
_FUZZ = "tests/rtl/core/test_fuzz*.py"
_MULTIPLIER = "tests/rtl/units/saber/test_multiplier_alone.py"
_GADGETS = "tests/rtl/units/masked_dsa"
_CATCHERS = ("lab/faults", "lab/leakage", "programs", "rtl", "support", "sw/driver")
_SYSTEM = ("bridge", "core", "frames", "holders", "projects", "system")
_SOC_PROFILES = {"secure-boot": "tiny-verify", "root-of-trust": "light", "offload": "poly"}


def _ulx3s(size: str, *profiles: str) -> Kind:
    system = _files(
        "kyanite/_spec/boards.py",
        "kyanite/_spec/serial.py",
        *(f"kyanite/_build/board/{name}.py" for name in _SYSTEM),
    )
    return Kind(
        f"The bitstream for the ULX3S-{size}",
        profiles,
        _synthesis("ecp5", "bitstream") | {"RTL": inputs.board_rtl, "system": system},
        lambda profile, _setup: area.ulx3s(profile, size),
        on_request=PROFILES,
        faults=lambda _profile, data: [] if data["meets_timing"] else ["it misses timing"],
        needs=lambda _setup: router_version(),
    )


#: The quick ones come first, and `make renew` keeps this order.
KINDS = {
    "seeded": Kind(
        "The exact cycles of one run of each operation",
        _TIMED,
        _SIMULATED,
        _plain(cycles.seeded),
        on_request=SCHEME_PROFILES,
    ),
    "cycles": Kind(
        "The mean cycles of each operation",
        (*TINY_PROFILES, *_TIMED, "hybrid", "poly", *_K163, "rlwe"),
        _SIMULATED,
        _plain(cycles.means),
        on_request=PROFILE_NAMES,
        faults=_slow,
    ),
    "hashing": Kind("The speed of SHA-3 and SHAKE", SIZES, _SIMULATED, _plain(cycles.hashing)),
    "memory": Kind(
        "The cycles on slow memory, alone and queued",
        ("mid", "fast"),
        _SIMULATED | {"commands": _files("kyanite/_lab/figures/memory.py")},
        _plain(memory.slow_and_queued),
        faults=_exposed,
    ),
    "software": Kind(
        "The speed of OpenSSL's software on the host",
        ["openssl"],
        {"method": _files("kyanite/_lab/figures/software.py")},
        lambda _program, _setup: software.openssl(),
    ),
    "key-pairs": Kind(
        "The cycles of two key pairs from one loaded program",
        SIZES,
        _SIMULATED | {"program": _files("kyanite/_programs/key_pairs.py")},
        _plain(cycles.key_pairs),
    ),
    "self-test": Kind(
        "The cycles of the driver's self-test",
        ["mid"],
        _SIMULATED | {"driver": _DRIVER},
        _plain(cycles.self_test),
    ),
    "multiplier": Kind(
        "The cycles of one product on Saber's multiplier alone",
        ["saber-karatsuba"],
        {"RTL": inputs.rtl, "method": _files(_MULTIPLIER, "tests/rtl/units/saber/*.sv")},
        lambda _profile, _setup: runs.tests(_MULTIPLIER, "shipped", full=True),
    ),
    "soc": Kind(
        "The cycles of firmware on the RISC-V system",
        _SOC_PROFILES,
        {
            "RTL": lambda example: inputs.rtl(_SOC_PROFILES[example]),
            "driver": _DRIVER,
            "system": _files("examples/soc/*/**/*"),
        },
        _plain(runs.soc),
    ),
    "xilinx": Kind(
        "Area and logic delay on an FPGA",
        PROFILE_NAMES,
        _synthesis("xilinx"),
        _plain(area.xilinx),
        faults=_large,
    ),
    "cells": Kind(
        "Area and logic delay on standard cells",
        ("tiny", *SIZES),
        _synthesis("liberty"),
        lambda profile, setup: area.cells(profile, read_library(setup.cell_library)),
        on_request=PROFILE_NAMES,
        faults=_large_on_a_chip,
        needs=lambda setup: read_library(setup.cell_library),
    ),
    "ecp5": Kind(
        "The clock after routing",
        ("tiny", *SIZES, *_K163),
        _synthesis("ecp5"),
        _plain(area.ecp5),
        on_request=PROFILE_NAMES,
        faults=_low_clock,
        needs=lambda _setup: router_version(),
    ),
    "ulx3s": _ulx3s("85F", "light", "mid"),
    "ulx3s-25f": _ulx3s("25F", "tiny"),
    "gadgets": Kind(
        "The function of ML-DSA's masking gadgets, on every value",
        ["hardened"],
        {"RTL": inputs.rtl, "method": _files(f"{_GADGETS}/*gadgets.*")},
        lambda _profile, _setup: runs.tests(f"{_GADGETS}/*gadgets.py", "not planted", full=True),
    ),
    "probing": Kind(
        "The probing check of each masking gadget",
        GADGETS,
        _synthesis()
        | {
            "RTL": lambda gadget: inputs.rtl("hardened" if gadget in DSA_GADGETS else "masked"),
            "method": _files("kyanite/_lab/probing/*.py"),
        },
        _plain(runs.probe),
        faults=lambda _gadget, data: ["it leaks"] if data["leaks"] else [],
    ),
    "leakage": Kind(
        "The t-tests on the masked core's modelled power",
        CAMPAIGNS,
        {
            "RTL": lambda name: inputs.rtl(evaluation_build(PROFILES[CAMPAIGNS[name].profile])),
            # The list of campaigns is left out, so that a new one leaves the others current.
            "method": lambda _: inputs.files(
                "kyanite/_lab/leakage/*.py", "sim/sliced/*", but=("evidence.py",)
            ),
        },
        lambda name, setup: runs.campaign(CAMPAIGNS[name], setup),
        faults=_wrong_verdict,
    ),
    "faults": Kind(
        "The campaigns of single faults",
        fault_campaigns.CAMPAIGNS,
        {
            "RTL": lambda name: inputs.rtl(fault_campaigns.CAMPAIGNS[name].profile),
            "driver": _DRIVER,
            "method": lambda _: inputs.files(
                "kyanite/_lab/faults/*.py", "sim/faults/*", but=("evidence.py",)
            ),
            "commands": lambda name: inputs.of_texts(
                [(name, fault_campaigns.CAMPAIGNS[name].arguments)]
            ),
        },
        lambda name, setup: runs.faults(fault_campaigns.CAMPAIGNS[name], setup),
        faults=_wrong_outcomes,
    ),
    "fuzz": Kind(
        "The long run of random commands on a hostile bus",
        (*SIZES, "poly", "hardened"),
        {
            **{"RTL": inputs.rtl, "bus model": _HARNESS, "driver": _DRIVER},
            "method": _files(_FUZZ, "tests/support/hostile.py", "tests/support/gathering.py"),
        },
        lambda profile, _setup: runs.tests(_FUZZ, f"hostile_bus and {profile}", full=True),
    ),
    "mutation": Kind(
        "The share of planted faults that the tests catch",
        ["draw"],
        {
            "RTL": lambda _draw: inputs.rtl("mid", "masked", "hardened"),
            "method": _files("tests/mutation/*.py", "tests/mutation/*.toml"),
            "tests": _files(*(f"tests/{part}/**/*.py" for part in _CATCHERS), "tests/rtl/**/*.sv"),
        },
        lambda _draw, _setup: runs.mutation(),
        faults=lambda _draw, data: [] if data["passed"] else ["the score is too low"],
    ),
    "sweep": Kind(
        "The sweeps of the core's parameters",
        ("lanes", "saber"),
        _synthesis("xilinx", "liberty", "memories")
        | {
            "RTL": _swept_rtl,
            "bus model": _HARNESS,
            "sweep": lambda name: inputs.files(
                f"{runs.SWEEPS}/{name}.toml", "kyanite/_lab/explore/*.py"
            ),
        },
        runs.sweep,
        needs=lambda setup: read_library(setup.cell_library),
    ),
}
