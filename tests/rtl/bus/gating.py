"""Checks of the idle output that hold on every bus. The rig's clock gate obeys it."""

from cocotb.triggers import Timer
from jobs import slot_jobs

from kyanite._spec.generated.registers import Operation, Register, SecretSink, StatusBit
from kyanite._spec.rows import SlotKind


async def fall_asleep(bench):
    await bench.idle()
    await bench.cycles(20)
    edges = bench.dut.edges_o.value
    await bench.cycles(50)
    assert bench.dut.idle_o.value and bench.dut.edges_o.value == edges


async def a_pulse_zeroizes(bench, *, clock_off):
    """The pulse is over between two edges, even of the clock before the gate."""
    dut, (fill, use) = bench.dut, slot_jobs(3)
    await bench.run(fill)
    await fall_asleep(bench)
    await bench.run(use)
    await fall_asleep(bench)
    dut.clock_off_i.value = clock_off
    await bench.cycles(2)
    dut.zeroize_i.value = 1
    await Timer(1, "step")
    dut.zeroize_i.value = 0
    await bench.cycles(30)
    assert not dut.idle_o.value
    dut.clock_off_i.value = 0
    await bench.cycles(4)
    # With no access to keep the clock running, the wipe must still end.
    await bench.cycles(5000)
    assert dut.idle_o.value and not await bench.read(Register.STATUS) & StatusBit.BUSY
    assert await bench.slot_kind(3) == SlotKind.EMPTY


async def the_sideload_output_can_be_taken(bench):
    dut, (fill, _) = bench.dut, slot_jobs(0)
    await bench.run(fill._replace(command=Operation.DERIVE | SecretSink.SIDELOAD << 22))
    await fall_asleep(bench)
    assert dut.sideload_out_valid_o.value and dut.sideload_out_data_o.value != 0
    dut.sideload_out_ready_i.value = 1
    await bench.cycles(1)
    dut.sideload_out_ready_i.value = 0
    await fall_asleep(bench)
    assert not dut.sideload_out_valid_o.value and dut.sideload_out_data_o.value == 0
