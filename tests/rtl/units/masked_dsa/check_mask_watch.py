"""The watch fails when masks that are due are zero, and at no other time."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

CIPHERS = 5
FLAGS = ("clear", "masks_off", "seed_valid", "short_seed", "ready")
# The generator still gives its old stream for so long after a seed's first word, or a clear.
LAG = 1


def stream():
    return random.getrandbits(622)


async def fails(dut, random=0, **flags):
    """One cycle, in which the flags that are not named are low."""
    for name in FLAGS:
        dut[f"{name}_i"].value = flags.get(name, False)
    dut.random_i.value = random
    await FallingEdge(dut.clk_i)
    return bool(dut.fail_o.value)


async def stays_quiet(dut, cycles=8, **flags):
    for _ in range(cycles):
        assert not await fails(dut, stream() * flags.get("ready", False), **flags)


async def light(dut):
    await fails(dut, clear=True)
    await fails(dut, clear=True)
    await stays_quiet(dut)
    await stays_quiet(dut, ready=True)


async def start(dut):
    dut.rst_ni.value = 1
    Clock(dut.clk_i, 10, "ns", impl="gpi").start()
    await FallingEdge(dut.clk_i)
    await light(dut)


@cocotb.test
async def any_one_cipher_may_stop(dut):
    await start(dut)
    for cipher in range(CIPHERS):
        dark = stream() & ~(2**128 - 1 << 128 * cipher)
        assert await fails(dut, dark, ready=True)
        assert not await fails(dut, dark | 1 << 128 * cipher + random.randrange(64), ready=True)
        assert not await fails(dut, dark, ready=True, masks_off=True)


@cocotb.test
async def masks_stay_due_if_the_generator_denies_that_it_is_ready(dut):
    await start(dut)
    for _ in range(8):
        assert await fails(dut)


@cocotb.test
async def a_generator_that_is_ready_too_early_owes_masks_at_once(dut):
    await start(dut)
    for cause in "seed_valid", "clear":
        await fails(dut, stream(), **{cause: True})
        assert await fails(dut, ready=True)


@cocotb.test
async def a_seed_or_a_clear_ends_the_masks(dut):
    await start(dut)
    for cause in "seed_valid", "clear":
        assert not await fails(dut, stream(), ready=True, **{cause: True})
        await stays_quiet(dut, LAG, ready=True)
        await stays_quiet(dut)
        await light(dut)


@cocotb.test
async def a_short_seed_fails_unless_the_core_is_being_cleared(dut):
    await start(dut)
    assert await fails(dut, stream(), ready=True, short_seed=True)
    assert not await fails(dut, ready=True, short_seed=True, clear=True)
