"""Runs the cocotb tests of the tops that an integrator can choose."""

import json
from collections import defaultdict
from functools import cache as once
from pathlib import Path

import pytest
import rigs
from support import full_only
from support.vectors import read_cases

from kyanite._build import host_library, toolchain
from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.front_ends import Attachment
from kyanite._spec.profiles import PROFILES

pytestmark = full_only

HERE = Path(__file__).parent
EVERY_BUS = "every-bus"
# Each real top runs too, with both schemes and the narrower rows.
WINDOWS = [("mid-kem", EVERY_BUS), *(("light", bus) for bus in rigs.WINDOW_BUSES)]
WIDE_DMA = Attachment(address_bits=64, axprot=0b010, axcache=0b1111)


def modules(folder):
    return sorted(f"{folder}.{path.stem}" for path in (HERE / folder).glob("check_*.py"))


@once
def window_rig(profile, bus):
    if bus == EVERY_BUS:
        return rigs.build(f"{profile}-{bus}", rigs.sources_with_every_bus(profile))
    return rigs.build(f"{profile}-{bus}", rigs.sources(profile, Attachment(bus)))


def buses(bus):
    return rigs.WINDOW_BUSES if bus == EVERY_BUS else [bus]


@pytest.fixture
def simulate(run_checks):
    return lambda rig, module, **environment: run_checks(rig, rigs.TOP, module, **environment)


@pytest.mark.parametrize("module", modules("window"))
@pytest.mark.parametrize(("profile", "bus"), WINDOWS)
def test_the_window(simulate, profile, bus, module):
    simulate(window_rig(profile, bus), module, BUSES=" ".join(buses(bus)))


def one_of_each_kind(rng, shared, profile):
    """Each operation, accepted and refused."""
    files = ["ml-kem.acvp", "sha3.cavp", *(["ml-dsa.acvp"] if PROFILES[profile].dsa else [])]
    kinds = defaultdict(list)
    for file in files:
        for case in read_cases(shared / "vectors" / f"{file}.jsonl.gz"):
            kinds[file, case["op"], case.get("valid", True)].append(case)
    return [rng.choice(cases) for cases in kinds.values()]


@pytest.mark.parametrize(("profile", "bus"), WINDOWS)
def test_vectors_through_the_window(simulate, rng, shared, tmp_path, profile, bus):
    cases, library = tmp_path / "cases.json", tmp_path / "attach.so"
    cases.write_text(json.dumps({b: one_of_each_kind(rng, shared, profile) for b in buses(bus)}))
    toolchain.run(
        toolchain.c_compiler(),
        *("-shared", "-fPIC", *(f"-I{folder}" for folder in host_library.INCLUDED)),
        *toolchain.as_c(HERE / "attach.c", SOURCE_ROOT / "sw/platform/kyanite_window.c"),
        *("-o", library),
    )
    environment = {"BUSES": " ".join(buses(bus)), "CASES": cases, "ATTACH_LIBRARY": library}
    simulate(
        window_rig(profile, bus),
        "vectors.check_vectors",
        **{name: str(value) for name, value in environment.items()},
    )


@pytest.mark.parametrize("module", modules("dma64"))
@pytest.mark.parametrize("profile", ["light-kem", "mid"])
def test_the_64_bit_dma(simulate, profile, module):
    simulate(rigs.build(f"{profile}-dma64", rigs.sources(profile, WIDE_DMA)), module)
