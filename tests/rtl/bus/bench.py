"""The top with a clock, a reset, a register manager and a memory, and the checks of any command."""

import logging
import random
from contextlib import contextmanager

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge, Timer, with_timeout
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from jobs import Buffer
from memory import FILLER, Memory
from monitor import PERIOD_NS, Monitor, now

from kyanite._spec.generated.registers import IrqBit, Register, StatusBit

ALL_ONES = 0xFFFF_FFFF
PAGE = 4096
HANG_CYCLES = 500_000
SHORTEST_RESET = 2
SIDE_INPUTS = (
    *("zeroize_i", "entropy_valid_i", "entropy_data_i"),
    *("sideload_in_valid_i", "sideload_in_data_i", "sideload_out_ready_i"),
)

#: Declares a cocotb test, which fails if a register access is never answered.
test = cocotb.test(timeout_time=100 * HANG_CYCLES * PERIOD_NS, timeout_unit="ns")


def address_of(buffer):
    return Register.BUFFERS_ADDRESS + 8 * buffer


def length_of(buffer):
    return Register.BUFFERS_LENGTH + 8 * buffer


DESCRIPTORS = range(Register.BUFFERS_ADDRESS, Register.BUFFERS_ADDRESS + 16 * 8, 4)


class Clocked:
    """What does not depend on the bus. A bench adds `read` and `write`, for registers."""

    def __init__(self, dut):
        self.dut = dut

    async def cycles(self, count):
        """Wait for that many rising edges, without waking for each."""
        if count > 1:
            await Timer((count - 1) * PERIOD_NS + PERIOD_NS // 2, "ns")
        if count > 0:
            await RisingEdge(self.dut.clk_i)

    async def reset(self):
        self.dut.rst_ni.value = 0
        await self.cycles(SHORTEST_RESET)
        self.dut.rst_ni.value = 1
        await self.cycles(1)

    async def slot_kind(self, index):
        await self.idle()
        await self.write(Register.SLOT, index)
        return await self.read(Register.SLOT_STATE) & 3

    async def idle(self):
        deadline = now() + HANG_CYCLES
        while await self.read(Register.STATUS) & StatusBit.BUSY:
            assert now() < deadline, "the core stays busy"
            await self.cycles(100)

    async def interrupt(self):
        if not self.dut.irq_o.value:
            await with_timeout(RisingEdge(self.dut.irq_o), HANG_CYCLES * PERIOD_NS, "ns")


class Bench(Clocked):
    def __init__(self, dut):
        super().__init__(dut)
        self.beat_bytes = len(dut.m_axi_wstrb)
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        bus = AxiLiteBus.from_prefix(dut, "s_axil")
        self.manager = AxiLiteMaster(bus, dut.clk_i, dut.rst_ni, reset_active_level=False)
        writer, reader = self.manager.write_if, self.manager.read_if
        self.register_channels = (
            *(writer.aw_channel, writer.w_channel, writer.b_channel),
            *(reader.ar_channel, reader.r_channel),
        )
        self.memory = Memory(dut)
        self.reads = Monitor(dut, "m_axi_ar", "addr", "len").transfers
        self.bursts = Monitor(dut, "m_axi_aw", "addr", "len").transfers
        self.beats = Monitor(dut, "m_axi_w", "data", "strb", "last").transfers
        self.answers = Monitor(dut, "m_axi_b").transfers
        self.acknowledgements = Monitor(dut, "s_axil_b", "resp").transfers
        Monitor(dut, "s_axil_r", "data", "resp")
        self.addresses = {}

    @classmethod
    async def power_up(cls, dut):
        """A bench whose core is idle, with its interrupt enabled."""
        for name in ("rst_ni", *SIDE_INPUTS):
            dut[name].value = 0
        Clock(dut.clk_i, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
        for _ in range(SHORTEST_RESET):
            await RisingEdge(dut.clk_i)
        await FallingEdge(dut.clk_i)
        bench = cls(dut)
        await bench.reset()
        await bench.idle()
        await bench.write(Register.IRQ, IrqBit.ENABLE)
        return bench

    async def read(self, offset):
        answer = await self.manager.read(offset, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, offset, value):
        answer = await self.manager.write(offset, int(value).to_bytes(4, "little"))
        assert answer.resp == AxiResp.OKAY

    async def posted(self, *writes, gap=0):
        """Issue writes `gap` idle cycles apart, without waiting for each one's response."""
        tasks = []
        for offset, value in writes:
            await self.cycles(gap + 1 if tasks else 1)
            tasks.append(cocotb.start_soon(self.write(offset, value)))
        for task in tasks:
            await task

    async def snapshot(self, offsets):
        """The value at each address, with the reads overlapping."""
        reads = {offset: cocotb.start_soon(self.read(offset)) for offset in offsets}
        return {offset: await read for offset, read in reads.items()}

    @contextmanager
    def stalling(self, channels, longest=6):
        """Stop and release each channel at random, for up to `longest` cycles at a time."""

        async def toggle(channel):
            while True:
                channel.pause = not channel.pause
                await self.cycles(random.randint(1, longest))

        tasks = [cocotb.start_soon(toggle(channel)) for channel in channels]
        try:
            yield
        finally:
            for task, channel in zip(tasks, channels, strict=True):
                task.cancel()
                channel.pause = False

    async def prepare(self, job, addresses=None, lengths=None):
        """Lay out a job's buffers, at random unless told where, and describe them to the core."""
        await self.idle()
        regions = random.sample(range(1, 255), len(Buffer))
        self.addresses = {b: regions[b] << 24 | random.getrandbits(23) for b in job.buffers}
        self.addresses |= addresses or {}
        lengths = {b: len(data) for b, data in job.buffers.items()} | (lengths or {})
        self.memory.inputs = {
            self.addresses[b]: data[: lengths[b]] for b, data in job.inputs.items()
        }
        self.memory.outputs = {
            self.addresses[b]: bytearray([FILLER]) * min(len(data), lengths[b])
            for b, data in job.outputs.items()
        }
        await self.posted(
            *((address_of(b), address) for b, address in self.addresses.items()),
            *((length_of(b), length) for b, length in lengths.items()),
            (Register.SLOT, job.slot),
            (Register.ERROR, ALL_ONES),
            (Register.STATUS, StatusBit.DONE),
        )
        for log in (self.reads, self.bursts, self.beats, self.answers, self.acknowledgements):
            log.clear()

    async def start(self, job, **layout):
        await self.prepare(job, **layout)
        await self.write(Register.COMMAND, job.command)

    async def finish(self, job):
        """Wait for the end, check all that holds however it came, and give (valid, ERROR)."""
        await self.interrupt()
        assert len(self.answers) == len(self.bursts), "done, with a write unanswered"
        status, error = await self.read(Register.STATUS), await self.read(Register.ERROR)
        valid = bool(status & StatusBit.VALID)
        assert status & StatusBit.DONE
        assert valid or error, "a failure with no error code"
        assert not (valid and job.error), "a false verdict"
        self.check_writes(job, complete=valid)
        assert len(self.beats) == sum(burst.len + 1 for burst in self.bursts)
        return valid, error

    def check_writes(self, job, *, complete):
        """Only right bytes may be written, and the data lines may show nothing else."""
        assert self.memory.strays == []
        for buffer, expected in job.outputs.items():
            written = self.memory.outputs[self.addresses[buffer]]
            if complete:
                assert written == expected, f"valid, but {buffer.name} is wrong"
            assert all(a in (b, FILLER) for a, b in zip(written, expected, strict=False))
        for beat in self.beats:
            lanes = beat.data.to_bytes(self.beat_bytes, "little")
            assert not any(byte for lane, byte in enumerate(lanes) if not beat.strb >> lane & 1)

    async def expect(self, job):
        """Wait for a job to end as it would on an ideal bus."""
        assert await self.finish(job) == (not job.error, job.error)

    async def run(self, job, **layout):
        await self.start(job, **layout)
        await self.expect(job)
