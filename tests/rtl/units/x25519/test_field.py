"""The X25519 unit's field without the core, on limbs that no scalar or point could be aimed at."""

import itertools
import re
from pathlib import Path

import pytest
from support import FULL

from kyanite._build import toolchain, verilated
from kyanite._build.manifest import MANIFEST
from kyanite._build.paths import SOURCE_ROOT

BENCH = Path(__file__).with_name("field_bench.sv")
NEEDED = re.compile(r"x25519_(pkg|digits|multi|field)")
CLOCK = """#include "Vfield_bench.h"
int main() {
  Vfield_bench bench;
  for (bench.clk_i = 0; !Verilated::gotFinish(); bench.clk_i ^= 1) bench.eval();
}
"""
P = 2**255 - 19
LIMBS, RADIX, LIMB_BITS = 15, 2**17, 20
# What the RTL's package says of a product's limbs. Only the second uses all of the range.
LEAST, MOST = -(2**15) + 1, 2**18 + 2**15 - 1
# Where a limb's cut at 10 or at 17 bits rounds up, or carries.
EDGES = [LEAST, -1, 0, 1, 511, 512, 2**16 - 1, 2**16, RADIX - 1, RADIX, 3 * 2**16, 2**18, MOST]


def value(limbs):
    return sum(limb * RADIX**i for i, limb in enumerate(limbs))


def plain(number):
    """The limbs of a number that may be negative or large: the top one takes the excess."""
    return [number // RADIX**i % RADIX for i in range(LIMBS - 1)] + [number // RADIX ** (LIMBS - 1)]


def packed(limbs):
    return sum(limb % 2**LIMB_BITS << LIMB_BITS * i for i, limb in enumerate(limbs))


def unpacked(bits):
    half = 2 ** (LIMB_BITS - 1)
    return [((bits >> LIMB_BITS * i) + half) % (2 * half) - half for i in range(LIMBS)]


ZERO = plain(0)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Checks (a ± b)(c ± d), its limbs' range, and its reduction and a's, for each case."""
    folder = tmp_path_factory.mktemp("field")
    listed = (SOURCE_ROOT / MANIFEST).read_text().split()
    rtl = {path: (SOURCE_ROOT / path).read_text() for path in listed if NEEDED.search(path)}
    rtl[BENCH.name] = BENCH.read_text()
    design = ["--top-module", "field_bench"]
    program = verilated.program("field", rtl, [design], {"main.cpp": CLOCK}, optimisation="-Og")

    def run(cases):
        lines = (" ".join(f"{x:x}" for x in [*map(packed, case[:4]), case[4]]) for case in cases)
        (folder / "cases.hex").write_text("\n".join(lines))
        answers = re.findall("answer (.*)", toolchain.run(program, cwd=folder))
        for (a, b, c, d, signs), answer in zip(cases, answers, strict=True):
            product, reduced, a_reduced = (int(part, 16) for part in answer.split())
            left = value(a) + (-1) ** (signs & 1) * value(b)
            right = value(c) + (-1) ** (signs >> 1) * value(d)
            limbs = unpacked(product)
            assert min(limbs) >= LEAST and max(limbs) <= MOST
            assert value(limbs) % P == reduced == left * right % P
            assert a_reduced == value(a) % P

    return run


def test_every_limb_at_each_edge_at_once(check):
    ones = plain(2**255 - 1)  # every digit is as large as it can be
    level = [[edge] * LIMBS for edge in EDGES]
    lowest, highest = level[0], level[-1]
    check([(a, ZERO, c, ZERO, 0) for a in level for c in [*level, ones]])
    extremes = itertools.product((lowest, highest), repeat=4)
    check([(*operands, signs) for operands in extremes for signs in range(4)])


def test_a_carry_from_each_limb_runs_through_all_above_it(check):
    cases = []
    for i, fill in itertools.product(range(LIMBS), (RADIX - 1, 2**16 - 1, 0)):
        run, bump = [0] * i + [fill] * (LIMBS - i), plain(RADIX**i)
        cases += [(run, bump, run, bump, signs) for signs in (0, 3)]
    check(cases)


def test_each_bit_meets_each_digit(check):
    """So each of the 165 partial products is once the only one, at both ends of its limb."""
    bits = [2 ** (17 * i + end) for i in range(LIMBS) for end in (0, 16)]
    digits = [(2**24 - 1 << 24 * j) % 2**255 for j in range(11)]
    check([(plain(bit), ZERO, plain(digit), ZERO, 0) for bit in bits for digit in digits])


def test_a_column_that_gets_a_large_limb_from_every_shift(check):
    """Only such an operand needs the top bit of an accumulator."""
    cases = []
    for column, sign in itertools.product((12, 13, 14), (1, -1)):
        starts = range(17 * column, -1, -24)
        left = sign * sum(2**16 - 2**10 << start for start in starts) % P
        cases.append((plain(left), ZERO, plain(2**255 - 1), ZERO, 0))
    check(cases)


def test_the_final_reduction_round_each_multiple_of_p(check):
    near = [k * P + offset for k in range(3) for offset in range(-20, 40)]
    near += [-(2**250), 2**256 + 2**250]
    check([(plain(number), ZERO, plain(1), ZERO, 0) for number in near])


def test_mixed_edges_and_random_limbs(check, rng):
    def element():
        edges = rng.random() < 0.7
        return [rng.choice(EDGES) if edges else rng.randint(LEAST, MOST) for _ in range(LIMBS)]

    count = 50_000 if FULL else 500
    check([(*(element() for _ in range(4)), rng.randrange(4)) for _ in range(count)])
