"""The idle output of a core without DMA. Every test in this folder runs on the gated clock."""

import cocotb
import gating
from bench import test
from window_bench import BUSES, WindowBench

from kyanite._spec.generated.registers import Register


@test
@cocotb.parametrize(bus=BUSES)
async def an_access_wakes_the_core_at_any_moment(dut, bus):
    bench = await WindowBench.power_up(dut, bus)
    await gating.fall_asleep(bench)
    for gap in range(1, 14):
        await bench.write(Register.PORT_TIMEOUT, gap)
        await bench.cycles(gap)
        assert await bench.read(Register.PORT_TIMEOUT) == gap
        await bench.cycles(gap)
    await gating.fall_asleep(bench)


@test
@cocotb.parametrize(clock_off=[False, True])
async def a_pulse_zeroizes_a_core_without_a_clock(dut, clock_off):
    await gating.a_pulse_zeroizes(await WindowBench.power_up(dut), clock_off=clock_off)
