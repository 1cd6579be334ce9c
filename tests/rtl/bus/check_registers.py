"""The AXI4-Lite port: ordering, strobes, the whole address space, and writes while busy."""

import random

import cocotb
from bench import ALL_ONES, DESCRIPTORS, Bench, address_of, length_of, test
from cocotbext.axi.axil_channels import AxiLiteAWTransaction, AxiLiteWTransaction
from jobs import MESSAGE, OUTPUT, Job, catalogue, command, shake

from kyanite._spec.generated.registers import (
    CommandBit,
    ErrorBit,
    FeedBit,
    IrqBit,
    Operation,
    ProgramControlBit,
    Register,
    StatusBit,
)


async def strobed_write(bench, offset, value, strobes):
    """The library's manager makes only contiguous strobes, and zeroes the other lanes."""
    address, data, response = bench.register_channels[:3]
    await address.send(AxiLiteAWTransaction(awaddr=offset))
    await data.send(AxiLiteWTransaction(wdata=value, wstrb=strobes))
    await response.recv()


@test
async def address_and_data_come_in_either_order(dut):
    bench = await Bench.power_up(dut)
    for late in bench.register_channels[:2]:
        for delay in (1, 2, 3, 40):
            offset, value = random.choice(DESCRIPTORS), random.getrandbits(32)
            late.pause = True
            write = cocotb.start_soon(bench.write(offset, value))
            await bench.cycles(delay)
            assert not write.done() and not dut.s_axil_bvalid.value
            late.pause = False
            await write
            assert await bench.read(offset) == value


@test
async def only_strobed_bytes_are_written(dut):
    bench = await Bench.power_up(dut)
    for strobes in range(16):
        mask = sum(0xFF << 8 * lane for lane in range(4) if strobes >> lane & 1)
        for offset, bits in ((DESCRIPTORS[strobes], ALL_ONES), (Register.IRQ, IrqBit.ENABLE.value)):
            before = random.getrandbits(32)
            await bench.write(offset, before)
            await strobed_write(bench, offset, before ^ ALL_ONES, strobes)
            assert await bench.read(offset) == (before ^ mask) & bits


@test
async def a_bit_without_its_strobe_starts_and_clears_nothing(dut):
    bench = await Bench.power_up(dut)
    await bench.run(Job(0, {}, {}, ErrorBit.UNSUPPORTED))
    await bench.idle()
    for offset in (Register.COMMAND, Register.STATUS, Register.ERROR, Register.CONTROL):
        for strobes in (0b0000, 0b1110):
            await strobed_write(bench, offset, ALL_ONES, strobes)
            assert await bench.read(Register.STATUS) == StatusBit.DONE
            assert await bench.read(Register.ERROR) == ErrorBit.UNSUPPORTED


@test
async def overlapping_accesses_survive_back_pressure(dut):
    bench = await Bench.power_up(dut)
    constants = await bench.snapshot((Register.ID, Register.VERSION, Register.CAPS))

    async def own(offset):
        for _ in range(6):
            value, constant = random.getrandbits(32), random.choice(list(constants))
            await bench.write(offset, value)
            assert await bench.read(constant) == constants[constant]
            assert await bench.read(offset) == value

    for longest in (2, 12):
        with bench.stalling(bench.register_channels, longest):
            for task in [cocotb.start_soon(own(offset)) for offset in DESCRIPTORS]:
                await task


@test
async def every_command_that_does_not_exist_is_refused(dut):
    bench = await Bench.power_up(dut)
    missing = [operation for operation in range(32) if operation not in list(Operation)]
    missing += [Operation.POLY_NTT, Operation.POLY_INTT, Operation.POLY_DOT]
    # Restricting an empty slot is denied first, and a loaded program has no sets.
    others = (Operation.HASH, Operation.SLOT_RESTRICT, Operation.RUN_PROGRAM)
    # These are denied first too, without the slot or the port that they take a key from.
    others += (Operation.ROOT_STORE, Operation.KDF, Operation.WRAP, Operation.UNWRAP)
    fourth_sets = [command(op, 3) for op in Operation if op not in others]
    for value in missing + fourth_sets:
        await bench.run(Job(value, {}, {}, ErrorBit.UNSUPPORTED))
        assert bench.reads == bench.bursts == []


