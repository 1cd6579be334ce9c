"""Zeroize and reset, at any cycle of a command."""

import random

from bench import Bench, test
from jobs import OUTPUT, affordable, catalogue, shake
from monitor import now
from support import sample
from upsets import ABORTED, ALL_ROWS, LAYOUT, WIPE_SLACK, duration, moments

from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    IrqBit,
    Register,
    StatusBit,
)

ZEROIZE = (Register.CONTROL, ControlBit.ZEROIZE)
# From the response to the write of CONTROL, to the last cycle that may present anything new.
REACTION_CYCLES = 2


def check_drain(bench):
    """After a zeroize, which was the last register write, nothing new may start."""
    deadline = bench.acknowledgements[-1].presented + REACTION_CYCLES
    late = [beat for beat in bench.beats if beat.presented > deadline]
    assert all(beat.strb == beat.data == 0 for beat in late)
    assert all(burst.presented <= deadline for burst in bench.bursts)
    assert all(burst.presented <= deadline for burst in bench.reads)
    return late


async def zeroize_after(bench, job, gap, **layout):
    """Whether the zeroize came in time to abort the command, and the beats that it emptied."""
    await bench.prepare(job, **layout)
    await bench.posted((Register.COMMAND, job.command), ZEROIZE, gap=gap)
    outcome = await bench.finish(job)
    assert outcome in (ABORTED, (not job.error, job.error))
    return outcome == ABORTED, check_drain(bench)


@test
async def zeroize_at_any_cycle(dut):
    bench = await Bench.power_up(dut)
    job = shake(20, 100)
    cycles, padded = await duration(bench, job, **LAYOUT), 0
    for gap in moments(cycles):
        aborted, late = await zeroize_after(bench, job, gap, **LAYOUT)
        assert aborted or gap >= cycles - REACTION_CYCLES
        padded += len(late)
    assert padded > 0 and not aborted


@test
async def zeroize_on_a_stalling_bus(dut):
    bench = await Bench.power_up(dut)
    for name in sample(random, affordable() * 3, 2):
        job = catalogue()[name]
        cycles = await duration(bench, job)
        with bench.stalling(bench.memory.channels, 30):
            aborted, _ = await zeroize_after(bench, job, random.randrange(cycles - REACTION_CYCLES))
        assert aborted


@test
async def a_presented_beat_is_held_and_the_rest_are_empty(dut):
    bench = await Bench.power_up(dut)
    job = shake(8, 400)
    bench.memory.w.pause = True
    await bench.start(job, addresses={OUTPUT: 0x1000})
    await bench.cycles(200)
    await bench.write(*ZEROIZE)
    await bench.cycles(5000)  # Longer than the wipe.
    assert await bench.read(Register.STATUS) == StatusBit.BUSY
    bench.memory.w.pause = False
    assert await bench.finish(job) == ABORTED
    first, *rest = bench.beats
    assert (
        first.data.to_bytes(bench.beat_bytes, "little") == job.outputs[OUTPUT][: bench.beat_bytes]
    )
    assert rest and rest == check_drain(bench)


@test
async def a_zeroize_waits_for_any_stuck_channel(dut):
    bench = await Bench.power_up(dut)
    for channel in sample(random, bench.memory.channels, 2):
        job = shake(600, 600)
        channel.pause = True
        await bench.start(job)
        await bench.cycles(600)
        await bench.write(*ZEROIZE)
        await bench.cycles(2 * ALL_ROWS + WIPE_SLACK)
        assert await bench.read(Register.STATUS) == StatusBit.BUSY
        released = now()
        channel.pause = False
        assert await bench.finish(job) == ABORTED
        check_drain(bench)
        # The wipe itself did not wait for the bus.
        await bench.idle()
        assert now() - released < 200
        await bench.run(shake(100, 100))


@test
async def a_hungry_core_can_be_zeroized(dut):
    bench = await Bench.power_up(dut)
    job = shake(50, 50)
    await bench.start(job._replace(command=job.command | CommandBit.MORE))
    await bench.interrupt()
    await bench.write(*ZEROIZE)
    await bench.cycles(5)
    assert await bench.finish(job) == ABORTED
    assert not await bench.read(Register.STATUS) & StatusBit.HUNGRY
    await bench.run(job)


@test
async def a_command_on_the_heels_of_a_zeroize_is_never_valid(dut):
    bench = await Bench.power_up(dut)
    job = catalogue()["forgery"]
    for gap in range(4):
        await bench.prepare(job)
        await bench.posted(ZEROIZE, (Register.COMMAND, job.command), gap=gap)
        await bench.idle()
        assert not await bench.read(Register.STATUS) & StatusBit.VALID
        assert await bench.read(Register.ERROR) in (ErrorBit.BUSY, ErrorBit.ABORTED)


async def reset_after(bench, job, delay, **layout):
    await bench.start(job, **layout)
    await bench.cycles(delay)
    await bench.reset()
    released = now()
    assert await bench.read(Register.STATUS) == StatusBit.BUSY
    await bench.idle()
    for offset in (Register.STATUS, Register.ERROR, Register.COMMAND, Register.CYCLES):
        assert await bench.read(offset) == 0
    assert all(sent.presented < released for sent in bench.reads + bench.bursts + bench.beats)
    bench.check_writes(job, complete=False)
    await bench.write(Register.IRQ, IrqBit.ENABLE)
    assert not bench.dut.irq_o.value


@test
async def reset_at_any_cycle(dut):
    bench = await Bench.power_up(dut)
    job = shake(20, 100)
    for delay in moments(await duration(bench, job, **LAYOUT)):
        await reset_after(bench, job, delay, **LAYOUT)
        await bench.run(job, **LAYOUT)


@test
async def reset_in_a_long_command(dut):
    bench = await Bench.power_up(dut)
    for name in sample(random, affordable() * 3, 1):
        job = catalogue()[name]
        await reset_after(bench, job, random.randrange(await duration(bench, job)))
        await bench.run(job)
