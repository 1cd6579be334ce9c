"""A core without DMA, driven as the manual says, on one of its buses at a time."""

import logging
import os
import random

from bench import ALL_ONES, SIDE_INPUTS, Clocked, address_of, length_of
from cocotb.clock import Clock
from managers import MANAGERS
from monitor import PERIOD_NS

from kyanite._spec.generated.registers import ControlBit, IrqBit, Register, StatusBit

BUSES = os.environ["BUSES"].split()
# The manual's figures, and not the ones that the RTL is generated from.
REGISTERS, INPUT, OUTPUT, RAM_BYTES, SPACE = 0x1000, 0x4000, 0x8000, 0x2000, 0x10000
EVENTS = StatusBit.DONE | StatusBit.HUNGRY | StatusBit.FULL


class WindowBench(Clocked):
    @classmethod
    async def power_up(cls, dut, bus=None):
        """A bench whose core is idle, with its interrupt enabled."""
        logging.getLogger("cocotb.rig").setLevel(logging.ERROR)
        logging.getLogger("cocotb.ahb_lite").setLevel(logging.ERROR)
        for name in ("rst_ni", "clock_off_i", *SIDE_INPUTS):
            dut[name].value = 0
        Clock(dut.clk_i, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
        bench = cls(dut)
        bench.managers = {name: MANAGERS[name](dut) for name in BUSES}
        await bench.reset()
        await bench.use(bus or random.choice(BUSES))
        await bench.idle()
        assert await bench.read(Register.ERROR) == 0
        await bench.write(Register.IRQ, IrqBit.ENABLE)
        return bench

    async def use(self, bus):
        await self.cycles(2)
        self.bus = self.managers[bus]
        if len(BUSES) > 1:
            self.dut.bus_i.value = BUSES.index(bus)

    async def read(self, offset):
        return int.from_bytes(await self.bus.read(offset, 4), "little")

    async def write(self, offset, value):
        assert await self.bus.write(offset, int(value).to_bytes(4, "little"))

    async def fetch(self, address, length):
        """Bytes at any alignment."""
        skipped = address % 4
        words = await self.bus.read(address - skipped, -(-(skipped + length) // 4) * 4)
        return words[skipped : skipped + length]

    async def claim(self):
        await self.idle()
        await self.write(Register.CONTROL, ControlBit.CLAIM_WINDOW)

    async def release(self):
        await self.write(Register.CONTROL, ControlBit.RELEASE_WINDOW)
        await self.idle()

    async def prepare(self, job, addresses=None):
        """Put a job's buffers end to end at any alignment, or where told, and describe them."""
        await self.idle()
        self.addresses = {}
        for base, buffers in ((INPUT, job.inputs), (OUTPUT, job.outputs)):
            address = base + random.randrange(16)
            for buffer, data in buffers.items():
                self.addresses[buffer], address = address, address + len(data)
        self.addresses |= addresses or {}
        for buffer, data in job.buffers.items():
            address = self.addresses[buffer]
            await self.write(address_of(buffer), address)
            await self.write(length_of(buffer), len(data))
            if buffer in job.inputs and data and INPUT <= address < INPUT + RAM_BYTES:
                assert await self.bus.write(address, data[: INPUT + RAM_BYTES - address])
        await self.write(Register.SLOT, job.slot)
        await self.write(Register.ERROR, ALL_ONES)

    async def start(self, job, addresses=None):
        await self.claim()
        await self.prepare(job, addresses)
        await self.write(Register.COMMAND, job.command)

    async def event(self):
        """STATUS, once the core is done or wants something."""
        while not (status := await self.read(Register.STATUS)) & EVENTS:
            await self.interrupt()
        assert self.dut.irq_o.value
        return StatusBit(status)

    async def verdict(self):
        status = await self.event()
        assert status & StatusBit.DONE
        return bool(status & StatusBit.VALID), await self.read(Register.ERROR)

    async def expect(self, job):
        assert await self.verdict() == (not job.error, job.error)
        for buffer, data in job.outputs.items():
            expected = bytes(len(data)) if job.error else data
            if OUTPUT <= self.addresses[buffer] <= OUTPUT + RAM_BYTES - len(data):
                assert await self.fetch(self.addresses[buffer], len(data)) == expected

    async def run(self, job, addresses=None):
        await self.start(job, addresses)
        await self.expect(job)
