"""The zeroize pin, and requests for a wipe that keep coming."""

import random

import cocotb
from bench import Bench, test
from cocotb.triggers import RisingEdge
from jobs import shake, slot_jobs
from monitor import now
from upsets import ABORTED, ALL_ROWS, LAYOUT, WIPE_SLACK, duration, moments

from kyanite._spec.generated.registers import ControlBit, ErrorBit, Register, SlotBit, StatusBit
from kyanite._spec.rows import SlotKind

# A command's write takes this long to reach the core, so the earliest pulses come before it.
LEAD_CYCLES = 6


async def pulse(bench, cycles=1):
    bench.dut.zeroize_i.value = 1
    await bench.cycles(cycles)
    bench.dut.zeroize_i.value = 0


async def pulse_in(bench, job, delay, **layout):
    """Starts a job, pulses the pin `delay` cycles later, and says how the job ended."""
    await bench.prepare(job, **layout)
    write = cocotb.start_soon(bench.write(Register.COMMAND, job.command))
    await bench.cycles(delay)
    await pulse(bench)
    pulsed = now()
    await write
    await bench.idle()
    # The pin has a register of its own, and the clearing signal another.
    late = [
        sent for sent in bench.reads + bench.bursts + bench.beats if sent.presented > pulsed + 2
    ]
    assert not any(getattr(sent, "strb", True) for sent in late)
    if await bench.read(Register.ERROR) == ErrorBit.BUSY:
        assert not await bench.read(Register.STATUS) & StatusBit.DONE and not bench.reads
        return "refused"
    return {ABORTED: "aborted", (True, 0): "valid"}[await bench.finish(job)]


def in_order(outcomes):
    """Whether later pulses only ever let the command get further, and all three outcomes occur."""
    order = ["refused", "aborted", "valid"]
    return sorted(outcomes, key=order.index) == outcomes and set(outcomes) == set(order)


def delays(cycles):
    """Every cycle around a command's start, the start cycle among them, and around its end."""
    return sorted({*range(LEAD_CYCLES), *(LEAD_CYCLES + moment for moment in moments(cycles))})


@test
async def the_pin_ends_a_command_in_any_cycle(dut):
    bench = await Bench.power_up(dut)
    job, outcomes = shake(20, 100), []
    for delay in delays(await duration(bench, job, **LAYOUT)):
        await bench.run(slot_jobs(3, rights=SlotBit.LOCKED)[0])
        outcomes.append(await pulse_in(bench, job, delay, **LAYOUT))
        assert await bench.slot_kind(3) == SlotKind.EMPTY
    assert in_order(outcomes), outcomes


@test
async def no_slot_that_is_being_filled_survives_the_pin(dut):
    bench = await Bench.power_up(dut)
    fill, outcomes = slot_jobs(0, SlotKind.KEM_SEED)[0], []
    layout = {"addresses": dict.fromkeys(fill.inputs, 0x1000)}
    cycles = await duration(bench, fill, **layout)
    await pulse(bench)
    await bench.cycles(2)
    for delay in delays(cycles):
        outcomes.append(await pulse_in(bench, fill, delay, **layout))
        assert await bench.slot_kind(0) == SlotKind.EMPTY
    assert in_order(outcomes), outcomes


@test
async def a_held_pin_wipes_once_and_refuses_commands(dut):
    bench = await Bench.power_up(dut)
    fill, use = slot_jobs(5)
    await bench.run(fill)
    await bench.prepare(use)
    dut.zeroize_i.value = 1
    await bench.cycles(3 * ALL_ROWS)
    assert await bench.read(Register.SLOT_STATE) == 0
    await bench.write(Register.COMMAND, use.command)
    assert await bench.read(Register.ERROR) == ErrorBit.BUSY
    assert await bench.read(Register.STATUS) & ~StatusBit.VALID == StatusBit.BUSY
    assert bench.reads == []

    # The wipe is long over, so the core is ready at once.
    dut.zeroize_i.value = 0
    await bench.cycles(1)
    assert not await bench.read(Register.STATUS) & StatusBit.BUSY
    await bench.run(use._replace(error=ErrorBit.DENIED))
    await bench.run(fill)
    await bench.run(use)


async def rows_wiped(bench, cycles):
    """No port shows a wipe's progress, so this alone looks at wires inside the core."""
    control, rows = bench.dut.u_engine.u_core.u_control, set()
    for _ in range(cycles):
        await RisingEdge(bench.dut.clk_i)
        if control.sweep.value and control.clear.value:
            rows.add(int(control.sweep_addr.value))
    return rows


@test
async def repeated_requests_do_not_postpone_the_wipe(dut):
    bench = await Bench.power_up(dut)
    requests = (
        lambda: pulse(bench),
        lambda: bench.write(Register.CONTROL, ControlBit.ZEROIZE),
        lambda: bench.write(Register.CONTROL, ControlBit.ABORT),
    )
    for request in requests:
        job = shake(600, 600)
        await bench.start(job)
        await bench.cycles(random.randrange(100))
        watch = cocotb.start_soon(rows_wiped(bench, ALL_ROWS + WIPE_SLACK))
        while not watch.done():
            await request()
            await bench.cycles(random.randint(1, 20))
        assert watch.result() == set(range(ALL_ROWS))
        await bench.cycles(2 * ALL_ROWS + WIPE_SLACK)
        assert await bench.read(Register.STATUS) == StatusBit.DONE
        assert await bench.finish(job) == ABORTED


@test
async def an_abort_keeps_the_slots_and_takes_back_its_own(dut):
    bench = await Bench.power_up(dut)
    (keep, use_kept), (fill, use) = slot_jobs(1), slot_jobs(0, SlotKind.KEM_SEED)
    await bench.run(keep)
    layout = {"addresses": dict.fromkeys(fill.inputs, 0x1000)}
    cycles = await duration(bench, fill._replace(slot=2 << 8), **layout)
    for gap in sorted(moments(cycles)):
        await bench.prepare(fill, **layout)
        abort = (Register.CONTROL, ControlBit.ABORT)
        await bench.posted((Register.COMMAND, fill.command), abort, gap=gap)
        outcome = await bench.finish(fill)
        if outcome != ABORTED:
            break
        assert await bench.slot_kind(0) == SlotKind.EMPTY
    assert outcome == (True, 0) and gap >= cycles - 2
    await bench.run(use)
    await bench.run(use_kept)
