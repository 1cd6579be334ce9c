"""What ML-DSA's masked gadgets compute, against the formulas of FIPS 204, in random shares.

The full run takes every value. Otherwise it is a sample, and each value at which a result changes.
"""

from functools import cache
from pathlib import Path

import pytest
from support import FULL, full_only

from kyanite._build import toolchain, verilated
from kyanite._lab.probing import netlist, wrappers
from kyanite._spec.formats import ENCODINGS, DecodeFormat, EncodeFormat
from kyanite._spec.masked_rounding import Multiplier, Rounding, rounding
from kyanite.errors import ToolchainError

pytestmark = full_only  # the bench takes long to build

HERE = Path(__file__).parent
Q = 8380417
GAMMA2_88, GAMMA2_32 = (Q - 1) // 88, (Q - 1) // 32
BETA_44, BETA_65, BETA_87 = 78, 196, 120
STRIDE = 1 if FULL else 1021

# Each row has a rule of gadgets.cpp, its two parameters, and the number of values.
ENCODED = {
    "NORM_ETA2": ("norm", 2 + 1, 0, Q),
    "NORM_ETA4": ("norm", 4 + 1, 0, Q),
    "NORM_Z44": ("norm", 2**17 - BETA_44, 0, Q),
    "NORM_Z65": ("norm", 2**19 - BETA_65, 0, Q),
    "NORM_Z87": ("norm", 2**19 - BETA_87, 0, Q),
    "NORM_GAMMA88": ("norm", GAMMA2_88, 0, Q),
    "LOW_NORM44": ("low_norm", GAMMA2_88, BETA_44, Q),
    "LOW_NORM65": ("low_norm", GAMMA2_32, BETA_65, Q),
    "LOW_NORM87": ("low_norm", GAMMA2_32, BETA_87, Q),
    "HIGH88": ("high_bits", GAMMA2_88, 0, Q),
    "HIGH32": ("high_bits", GAMMA2_32, 1, Q),
    "ETA2": ("bit_pack", 2, 0, 5),
    "ETA4": ("bit_pack", 4, 0, 9),
}
DECODED = {
    "BOUNDED2": ("bounded", 2, 4, 16),
    "BOUNDED4": ("bounded", 4, 4, 16),
    "ETA2": ("bit_unpack", 2, 3, 8),
    "ETA4": ("bit_unpack", 4, 4, 16),
    "GAMMA17": ("bit_unpack", 2**17, 18, 2**18),
    "GAMMA19": ("bit_unpack", 2**19, 20, 2**20),
}


@cache
def build(edit=lambda text: text):
    """From the gadgets' own files alone, so that no change to the microcode costs a build."""
    top = (HERE / "gadgets.sv").read_text() + wrappers.ROUNDING + wrappers.COEFFICIENTS
    sources = netlist.files_of("gadgets", netlist.masked_texts() | {"gadgets": top})
    rtl = {path: edit(text) for path, text in sources.items()}
    tops = "rounding", "coefficients", "small_gadgets"
    designs = [("-O3", "--top-module", name, "--prefix", f"V{name}") for name in tops]
    files = HERE / "gadgets.cpp", HERE.parent / "arithmetic" / "fips.h"
    bench = {path.name: path.read_text() for path in files}
    return verilated.program(
        "masked gadgets", rtl, designs, bench, optimisation="-O1" if FULL else "-O0"
    )


@pytest.fixture
def check(rng, record_property):
    def run(format, rule, first, second, values, program=None):
        numbers = (f"{number:d}" for number in (format, first, second))
        arguments = str(rng.getrandbits(31)), str(STRIDE), rule, *numbers
        taken = int(toolchain.run(program or build(), *arguments))
        assert taken == values if FULL or values < STRIDE else taken >= values // STRIDE
        record_property(f"{rule} cases", 1)
        record_property(f"{rule} values", taken)

    return run


def test_every_format_that_the_gadgets_serve_has_a_row():
    served = {format.name for format, row in ENCODINGS.items() if rounding(row) != Rounding()}
    assert served == ENCODED.keys()


@pytest.mark.parametrize("name", ENCODED)
def test_the_norms_and_encodings(check, name):
    check(EncodeFormat[name], *ENCODED[name])


@pytest.mark.parametrize("name", DECODED)
def test_the_coefficients(check, name):
    check(DecodeFormat[name], *DECODED[name])


@pytest.mark.parametrize(("name", "factor"), [("ONE", 1), ("SIXTEEN", 16), ("FORTY_FOUR", 44)])
def test_a_scaled_share_is_as_exact_as_the_rounding_needs(check, name, factor):
    check(Multiplier[name], "scale", factor, 0, Q)


@pytest.mark.parametrize("takes", [0b11, 0b00])
def test_the_joiner_gives_the_value_only_if_it_is_asked_to(check, takes):
    check(0, "joiner", takes, 0, Q)


@pytest.mark.parametrize("tests", [0, 2, 8])
def test_the_verdict_passes_only_if_there_were_tests_and_all_passed(check, tests):
    check(0, "verdict", tests, 0, 2**tests)


def test_the_bench_finds_planted_bugs(check):
    bugs = {
        "first >> Dropped)": "(first >> Dropped) + 2)",
        "{2{residue_t'(5)}}": "{residue_t'(4), residue_t'(5)}",
        "else held_q <= passed_i;": "else held_q <= 2'b01;",
    }

    def plant(text):
        for sound, flawed in bugs.items():
            text = text.replace(sound, flawed)
        return text

    program = build(plant)
    for format, row in (
        (EncodeFormat.NORM_Z44, ENCODED["NORM_Z44"]),
        (DecodeFormat.BOUNDED2, DECODED["BOUNDED2"]),
        (0, ("verdict", 2, 0, 4)),
    ):
        with pytest.raises(ToolchainError, match="wrong for"):
            check(format, *row, program)
