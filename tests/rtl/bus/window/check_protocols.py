"""Each bus's own rules, and the accesses that the window refuses."""

import random

import cocotb
from bench import DESCRIPTORS, test
from cocotb.triggers import RisingEdge
from jobs import shake
from window_bench import BUSES, INPUT, OUTPUT, RAM_BYTES, REGISTERS, SPACE, WindowBench

from kyanite._spec.generated.registers import Register

KYAN = int.from_bytes(b"KYAN", "big")
EDGES = (REGISTERS, INPUT - 4, INPUT + RAM_BYTES, OUTPUT - 4, OUTPUT + RAM_BYTES, SPACE - 4)
# An address that differs from a legal one in a single bit is where a decoder would alias.
ALIASES = [
    base ^ 1 << bit
    for base in (DESCRIPTORS[0], INPUT, OUTPUT)
    for bit in range(12, 16)
    if (base ^ 1 << bit) >> 12 not in (0, 4, 5, 8, 9)
]
NONSEQ, SEQ, BUSY, IDLE = 2, 3, 1, 0


def only_on(bus):
    return test if bus in BUSES else lambda function: function


@test
@cocotb.parametrize(bus=BUSES)
async def an_illegal_access_gets_an_error_and_changes_nothing(dut, bus):
    bench, job = await WindowBench.power_up(dut, bus), shake(40, 40)
    bench.bus.stalls = True
    assert await bench.read(Register.WINDOW) == RAM_BYTES << 16 | RAM_BYTES
    assert await bench.read(Register.WINDOW_BASES) == OUTPUT << 16 | INPUT
    await bench.claim()
    await bench.prepare(job, dict(zip(job.buffers, (INPUT, OUTPUT), strict=True)))
    await bench.write(DESCRIPTORS[0], 0x1234)
    for address in (*EDGES, *ALIASES, INPUT, INPUT + RAM_BYTES - 4):
        assert await bench.bus.read(address, 4) is None
        assert await bench.read(Register.ID) == KYAN
    for address in (*EDGES, *ALIASES):
        assert not await bench.bus.write(address, random.randbytes(4))
    assert await bench.read(DESCRIPTORS[0]) == 0x1234
    await bench.write(Register.COMMAND, job.command)
    await bench.expect(job)
    for address in (OUTPUT, OUTPUT + RAM_BYTES - 4):
        assert not await bench.bus.write(address, random.randbytes(4))
    await bench.expect(job)


@test
@cocotb.parametrize(bus=BUSES)
async def only_the_chosen_bytes_are_written(dut, bus):
    bench = await WindowBench.power_up(dut, bus)
    bench.bus.stalls = True
    job, parts = shake(32, 32), [(at, n) for at in range(8) for n in range(1, 5 - at % 4)]
    [(buffer, message)] = job.inputs.items()
    await bench.claim()
    await bench.prepare(job._replace(inputs={buffer: random.randbytes(32)}), {buffer: INPUT})
    for at in random.sample(range(32), 32):
        assert await bench.bus.write(INPUT + at, message[at : at + 1])
    registers = bytearray(8)
    assert await bench.bus.write(DESCRIPTORS[0], bytes(registers))
    for at, n in parts:
        registers[at : at + n] = random.randbytes(n)
        assert await bench.bus.write(DESCRIPTORS[0] + at, bytes(registers[at : at + n]))
        assert await bench.bus.read(DESCRIPTORS[0], 8) == registers
        assert await bench.bus.write(INPUT + at, message[at : at + n])
    await bench.write(Register.COMMAND, job.command)
    await bench.expect(job)


@only_on("axi-lite")
async def axi_reads_and_writes_take_turns(dut):
    bench = await WindowBench.power_up(dut, "axi-lite")
    manager, data = bench.bus.model, random.randbytes(64)
    await manager.write(DESCRIPTORS[16], data)
    writing = cocotb.start_soon(manager.write(DESCRIPTORS[0], data))
    assert (await manager.read(DESCRIPTORS[16], 16)).data == data[:16]
    assert not writing.done()
    await writing
    reading = cocotb.start_soon(manager.read(DESCRIPTORS[0], 64))
    await manager.write(DESCRIPTORS[16], bytes(16))
    assert not reading.done()
    assert (await reading).data == data


async def ahb_phase(dut, trans, address=0, *, size=2, write=0, data=0, select=1, ready=1):
    """One address phase, beside the data phase before it, and each cycle's (ready, error)."""
    values = {"htrans": trans, "haddr": address, "hsize": size, "hwrite": write, "hwdata": data}
    for name, value in (values | {"hsel": select, "hready": ready}).items():
        dut[f"s_ahb_{name}"].value = value
    cycles = []
    while not cycles or not cycles[-1][0]:
        await RisingEdge(dut.clk_i)
        cycles.append((int(dut.s_ahb_hreadyout.value), int(dut.s_ahb_hresp.value)))
    return cycles


@only_on("ahb")
async def ahb_takes_only_its_own_transfers(dut):
    """The library makes no burst, no malformed transfer, and none for another subordinate."""
    bench, target = await WindowBench.power_up(dut, "ahb"), DESCRIPTORS[0]
    await ahb_phase(dut, NONSEQ, target, write=1)
    await ahb_phase(dut, BUSY, target + 4, write=1, data=11)
    assert await ahb_phase(dut, SEQ, target + 4, write=1, data=99) == [(1, 0)]
    await ahb_phase(dut, IDLE, data=22)
    for trans, choice in ((IDLE, {}), (NONSEQ, {"select": 0}), (NONSEQ, {"ready": 0})):
        await ahb_phase(dut, trans, target, write=1, **choice)
        assert await ahb_phase(dut, IDLE, data=99) == [(1, 0)]
    for address, size in (
        (target, 3),
        (target, 4),
        (target + 2, 2),
        (target + 1, 1),
        (INPUT - 4, 2),
    ):
        await ahb_phase(dut, NONSEQ, address, size=size, write=1)
        *waits, first, second = await ahb_phase(dut, IDLE, data=0x99999999)
        assert (set(waits), first, second) == ({(0, 0)}, (0, 1), (1, 1))
    assert [await bench.read(target), await bench.read(target + 4)] == [11, 22]


@only_on("wishbone")
async def wishbone_drops_the_reply_to_a_cycle_that_was_given_up(dut):
    bench = await WindowBench.power_up(dut, "wishbone")
    for address in (Register.VERSION, INPUT):
        for held in (1, 2):
            dut.s_wb_adr.value, dut.s_wb_we.value = address // 4, 0
            dut.s_wb_cyc.value = dut.s_wb_stb.value = 1
            await bench.cycles(held)
            dut.s_wb_cyc.value = dut.s_wb_stb.value = 0
            await bench.cycles(1)
            assert not dut.s_wb_ack.value and not dut.s_wb_err.value
            dut.s_wb_adr.value = Register.ID // 4
            dut.s_wb_cyc.value = dut.s_wb_stb.value = 1
            await bench.cycles(1)
            while not dut.s_wb_ack.value:
                assert not dut.s_wb_err.value
                await bench.cycles(1)
            assert dut.s_wb_dat_r.value == KYAN