@test
async def writes_while_busy_are_ignored_and_flagged(dut):
    bench = await Bench.power_up(dut)
    job = catalogue()["kem_encaps"]
    guarded = (Register.COMMAND, Register.SLOT, Register.PROGRAM_HIGH, *DESCRIPTORS)
    await bench.write(Register.PROGRAM_HIGH, 0)
    bench.memory.b.pause = True
    await bench.start(job)
    before = await bench.snapshot(guarded)
    for offset in guarded:
        await bench.write(Register.ERROR, ErrorBit.BUSY)
        assert await bench.read(Register.ERROR) == 0
        await bench.write(offset, before[offset] ^ ALL_ONES)
        assert await bench.read(Register.ERROR) == ErrorBit.BUSY
    await bench.write(Register.ERROR, ErrorBit.BUSY)
    await bench.write(Register.PROGRAM_CONTROL, ProgramControlBit.CLEAR)
    assert await bench.snapshot(guarded) == before
    assert await bench.read(Register.PROGRAM_CONTROL) == 1
    bench.memory.b.pause = False
    assert await bench.finish(job) == (True, ErrorBit.BUSY)


@test
async def a_write_on_the_heels_of_a_command_is_ignored(dut):
    bench = await Bench.power_up(dut)
    for gap in range(4):
        for offset in (Register.COMMAND, Register.SLOT, address_of(OUTPUT), length_of(MESSAGE)):
            job = shake(20, 20)
            await bench.prepare(job)
            await bench.posted((Register.COMMAND, job.command), (offset, 1), gap=gap)
            assert await bench.finish(job) == (True, ErrorBit.BUSY)


@test
async def a_command_during_the_wipe_is_refused_or_runs_whole(dut):
    bench = await Bench.power_up(dut)
    await bench.run(shake(8, 8))
    await bench.idle()
    wipe, started = await bench.read(Register.WIPE_CYCLES), set()
    for delay in range(wipe - 12, wipe + 2):
        job = shake(8, 8)
        await bench.start(job)
        await bench.interrupt()
        await bench.cycles(delay)
        await bench.write(Register.COMMAND, job.command)
        await bench.cycles(2)
        valid, error = await bench.finish(job)
        assert valid and error in (0, ErrorBit.BUSY)
        written = sum(beat.strb.bit_count() for beat in bench.beats)
        assert written == (8 if error else 16)
        started.add(not error)
    assert started == {False, True}


@test
async def a_hungry_core_lets_only_the_message_move(dut):
    bench = await Bench.power_up(dut)
    job = shake(100, 32)
    await bench.prepare(job)
    await bench.write(length_of(MESSAGE), 37)
    bench.memory.r.pause = True
    await bench.write(Register.COMMAND, job.command | CommandBit.MORE)
    await bench.write(Register.FEED, FeedBit.GO)  # Too early, so it must not count.
    bench.memory.r.pause = False
    await bench.interrupt()
    assert await bench.read(Register.STATUS) == StatusBit.BUSY | StatusBit.HUNGRY

    await bench.write(address_of(MESSAGE), bench.addresses[MESSAGE] + 37)
    await bench.write(length_of(MESSAGE), 63)
    assert await bench.read(Register.ERROR) == 0
    await bench.write(address_of(OUTPUT), 0)
    await bench.posted((Register.FEED, FeedBit.GO), (length_of(MESSAGE), 1))
    assert await bench.finish(job) == (True, ErrorBit.BUSY)


@test
async def the_interrupt_is_a_level_that_can_be_masked(dut):
    bench = await Bench.power_up(dut)
    await bench.run(shake(1, 1))
    for offset, value, level in (
        (Register.IRQ, 0, 0),
        (Register.IRQ, IrqBit.ENABLE, 1),
        (Register.STATUS, 0, 1),
        (Register.STATUS, StatusBit.DONE, 0),
    ):
        await bench.write(offset, value)
        await bench.cycles(2)
        assert dut.irq_o.value == level
