"""Plays the work and the front end around guard_bench.sv, and notes all that leaves the guard."""

import random
import re
from enum import IntEnum

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge
from outputs import remasked

from kyanite._build.paths import SOURCE_ROOT
from kyanite._spec.generated.registers import Operation

#: Declares a cocotb test that cannot hang.
test = cocotb.test(timeout_time=10, timeout_unit="ms")

_KEYS_PACKAGE = (SOURCE_ROOT / "rtl/pkg/kyanite_keys_pkg.sv").read_text()
Space = IntEnum("Space", re.findall(r"(?m)^ +SPACE_(\w+)", _KEYS_PACKAGE), start=0)

PERIOD_NS = 2
WIPE_ROWS = 3  # in units of 16
_PATIENCE = 6000
# From a difference to the alert, and a good deal more.
_ALARM_CYCLES = 40


class Work:
    """`stalls` is the chance that either side of the guard pauses in a cycle.

    The bus takes no beat for `blocked_cycles`. Any other attribute is an output of the bench.
    """

    def __init__(self, dut):
        self.dut, self.stalls, self.blocked_cycles = dut, 0, 0
        Clock(dut.clk_i, PERIOD_NS, "ns", impl="gpi").start(start_high=False)

    def drive(self, **values):
        for name, value in values.items():
            self.dut[f"{name}_i"].value = int(value)

    def __getattr__(self, name):
        return int(self.dut[f"{name}_o"].value)

    async def reset(self):
        for port in self.dut:
            if port._name.endswith("_i") and port._name != "clk_i":
                port.value = 0
        self.dut.rst_ni.value = self.blocked_cycles = 0
        for _ in range(2):
            await RisingEdge(self.dut.clk_i)
        self.dut.rst_ni.value = 1
        await self.idle()

    async def idle(self):
        await RisingEdge(self.dut.clk_i)
        if self.busy:
            await FallingEdge(self.dut.busy_o)
        await RisingEdge(self.dut.clk_i)

    async def tick(self):
        self.blocked_cycles = max(self.blocked_cycles - 1, 0)
        ready = not self.blocked_cycles and random.random() >= self.stalls
        self.drive(write_ready=ready, entropy=random.getrandbits(32))
        await RisingEdge(self.dut.clk_i)
        if self.write_valid and ready:
            self._take_beat()
        if self.sweep and self.clear:
            self.swept.append(self.sweep_row)
        self.alarms += self.alarm
        self.starts += self.begins
        self.endings += self.ends
        self.was_unguarded |= self.unguarded
        self.was_too_long |= self.too_long
        self.verdicts += [(self.valid, self.confirmed)] * self.done

    def _take_beat(self):
        beat, last, strobes = self.write_beat, self.write_last_beat, self.write_strobe
        assert self._open in (None, (beat, last)) and beat <= last and strobes
        self._open = None if beat == last else (beat + 1, last)
        for lane, byte in enumerate(self.write_data.to_bytes(4, "little")):
            if strobes >> lane & 1:
                assert 4 * beat + lane not in self.memory
                self.memory[4 * beat + lane] = self.write_buffer, byte
            else:
                assert byte == 0

    async def ticks(self, count):
        for _ in range(count):
            await self.tick()

    async def until(self, condition):
        """Or until the guard has given up on the command."""
        for _ in range(_PATIENCE):
            if condition() or self.alarms:
                return
            await self.tick()
        raise AssertionError("the guard hangs")

    async def pulse(self, *names):
        self.drive(**dict.fromkeys(names, 1))
        await self.tick()
        self.drive(**dict.fromkeys(names, 0))

    async def start(self, op=Operation.KEM_ENCAPS, *, masked=True, **fields):
        self.memory, self.swept, self.verdicts, self._open = {}, [], [], None
        self.alarms = self.starts = self.endings = self.was_too_long = self.was_unguarded = 0
        self._is_masked = masked
        self.drive(**{"op": op, "set": 0, "more": 0, "seed_from": 0, "secret_to": 0} | fields)
        await self.ticks(2)
        await self.pulse("start")
        await self.ticks(3)
        self.drive(seeded=masked)

    async def store(self, *outputs):
        for output in outputs:
            self.drive(buffer=output.buffer, address=output.address, length=1 << 20)
            await self.tick()
            first = (self.address + output.offset) // 4
            words = [output.data[at : at + 4] for at in range(0, len(output.data), 4)]
            for beat, word in enumerate(words, first):
                while random.random() < self.stalls:
                    await self.tick()
                # What lies beyond the end must not matter.
                data = int.from_bytes(word + random.randbytes(4 - len(word)), "little")
                self.drive(store_valid=1, beat=beat, last_beat=first + len(words) - 1, data=data)
                self.drive(strobe=(1 << len(word)) - 1, layout=output.layout)
                await self.tick()
                await self.until(lambda: self.store_ready)
                self.drive(store_valid=0, data=random.getrandbits(32), layout=random.randrange(3))
        self.drive(data=0)

    async def end(self, wipe_rows=WIPE_ROWS):
        self.drive(wipe_rows=wipe_rows)
        await self.pulse("ended")
        self.drive(wipe_rows=0)

    async def again(self):
        """End the first run, and wait for the second. The wipe between them stops the masks."""
        await self.end()
        await self.until(lambda: self.clear)
        self.drive(seeded=0)
        await self.until(lambda: self.starts == 2)
        await self.ticks(3)
        self.drive(seeded=self._is_masked)

    async def both_runs(self, first, second=None, **fields):
        """Up to the end of the second, before which nothing may leave."""
        await self.start(**fields)
        await self.store(*first)
        await self.again()
        await self.store(*(map(remasked, first) if second is None else second))
        assert not self.memory and (1, 1) not in self.verdicts
        await self.end()

    async def finish(self):
        await self.until(lambda: self.verdicts)
        self.drive(seeded=0)

    async def expect_release(self, *outputs):
        await self.finish()
        assert self.verdicts == [(1, 1)] and not self.alarms and self._open is None
        cells = ((each.buffer, each.cells()) for each in outputs)
        assert self.memory == {at: (b, byte) for b, data in cells for at, byte in data.items()}
        await self.until(lambda: not self.busy)
        assert not self.alarms and not self.alert and self.endings == 1

    async def expect_alarm(self, why=""):
        """Once, and then nothing more leaves. It ends with a reset."""
        written, self.verdicts = dict(self.memory), []
        await self.until(lambda: self.verdicts)
        await self.ticks(_ALARM_CYCLES)
        assert (self.alarms, self.alert, self.confirmed) == (1, 1, 0), why
        assert self.memory == written and (1, 1) not in self.verdicts, why
        assert not self.sideload_valid and not self.source_state, why
        await self.reset()

    async def read(self, space, beat):
        self.drive(read_space=space, read_beat=beat, read_waits=1)
        await self.tick()
        await self.until(lambda: self.read_ready)
        await self.pulse("reads")
        self.drive(read_space=0, read_beat=0, read_waits=0)
        await self.tick()
        return self.read_data

    async def write(self, space, beat, data):
        self.drive(write_space=space, write_beat=beat, write_data=data)
        await self.pulse("writes")
        self.drive(write_space=0, write_beat=0, write_data=0)

    def register(self, path):
        handle = self.dut
        for name in path.split("."):
            handle = handle[name]
        return handle

    async def flip(self, path, bit=0):
        await FallingEdge(self.dut.clk_i)
        self.drive(fault_is_planted=1)
        handle = self.register(path)
        handle.value = int(handle.value) ^ 1 << bit


async def power_up(dut):
    work = Work(dut)
    await work.reset()
    return work
