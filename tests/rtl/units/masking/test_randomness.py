"""The masks are Trivium's stream, and they shuffle the lanes' steps."""

import functools
import itertools
import random
from pathlib import Path
from typing import NamedTuple

import pytest
from support import full_only

from kyanite._build import models, toolchain
from kyanite._spec.profiles import PROFILES

BENCH = Path(__file__).with_name("order_bench.sv")
SEEDS = [random.Random(n).getrandbits(160) for n in range(2)]
RANDOM_BITS = 622
# The profile, whether the ring is ML-DSA's, and the steps of each pass.
RINGS = [
    ("masked", False, [32] * 7 + [64]),
    ("hardened", False, [16] * 7 + [32]),
    ("hardened", True, [32] * 8 + [64]),
]


class Cycle(NamedTuple):
    ready: bool
    random: int
    reads: tuple


def trivium(key, iv):
    """The specification's cipher, a bit at a time. Bit 79 of `key` and of `iv` comes first."""
    s = [None, *(key >> 79 - i & 1 for i in range(80)), *[0] * 13]
    s += [*(iv >> 79 - i & 1 for i in range(80)), *[0] * 112, 1, 1, 1]
    for step in itertools.count(-4 * 288):
        t1, t2, t3 = s[66] ^ s[93], s[162] ^ s[177], s[243] ^ s[288]
        if step >= 0:
            yield t1 ^ t2 ^ t3
        t1 ^= s[91] & s[92] ^ s[171]
        t2 ^= s[175] & s[176] ^ s[264]
        t3 ^= s[286] & s[287] ^ s[69]
        s = [None, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]


def take(stream, count):
    return sum(bit << i for i, bit in enumerate(itertools.islice(stream, count)))


@pytest.fixture(scope="module")
def simulate(tmp_path_factory):
    @functools.cache
    def run(seed, masks_off=False, profile="masked", dsa=False):
        folder = tmp_path_factory.mktemp("order")
        models.write_sources(models.profile_rtl(PROFILES[profile]), folder)
        order = "kyanite_halved_order" if profile == "hardened" else "kyanite_shuffled_order"
        settings = (
            f"-D ORDER={order} -G Seed=160'h{seed:x} -G MasksOff={masks_off:d} -G Dsa={dsa:d}"
        )
        script = f"read_slang -f files.f {BENCH} --top order_bench {settings}; opt_clean"
        yosys = toolchain.find(toolchain.YOSYS)
        log = toolchain.run(yosys, "-p", f"{script}; sim -clock clk_i -zinit -n 480", cwd=folder)
        rows = (line.split()[1:] for line in log.splitlines() if line.startswith("cycle "))
        return [
            Cycle(ready == "1", int(bits, 16), tuple(row(*reads[:2], 0) + row(*reads[2:], 1)))
            for ready, bits, *reads in rows
        ]

    def row(valid, address, bank):
        return [(bank, int(address))] if valid == "1" else []

    return run


def passes(cycles):
    runs = itertools.groupby((cycle.reads for cycle in cycles), key=bool)
    return [list(steps) for reading, steps in runs if reading]


def test_the_oracle_gives_estreams_vector_for_a_zero_key_and_iv():
    assert take(trivium(0, 0), 64).to_bytes(8, "little").hex() == "fbe0bf265859051b"


def test_the_masks_are_five_trivium_streams_with_no_bit_skipped_or_repeated(simulate):
    seed, cycles = SEEDS[0], simulate(SEEDS[0])
    first = next(n for n, cycle in enumerate(cycles) if cycle.ready)
    assert not any(cycle.random for cycle in cycles[:first])
    streams = [trivium(seed % 2**80, seed >> 80 ^ cipher) for cipher in range(5)]
    for cycle in cycles[first : first + 8]:
        bits = sum(take(stream, 128) << 128 * n for n, stream in enumerate(streams))
        assert cycle.random == bits % 2**RANDOM_BITS


@full_only
@pytest.mark.parametrize(("profile", "dsa", "lengths"), RINGS)
def test_every_pass_takes_all_its_steps_in_an_order_of_its_own(simulate, profile, dsa, lengths):
    simulate = functools.partial(simulate, profile=profile, dsa=dsa)
    plain = passes(simulate(SEEDS[0], masks_off=True))
    assert [len(steps) for steps in plain] == lengths
    orders = []
    for seed in SEEDS:
        for steps, in_order in zip(passes(simulate(seed)), plain, strict=True):
            assert sorted(steps) == sorted(in_order)
            orders.append(tuple(map(in_order.index, steps)))
            assert sum(place == step for place, step in enumerate(orders[-1])) < len(steps) // 2
    assert len(set(orders)) == len(orders)


@full_only
def test_no_halved_pass_reads_a_row_that_is_still_in_the_pipeline(simulate):
    coins = set()
    for seed in range(1, 6):
        cycles, last_read = simulate(seed, profile="hardened", dsa=True), {}
        for now, cycle in enumerate(cycles):
            assert all(now - last_read.get(row, 0) >= 13 for row in cycle.reads)
            last_read |= dict.fromkeys(cycle.reads, now)
        coins.add(passes(cycles)[1][0][0][1] >= 16)
        # Only the widest layer is followed by a drain.
        busy = [now for now, cycle in enumerate(cycles) if cycle.reads]
        assert busy[-1] - busy[0] + 1 - len(busy) == 12 + 7
    assert coins == {False, True}


@full_only
@pytest.mark.parametrize(("profile", "dsa"), [ring[:2] for ring in RINGS])
def test_the_order_does_not_show_in_when_a_bank_is_busy(simulate, profile, dsa):
    simulate = functools.partial(simulate, profile=profile, dsa=dsa)
    runs = simulate(SEEDS[0]), simulate(SEEDS[1]), simulate(SEEDS[0], masks_off=True)
    banks = [[[bank for bank, _ in cycle.reads] for cycle in run] for run in runs]
    assert banks[0] == banks[1] == banks[2]
