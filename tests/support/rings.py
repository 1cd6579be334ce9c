"""The command queue as docs/integrate/queue.md describes it, with no driver in between."""

import struct

from kyanite._runtime.binding import ffi
from kyanite._spec.generated.registers import Operation, Register, StatusBit
from kyanite._spec.instructions import Buffer
from support.wipe import wait_until_idle

BASE = 0x1000
WAITS, INTERRUPTS, VERSION = 1 << 24, 1 << 25, 1 << 28
VALID, WRITTEN = 1 << 30, 1 << 31
COMMANDS, COMPLETIONS = 8, 9


class Rings:
    """Both rings and the buffers, in memory that stays on the bus."""

    def __init__(self, sim, entries):
        self.sim, self.entries, self.submitted = sim, entries, 0
        self.memory, self._used = bytearray(0xF000), 0
        sim.driver.kyanite_sim_attach(sim._sim, BASE, ffi().from_buffer(self.memory), 0xF000)
        self.commands, self.completions = (
            self.place(bytes(128 * entries)),
            self.place(bytes(8 * entries)),
        )
        wait_until_idle(sim)
        self.describe(COMMANDS, *self.commands)
        self.describe(COMPLETIONS, *self.completions)
        sim.write(Register.QUEUE_SIZE, entries - 1)
        sim.write(Register.IRQ, 1)

    def describe(self, buffer, address, length):
        self.sim.write(Register.BUFFERS_ADDRESS + 8 * buffer, address)
        self.sim.write(Register.BUFFERS_LENGTH + 8 * buffer, length)

    def place(self, data):
        """The address and the length of a new buffer that holds `data`."""
        start, self._used = self._used, self._used + len(data) + -len(data) % 8
        self.memory[start : start + len(data)] = data
        return BASE + start, len(data)

    def read(self, buffer):
        return bytes(self.memory[buffer[0] - BASE :][: buffer[1]])

    def append(self, command, buffers, slot=0):
        entry = self.commands[0] - BASE + 128 * (self.submitted % self.entries)
        words = [word for index in range(7) for word in buffers.get(index, (0, 0))]
        struct.pack_into("<16I", self.memory, entry, *words, command, slot)
        self.submitted += 1

    def append_hash(self, message, flags=VERSION):
        """A SHA3-256 of bytes or of a buffer. Gives its output's buffer."""
        digest = self.place(bytes(32))
        message = self.place(message) if isinstance(message, bytes) else message
        self.append(Operation.HASH | flags, {Buffer.MESSAGE: message, Buffer.OUTPUT: digest})
        return digest

    def ring(self):
        self.sim.write(Register.QUEUE_TAIL, self.submitted % 256)

    def wait(self):
        """Take an interrupt. Gives the commands completed and started, and the other flags."""
        assert self.sim.wait(200_000)
        self.sim.write(Register.STATUS, StatusBit.DONE)
        return self.progress()

    def progress(self):
        status = self.sim.read(Register.QUEUE_STATUS)
        return status & 0xFF, status >> 8 & 0xFF, status & ~0xFFFF

    def completion(self, number):
        """Its status word and its cycles."""
        return struct.unpack_from("<2I", self.read(self.completions), 8 * (number % self.entries))
