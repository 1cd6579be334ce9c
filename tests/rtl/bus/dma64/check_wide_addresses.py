"""A DMA with 64-bit addresses and attributes of the integrator's choice, on the gated clock."""

import random

import cocotb
import gating
from bench import ALL_ONES, Bench, address_of, length_of, test
from jobs import MESSAGE, OUTPUT, Buffer, catalogue, shake
from monitor import Monitor

from kyanite._spec.generated.registers import (
    CommandBit,
    ControlBit,
    ErrorBit,
    FeaturesBit,
    FeedBit,
    Register,
    StatusBit,
)

HIGH = {address_of(buffer): Register.ADDRESS_HIGH + 4 * buffer for buffer in range(16)}


class WideBench(Bench):
    @classmethod
    async def power_up(cls, dut):
        dut.clock_off_i.value = 0
        return await super().power_up(dut)

    async def write(self, offset, value):
        if offset in HIGH:
            await super().write(HIGH[offset], value >> 32)
        await super().write(offset, value & ALL_ONES)

    async def prepare(self, job, addresses=None, lengths=None):
        """Buffers differ only in their upper halves, so that a wrong one cannot go unseen."""
        low = random.getrandbits(31)
        high = {buffer: random.getrandbits(32) << 32 | low for buffer in job.buffers}
        await super().prepare(job, high | (addresses or {}), lengths)


@test
async def buffers_lie_above_4_gib(dut):
    bench = await WideBench.power_up(dut)
    assert await bench.read(Register.FEATURES) & FeaturesBit.ADDRESS64
    assert {await bench.read(offset) for offset in HIGH.values()} == {0}
    seen = [Monitor(dut, f"m_axi_a{way}", "prot", "cache").transfers for way in "rw"]
    for name in ("kem_keygen", "kem_encaps", "kem_decaps", "sha3"):
        await bench.run(catalogue()[name])
    with bench.stalling(bench.memory.channels):
        await bench.run(catalogue()["kem_encaps"])
    assert [{(each.prot, each.cache) for each in side} for side in seen] == [{(0b010, 0b1111)}] * 2


@test
@cocotb.parametrize(buffer=[MESSAGE, OUTPUT])
async def a_buffer_may_touch_a_multiple_of_4_gib_but_not_cross_it(dut, buffer):
    bench, job = await WideBench.power_up(dut), shake(50, 50)
    for end in (1 << 32, 5 << 32, 1 << 64):
        await bench.run(job, addresses={buffer: end - 50})
        await bench.run(job._replace(error=ErrorBit.LENGTH), addresses={buffer: end - 49})
        assert not bench.bursts


@test
async def only_a_hungry_message_moves_during_a_command(dut):
    bench, job = await WideBench.power_up(dut), shake(60, 32)
    first, second = job.inputs[MESSAGE][:30], job.inputs[MESSAGE][30:]
    await bench.start(job._replace(command=job.command | CommandBit.MORE, inputs={MESSAGE: first}))
    await bench.interrupt()
    assert await bench.read(Register.STATUS) & StatusBit.HUNGRY
    for buffer in (OUTPUT, Buffer.SPARE):
        offset = HIGH[address_of(buffer)]
        before = await bench.read(offset)
        await bench.write(offset, before ^ 1)
        assert [await bench.read(offset), await bench.read(Register.ERROR)] == [
            before,
            ErrorBit.BUSY,
        ]
        await bench.write(Register.ERROR, ALL_ONES)
    bench.memory.inputs = {7 << 32: second}
    await bench.write(address_of(MESSAGE), 7 << 32)
    await bench.write(length_of(MESSAGE), len(second))
    await bench.write(Register.FEED, FeedBit.GO)
    await bench.cycles(2)
    await bench.expect(job)


@test
@cocotb.parametrize(channel=["ar", "aw"])
async def a_stalled_address_outlives_an_abort(dut, channel):
    """The bench's monitors fail if it changes, and its memory if it strays."""
    bench, job = await WideBench.power_up(dut), shake(200, 200)
    getattr(bench.memory, channel).pause = True
    await bench.start(job)
    await bench.cycles(400)
    assert dut[f"m_axi_{channel}valid"].value
    await bench.write(Register.CONTROL, ControlBit.ABORT)
    await bench.cycles(50)
    getattr(bench.memory, channel).pause = False
    assert await bench.finish(job) == (False, ErrorBit.ABORTED)


@test
@cocotb.parametrize(clock_off=[False, True])
async def a_pulse_zeroizes_a_core_without_a_clock(dut, clock_off):
    await gating.a_pulse_zeroizes(await WideBench.power_up(dut), clock_off=clock_off)


@test
async def the_sideload_output_can_be_taken_from_a_core_without_a_clock(dut):
    await gating.the_sideload_output_can_be_taken(await WideBench.power_up(dut))
