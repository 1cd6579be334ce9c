"""The platform that is a built model, running in this process: sim/kyanite_sim.h."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from kyanite._build.models import waveform_path
from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output, ffi
from kyanite._runtime.platform import Platform
from kyanite.errors import DeviceError

# The widest sideload ports carry this many.
_SHARES = 2


class Write(NamedTuple):
    """A DMA write beat: when in its command, into which size of buffer, where, and how much."""

    cycle: int
    buffer_length: int
    offset: int
    length: int


class Simulator(Platform):
    """A core with its bus and memory. What it adds to a `Platform` is for tests and the lab.

    A write to `start_register` starts the count of `command_cycles`. A model that was built for it
    writes the FST file `waveform`.
    """

    def __init__(
        self,
        path: Path,
        *,
        start_register: int,
        profile: str = "",
        seed: int = 1,
        waveform: str | None = None,
    ) -> None:
        self.profile = profile
        self.driver = binding.load(path)
        #: The same library, for the probes that a model may link in, which have no header.
        self.library = ctypes.CDLL(str(path))
        self._resets = 0
        waveform = waveform or waveform_path()
        self._sim = self.driver.kyanite_sim_create(
            start_register, seed % (1 << 32), os.fsencode(waveform) if waveform else ffi().NULL
        )
        self._destroy = weakref.finalize(self, self.driver.kyanite_sim_destroy, self._sim)
        # A daemon thread may be using the core as the process ends, but a waveform must be closed.
        self._destroy.atexit = bool(waveform)
        self.transport = self.driver.kyanite_sim_transport(self._sim)
        self.check()

    def fault(self) -> str | None:
        """A failed RTL assertion or a broken bus rule."""
        cause = binding.text(self.driver.kyanite_sim_fault(self._sim))
        return cause and f"simulation fault: {cause}"

    def reset(self) -> None:
        self._resets += 1
        self.driver.kyanite_sim_reset(self._sim)

    def close(self) -> None:
        """This also completes the waveform."""
        self._destroy()

    def cycles(self, counted: int) -> int:
        return self.command_cycles

    def offer_seed(self, seed: bytes | None) -> None:
        width = _SHARES * binding.constant("SIM_SEED_BYTES")
        padded = ffi().NULL if seed is None else seed.ljust(width, b"\0")
        self.driver.kyanite_sim_offer_seed(self._sim, padded)

    def take_secret(self) -> bytes | None:
        secret = Output(_SHARES * binding.constant("SIM_SECRET_BYTES"))
        taken = self.driver.kyanite_sim_take_secret(self._sim, secret[0])
        self.check()
        return secret.take()[:taken] or None

    @property
    def command_cycles(self) -> int:
        """From the bus write that started the last command to its interrupt."""
        return int(self.driver.kyanite_sim_command_cycles(self._sim))

    @property
    def total_cycles(self) -> int:
        """All cycles simulated so far."""
        return int(self.driver.kyanite_sim_total_cycles(self._sim))

    @property
    def bus_errors(self) -> int:
        """The error responses that the current `bus` block has given."""
        return int(self.driver.kyanite_sim_bus_errors(self._sim))

    @property
    def entropy_words(self) -> int:
        """The words that the entropy port has given in the current `bus` block."""
        return int(self.driver.kyanite_sim_entropy_words(self._sim))

    @property
    def seed_waits(self) -> bool:
        """Whether the core has yet to take what `offer_seed` offered."""
        return bool(self.driver.kyanite_sim_seed_waits(self._sim))

    @property
    def alert(self) -> bool:
        """The alert pin."""
        return bool(self.driver.kyanite_sim_alert(self._sim))

    def pulse_zeroize(self, *, delay: int = 0, cycles: int = 1) -> None:
        """Hold the zeroize pin high for `cycles`, once `delay` more cycles have run."""
        self.driver.kyanite_sim_zeroize(self._sim, delay, cycles)

    def traffic(self) -> bytes:
        """What both buses have carried in the current `bus` block, if it records traffic."""
        start = ffi().new("void **")
        size = self.driver.kyanite_sim_traffic(self._sim, start)
        return bytes(ffi().buffer(start[0], size)) if size else b""

    def state(self) -> bytes:
        """Every register and memory, to compare with another state of this simulator."""
        return ctypes.string_at(*self.state_place())

    def state_place(self) -> tuple[int, int]:
        """The address and the size of that state."""
        start = ffi().new("void **")
        size = self.driver.kyanite_sim_state(self._sim, start)
        return binding.address(start[0]), size

    def read(self, offset: int) -> int:
        """Read a register, bypassing the driver."""
        value = self.transport.read(self._sim, offset)
        self.check()
        return int(value)

    def write(self, offset: int, value: int) -> None:
        """Write a register, bypassing the driver. A negative value is two's complement."""
        self.transport.write(self._sim, offset, int(value) % (1 << 32))
        self.check()

    def wait(self, cycles: int) -> bool:
        """Run until the interrupt is high, and say whether that took at most `cycles`."""
        raised = self.transport.wait(self._sim, cycles)
        self.check()
        return bool(raised)

    @contextmanager
    def mapped(self, buffer: bytearray, *, output: bool = False) -> Iterator[int]:
        """Lend a buffer to the DMA, bypassing the driver, and yield its bus address."""
        view, address = ffi().from_buffer(buffer, require_writable=True), ffi().new("uint32_t *")
        direction = binding.constant("FROM_DEVICE" if output else "TO_DEVICE")
        if not self.transport.map(self._sim, view, len(buffer), direction, address):
            raise DeviceError(f"no room on the bus for {len(buffer)} bytes")
        resets = self._resets
        try:
            yield address[0]
        finally:
            if resets == self._resets:
                self.transport.unmap(self._sim, address[0], len(buffer), direction)
                self.check()

    @contextmanager
    def bus(
        self,
        *,
        offset: int | Literal["random"] = 0,
        intrusion: tuple[int, int, int] = (0, 0, 0),
        entropy: bytes | None = None,
        aligned: Output | None = None,
        **knobs: int,
    ) -> Iterator[list[Write]]:
        """Run a block on a less than ideal bus. The `knobs` are members of `kyanite_sim_bus`.

        `intrusion` is the cycle, the register and the value of another manager's write.
        `aligned` is a batch's room for its rings, which `offset` must not move.
        The list that this yields holds the block's DMA writes once the block has ended.
        """
        bus = ffi().new("kyanite_sim_bus *", {"record_writes": True, **knobs})
        bus.offset = binding.constant("SIM_RANDOM_OFFSET") if offset == "random" else offset
        bus.intrude_at, bus.intruder_offset, bus.intruder_value = intrusion
        if entropy is not None:
            bus.entropy, bus.entropy_bytes = _kept = Input(entropy)
        if aligned:
            bus.aligned, bus.aligned_bytes = aligned
        self.driver.kyanite_sim_configure(self._sim, bus)
        writes: list[Write] = []
        try:
            yield writes
        finally:
            record = ffi().new("kyanite_sim_write **")
            count = self.driver.kyanite_sim_writes(self._sim, record)
            beats = (record[0][index] for index in range(count))
            writes += (Write(w.cycle, w.buffer_length, w.offset, w.length) for w in beats)
            self.driver.kyanite_sim_configure(self._sim, ffi().new("kyanite_sim_bus *"))
