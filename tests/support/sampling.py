"""How much of each check runs: a seeded sample, or under KYANITE_FULL all of it."""

import os

import pytest

FULL = os.environ.get("KYANITE_FULL") == "1"
#: `make mutate` has few tests to catch each fault with, so there some try every case.
MUTATING = "KYANITE_MUTANT" in os.environ
SIZES = ("light", "mid", "fast")
LEVELS = (0, 1, 2)

# Each size meets one parameter set, and `mid` meets all three, unless KYANITE_FULL asks for more.
SIZES_AND_LEVELS = [
    (size, level)
    for size in SIZES
    for level in LEVELS
    if FULL or size == "mid" or (size, level) in (("light", 0), ("fast", 2))
]

#: `tiny` has other units and other microcode. Its runs are long, so only some tests take it.
TINY_AND_LEVELS = [("tiny", level) for level in (LEVELS if FULL else [1])]

#: Marks a test that is too dear for `make test`.
full_only = pytest.mark.skipif(not FULL and not MUTATING, reason="left to `make test-full`")


def in_full(*cases):
    """These further cases under KYANITE_FULL, and otherwise none."""
    return cases if FULL else ()


def sample(rng, items, count):
    """All of `items` under KYANITE_FULL, and otherwise `count` of them."""
    items = list(items)
    return items if FULL or len(items) <= count else rng.sample(items, count)
