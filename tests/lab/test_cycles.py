"""No operation gets slower unnoticed. Cycle counts are exact, so nothing here is timed."""

import functools
import json
from pathlib import Path

import pytest
from support import FULL, SIZES, in_full

from kyanite._lab.evidence import records
from kyanite._lab.figures import cycles

# The counts of the first release. Unlike the record, they are never renewed.
RELEASED = json.loads(Path(__file__).with_name("released_cycles.json").read_text())


@functools.cache
def counts(profile):
    return cycles.seeded(profile)["counts"]


def slower(measured, limits):
    return {name: (count, limits[name]) for name, count in measured.items() if count > limits[name]}


def until_done_and_idle(cycles, names):
    """A command may spread over more tiles to end sooner, so its wipe counts together with it."""
    return {
        name: cycles[name] + (cycles[name.removesuffix(" wipe")] if name.endswith(" wipe") else 0)
        for name in names
    }


@pytest.mark.parametrize("size", SIZES)
def test_no_count_is_above_the_releases(size):
    assert len(RELEASED[size]) == 2 * 18
    now, then = (
        until_done_and_idle(each, RELEASED[size]) for each in (counts(size), RELEASED[size])
    )
    assert slower(now, then) == {}


@pytest.mark.parametrize(
    "profile", [*SIZES, "masked", "saber", *in_full("hardened", "saber-karatsuba")]
)
def test_no_count_is_above_the_record(profile):
    recorded = records.read("seeded")[profile].data["counts"]
    advice = f"if intended, run `make renew RESULTS=seeded/{profile}`"
    assert counts(profile).keys() == recorded.keys(), advice
    assert slower(counts(profile), recorded) == {}, advice


@pytest.mark.skipif(not FULL, reason="builds eight more models; set KYANITE_FULL=1")
@pytest.mark.parametrize("scheme", ["kem", "dsa"])
@pytest.mark.parametrize("size", ["tiny", *SIZES])
def test_a_single_scheme_build_is_no_slower(size, scheme):
    single = counts(f"{size}-{scheme}")
    assert len(single) == 2 * 9 and slower(single, counts(size)) == {}
