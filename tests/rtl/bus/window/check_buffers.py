"""Where buffers may lie, and streams that are longer than the RAMs."""

import random

import cocotb
from bench import length_of, test
from cocotb.triggers import ValueChange
from jobs import MESSAGE, SEED, Buffer, catalogue, shake
from window_bench import INPUT, OUTPUT, RAM_BYTES, WindowBench

from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    FeedBit,
    Register,
    StatusBit,
)

INPUT_END, OUTPUT_END = INPUT + RAM_BYTES, OUTPUT + RAM_BYTES


@test
async def a_buffer_must_lie_in_its_own_ram(dut):
    bench, job = await WindowBench.power_up(dut), shake(20, 20)
    await bench.run(job, {MESSAGE: INPUT_END - 20, Buffer.OUTPUT: OUTPUT_END - 20})
    for address in (0, INPUT - 1, INPUT_END - 19, OUTPUT, INPUT | 1 << 16, INPUT | 1 << 31):
        await bench.run(job._replace(error=ErrorBit.BUS_READ), {MESSAGE: address})
    for address in (0, INPUT, OUTPUT - 1, OUTPUT_END, OUTPUT | 1 << 16, OUTPUT | 1 << 31):
        await bench.run(job._replace(error=ErrorBit.BUS_WRITE), {Buffer.OUTPUT: address})
    await bench.run(job)


@test
@cocotb.parametrize(lengths=[(40, 0), (37, 1), (5, RAM_BYTES), (64, RAM_BYTES + 21)])
async def a_long_output_goes_round(dut, lengths):
    before_end, beyond = lengths
    bench, job = await WindowBench.power_up(dut), shake(10, before_end + beyond)
    address, rest = OUTPUT_END - before_end, job.outputs[Buffer.OUTPUT]
    await bench.start(job, {Buffer.OUTPUT: address})
    while len(rest) > OUTPUT_END - address:
        status = await bench.event()
        assert (
            status & StatusBit.FULL and status & StatusBit.READABLE and not status & StatusBit.DONE
        )
        await bench.cycles(300)
        assert await bench.fetch(address, OUTPUT_END - address) == rest[: OUTPUT_END - address]
        address, rest = OUTPUT, rest[OUTPUT_END - address :]
        await bench.write(Register.CONTROL, ControlBit.DRAINED)
    assert await bench.verdict() == (True, 0)
    assert await bench.fetch(address, len(rest)) == rest
    # Having gone round gives the next command no such right.
    await bench.run(job._replace(error=ErrorBit.BUS_WRITE), {Buffer.OUTPUT: OUTPUT_END})


@test
@cocotb.parametrize(request=[ControlBit.ABORT, ControlBit.RELEASE_WINDOW, ControlBit.ZEROIZE])
async def a_stream_that_waits_can_be_ended(dut, request):
    bench, job = await WindowBench.power_up(dut), shake(10, 100)
    await bench.start(job, {Buffer.OUTPUT: OUTPUT_END - 16})
    assert await bench.event() & StatusBit.FULL
    await bench.write(Register.CONTROL, request)
    assert await bench.verdict() == (False, ErrorBit.ABORTED)
    await bench.run(job)


@test
@cocotb.parametrize(request=[ControlBit.ABORT, ControlBit.RELEASE_WINDOW, None])
async def a_command_that_is_cut_short_in_mid_write_is_no_bus_error(dut, request):
    bench = await WindowBench.power_up(dut)
    for delay in (0, 1, 2):
        await bench.start(shake(10, 4000))
        await ValueChange(dut.ram_output_we_o)
        await bench.cycles(delay)
        await (bench.write(Register.CONTROL, request) if request else bench.reset())
        await bench.idle()
        assert await bench.read(Register.ERROR) == (ErrorBit.ABORTED if request else 0)


@test
async def inputs_can_be_written_only_while_the_core_is_not_reading(dut):
    bench, job = await WindowBench.power_up(dut), shake(300, 32)
    message = job.inputs[MESSAGE]
    await bench.start(job._replace(command=job.command | CommandBit.MORE, inputs={MESSAGE: b""}))
    for at in range(0, 300, 100):
        assert await bench.event() & StatusBit.HUNGRY
        assert await bench.bus.write(bench.addresses[MESSAGE], message[at : at + 100])
        await bench.write(length_of(MESSAGE), 100)
        await bench.write(Register.FEED, FeedBit.GO | (FeedBit.MORE if at < 200 else 0))
    await bench.expect(job)

    job = catalogue()["kem_keygen"]
    await bench.start(job)
    assert await bench.bus.write(bench.addresses[SEED], random.randbytes(4))
    assert await bench.verdict() == (True, ErrorBit.BUSY)
    await bench.idle()
    await bench.write(Register.ERROR, ErrorBit.BUSY)
    await bench.write(Register.COMMAND, job.command)
    await bench.expect(job)
