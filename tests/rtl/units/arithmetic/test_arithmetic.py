"""Every rounding, compression and reduction unit, exhaustively, against the FIPS formulas.

The parameters here are taken from the standards, and not from the assembler's tables.
"""

from pathlib import Path

import pytest
from support import FULL, in_full

from kyanite._build import models, toolchain, verilated
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.profiles import PROFILES

BENCH = Path(__file__).parent
UNITS = ("round", "compress", "map", "lane")
KEM_Q, DSA_Q = 3329, 8380417
GAMMA2_88, GAMMA2_32 = (DSA_Q - 1) // 88, (DSA_Q - 1) // 32
BETA_44, BETA_65, BETA_87 = 78, 196, 120

# Each row has a rule of sweep.cpp, the bits of a field, two parameters and the number of inputs.
ROUND = {
    "ETA2": ("bit_pack", 3, 2, 2, 2 * 5),
    "ETA4": ("bit_pack", 4, 4, 4, 2 * 9),
    "GAMMA17": ("bit_pack", 18, 2**17 - 1, 2**17, 2 * 2**18),
    "GAMMA19": ("bit_pack", 20, 2**19 - 1, 2**19, 2 * 2**20),
    "T0": ("t0", 13, 0, 0, 2 * DSA_Q),
    "T1": ("t1", 10, 0, 0, 2 * DSA_Q),
    "NORM_ETA2": ("norm", 0, 2 + 1, 0, 2 * DSA_Q),
    "NORM_ETA4": ("norm", 0, 4 + 1, 0, 2 * DSA_Q),
    "NORM_Z44": ("norm", 0, 2**17 - BETA_44, 0, 2 * DSA_Q),
    "NORM_Z65": ("norm", 0, 2**19 - BETA_65, 0, 2 * DSA_Q),
    "NORM_Z87": ("norm", 0, 2**19 - BETA_87, 0, 2 * DSA_Q),
    "NORM_GAMMA88": ("norm", 0, GAMMA2_88, 0, 2 * DSA_Q),
    "LOW_NORM44": ("low_norm", 0, GAMMA2_88, BETA_44, DSA_Q),
    "LOW_NORM65": ("low_norm", 0, GAMMA2_32, BETA_65, DSA_Q),
    "LOW_NORM87": ("low_norm", 0, GAMMA2_32, BETA_87, DSA_Q),
    "USE_HINT88": ("use_hint", 6, GAMMA2_88, 0, 2 * DSA_Q),
    "USE_HINT32": ("use_hint", 4, GAMMA2_32, 0, 2 * DSA_Q),
    **{
        f"{name}{divisor}": ("high_bits", width, gamma2, 0, DSA_Q)
        for name in ("HIGH", "HINT_BASE", "HINT_MAKE")
        for divisor, width, gamma2 in ((88, 6, GAMMA2_88), (32, 4, GAMMA2_32))
    },
}
COMPRESS = {"PLAIN12": 12, **{f"COMPRESS{d}": d for d in (1, 4, 5, 10, 11)}}
MAP = {
    "KEM_UNIFORM": ("kem_plain", 12, 0, 0, 2**24),
    **dict.fromkeys(("PLAIN12", "CHECKED12"), ("byte_decode", 12, 0, 0, 2**24)),
    **{f"CBD{eta}": ("binomial", 2 * eta, eta, 0, 2 ** (4 * eta)) for eta in (2, 3)},
    **{f"DECOMPRESS{d}": ("decompress", d, 0, 0, 2 ** (2 * d)) for d in (1, 4, 5, 10, 11)},
    "DSA_UNIFORM": ("dsa_plain", 23, 0, 0, DSA_Q),
    "BOUNDED2": ("half_byte", 4, 2, 15, 15),
    "BOUNDED4": ("half_byte", 4, 4, 9, 9),
    "ETA2": ("bit_unpack", 3, 2, 0, 2**3),
    "ETA4": ("bit_unpack", 4, 4, 0, 2**4),
    "T0": ("bit_unpack", 13, 2**12, 0, 2**13),
    "T1": ("shifted", 10, 0, 0, 2**10),
    "GAMMA17": ("bit_unpack", 18, 2**17, 0, 2**18),
    "GAMMA19": ("bit_unpack", 20, 2**19, 0, 2**20),
    **{f"BALL{tau}": ("ball", 2, 0, 0, 3) for tau in (39, 49, 60)},
}


def build(rtl):
    """The sweep program for these sources, from the cache if it is there."""
    paths = (path for path in sorted(BENCH.iterdir()) if path.suffix in (".cpp", ".h", ".sv"))
    bench = {path.name: path.read_text() for path in paths}
    formats = (
        f"constexpr int kEncodeT1 = {EncodeFormat.T1:d};\n"
        f"constexpr int kEncodePlain12 = {EncodeFormat.PLAIN12:d};\n"
        f"constexpr int kDecodePlain12 = {DecodeFormat.PLAIN12:d};\n"
    )
    wrappers = {"wrappers.sv": bench.pop("wrappers.sv")}
    designs = [("-O3", "--top-module", f"{unit}_wrapper", "--prefix", f"V{unit}") for unit in UNITS]
    bench["formats.h"] = formats
    return verilated.program("arithmetic", rtl | wrappers, designs, bench, optimisation="-O2")


@pytest.fixture(scope="module")
def sweep():
    """Runs a sweep and gives its number of inputs. A wrong result raises, and names its input."""
    program = build(models.profile_rtl(PROFILES["light"]))

    def run(unit, rule, *numbers):
        return int(toolchain.run(program, unit, rule, *(f"{number:d}" for number in numbers)))

    return run


def test_every_format_has_a_row():
    # WORDS16 does not pass through these units; test_poly.py has it.
    assert {*ROUND, *COMPRESS, "WORDS16"} == set(EncodeFormat.__members__)
    assert {*MAP, "WORDS16"} == set(DecodeFormat.__members__)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("name", ROUND)
def test_round(sweep, name):
    rule, *parameters, inputs = ROUND[name]
    assert sweep("round", rule, EncodeFormat[name], *parameters) == inputs


@pytest.mark.parametrize("name", COMPRESS)
def test_compress(sweep, name):
    assert sweep("compress", "compress", EncodeFormat[name], COMPRESS[name], 0, 0) == KEM_Q


@pytest.mark.sampled(4)
@pytest.mark.parametrize("name", MAP)
def test_sample_map(sweep, name):
    rule, *parameters, inputs = MAP[name]
    assert sweep("map", rule, DecodeFormat[name], *parameters) == inputs


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    ("rule", "inputs"),
    [
        ("kem_products", 2**24),
        ("kem_sums", KEM_Q**2),
        ("dsa_extremes", 3 * 95**3),
        ("digits", 6 * 511**2),
        *in_full(("kem_addends", 3 * KEM_Q**2)),
    ],
)
def test_lane(sweep, rule, inputs):
    assert sweep("lane", rule, 0, 0, 0, 0) == inputs


def test_lane_on_random_operands_of_both_schemes(sweep, rng):
    inputs = 4_000_000 if FULL else 500_000
    assert sweep("lane", "random", 0, 0, inputs, rng.getrandbits(31)) == inputs
