"""When masks of zeros are a fault, and when they are not."""

from cocotb.triggers import FallingEdge, RisingEdge
from work import power_up, test

CIPHER_BITS, WATCHED_BITS = 128, 64
SEED_CYCLES = 3  # from a word of a seed to the generator's stop, at most


async def fails(work, cycles=1, **inputs):
    """Whether the watch objects to any of so many cycles."""
    lit = (1 << len(work.dut.random_i)) - 1
    quiet = dict.fromkeys(("watch_clear", "masks_off", "seed_valid", "short_seed"), 0)
    work.drive(**quiet | {"masks_ready": 0, "random": lit} | inputs)
    seen = 0
    for _ in range(cycles):
        await RisingEdge(work.dut.clk_i)
        await FallingEdge(work.dut.clk_i)
        seen |= work.masks_fail
    return seen


async def running(dut):
    work = await power_up(dut)
    await fails(work, watch_clear=1)
    assert not await fails(work, 8, random=0)
    assert not await fails(work, 2, masks_ready=1)
    return work


@test
async def any_one_cipher_that_goes_dark(dut):
    work, bits = await running(dut), len(dut.random_i)
    for first in range(0, bits, CIPHER_BITS):
        dark = (1 << bits) - 1 ^ (1 << WATCHED_BITS) - 1 << first
        assert await fails(work, masks_ready=1, random=dark)
        assert not await fails(work, masks_ready=1, random=dark | 1 << first + WATCHED_BITS - 1)


@test
async def a_generator_that_stops_with_no_seed(dut):
    work = await running(dut)
    assert not await fails(work, 10)
    assert await fails(work, random=0)
    assert not await fails(work, random=0, masks_off=1)


@test
async def a_seed_or_a_wipe_excuses_it_until_it_is_ready_again(dut):
    work = await running(dut)
    for cause in "seed_valid", "watch_clear":
        assert not await fails(work, masks_ready=1, **{cause: 1})
        assert not await fails(work, SEED_CYCLES - 1, masks_ready=1)
        assert not await fails(work, 10, random=0)
        assert await fails(work, masks_ready=1, random=0)
        assert await fails(work, random=0)
    assert not await fails(work, watch_clear=1, masks_ready=1, random=0)
    assert not await fails(work, 10, random=0)


@test
async def a_short_seed(dut):
    assert await fails(await running(dut), short_seed=1)
