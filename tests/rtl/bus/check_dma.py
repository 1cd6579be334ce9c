"""The AXI4 port: back-pressure, late responses, error responses and page boundaries."""

import random

from bench import PAGE, Bench, test
from cocotbext.axi import AxiResp
from jobs import MESSAGE, OUTPUT, affordable, catalogue, shake
from support import FULL, sample

from kyanite._spec.generated.registers import ErrorBit, Register, StatusBit

VERY_LATE = 70_000 if FULL else 3000  # In full, past what a 16-bit counter holds.
# The most open bursts, without a staging RAM and with one.
OPEN_READS, OPEN_WRITES = (3, 14), (7, 15)


@test
async def every_operation_survives_back_pressure(dut):
    bench = await Bench.power_up(dut)
    for name in sample(random, affordable(), 3):
        with bench.stalling(bench.memory.channels, random.choice([3, 10, 50])):
            await bench.run(catalogue()[name])


@test
async def any_one_channel_may_be_very_late(dut):
    """This also makes the memory take write data before its address, and the reverse.

    The buffers have more bursts than may be open, and start with a whole one, which is long enough
    for the next address to come early.
    """
    bench = await Bench.power_up(dut)
    for channel in bench.memory.channels:
        job = shake(2500, 2500)
        channel.pause = True
        await bench.start(job, addresses={MESSAGE: 1 << 20, OUTPUT: 1 << 21})
        await bench.cycles(VERY_LATE)
        assert await bench.read(Register.STATUS) == StatusBit.BUSY
        if channel is bench.memory.r:
            assert len(bench.reads) in OPEN_READS
        if channel is bench.memory.b:
            assert len(bench.bursts) in OPEN_WRITES
        channel.pause = False
        await bench.expect(job)
        if channel is bench.memory.aw:
            assert bench.beats[bench.bursts[0].len].taken < bench.bursts[0].taken


@test
async def done_waits_for_the_last_response(dut):
    bench = await Bench.power_up(dut)
    for broken in (False, True):
        job = shake(8, 8)
        bench.memory.b.pause = True
        await bench.prepare(job)
        bench.memory.broken = bench.addresses[OUTPUT] if broken else None
        await bench.write(Register.COMMAND, job.command)
        await bench.cycles(VERY_LATE)
        assert bench.beats[-1].last and await bench.read(Register.STATUS) == StatusBit.BUSY
        bench.memory.b.pause = False
        assert await bench.finish(job) == (not broken, ErrorBit.BUS_WRITE * broken)


@test
async def no_burst_crosses_a_page(dut):
    bench = await Bench.power_up(dut)
    for before in [*range(bench.beat_bytes + 2), *sample(random, range(10, 160), 10)]:
        job = shake(random.randint(before + 1, 200), random.randint(before + 1, 200))
        # These boundaries also carry through many address bits.
        await bench.run(job, addresses={MESSAGE: (1 << 31) - before, OUTPUT: (1 << 16) - before})
        for burst in bench.reads + bench.bursts:
            assert burst.addr % PAGE + (burst.len + 1) * bench.beat_bytes <= PAGE


async def break_byte(bench, job, buffer, index):
    await bench.prepare(job)
    bench.memory.broken = bench.addresses[buffer] + index
    await bench.write(Register.COMMAND, job.command)
    error = ErrorBit.BUS_READ if buffer in job.inputs else ErrorBit.BUS_WRITE
    assert await bench.finish(job) == (False, error)
    bench.memory.broken = None


@test
async def an_error_response_on_any_beat_fails_the_command(dut):
    bench = await Bench.power_up(dut)
    for bench.memory.error in (AxiResp.SLVERR, AxiResp.DECERR):
        for buffer in (MESSAGE, OUTPUT):
            for index in (0, 399, *sample(random, range(4, 399, 4), 3)):
                await break_byte(bench, shake(400, 400), buffer, index)
        await bench.run(shake(400, 400))


@test
async def an_error_response_in_any_buffer_fails_the_command(dut):
    bench = await Bench.power_up(dut)
    names = ("kem_keygen", "kem_encaps", "kem_decaps", "dsa_sign", "dsa_verify")
    names = [name for name in names if name in affordable()]
    targets = [(name, buffer) for name in names for buffer in catalogue()[name].buffers]
    for name, buffer in sample(random, targets, 4):
        job = catalogue()[name]
        bench.memory.error = random.choice([AxiResp.SLVERR, AxiResp.DECERR])
        with bench.stalling(bench.memory.channels, 20):
            await break_byte(bench, job, buffer, random.randrange(len(job.buffers[buffer])))
    await bench.run(catalogue()["kem_decaps"])
