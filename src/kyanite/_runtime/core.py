"""What the devices of all three cores share: one caller at a time, Ctrl-C, and forks."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from kyanite._build.forks import new_lock
from kyanite._runtime import binding
from kyanite._runtime.binding import ffi
from kyanite._runtime.schemes import open_platform
from kyanite._runtime.simulator import Simulator
from kyanite.errors import DeviceError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

#: The longest that C waits for a core before Python looks for a signal. Even the slowest model
#: takes a small part of a second for this many cycles.
SLICE_CYCLES = 2048


@dataclass(frozen=True, repr=False)
class Result(Generic[T_co]):
    """What a command gave, its cycles from start to interrupt, and those of the wipe after it."""

    value: T_co
    cycles: int
    wipe_cycles: int

    def giving(self, value: T) -> Result[T]:
        """The same command, with its value in another form."""
        return Result(value, self.cycles, self.wipe_cycles)

    def __repr__(self) -> str:
        # The value is often a secret.
        return f"Result(cycles={self.cycles}, wipe_cycles={self.wipe_cycles})"


class _InterruptibleTransport:
    """A copy of a transport whose waits pass through Python, where signal handlers run.

    An exception cannot cross the C driver. It is kept in `raised` and the wait fails, so that the
    driver aborts the command as it does after a time-out.
    """

    def __init__(self, transport: Any) -> None:
        raised: list[BaseException] = []

        def wait(context: Any, cycles: int) -> bool:
            while not transport.wait(context, min(cycles, SLICE_CYCLES)):
                cycles -= SLICE_CYCLES
                if cycles <= 0:
                    return False
            return True

        def keep(_kind: object, error: BaseException, _traceback: object) -> None:
            raised.append(error)

        self.raised = raised
        self._wait = ffi().callback(ffi().typeof(transport.wait), wait, False, keep)
        self.pointer = ffi().new("kyanite_transport *", transport[0])
        self.pointer.wait = self._wait


class Core:
    """The device of that name, under its C driver. Threads may share it.

    The `options` are those of the name's scheme.
    """

    #: What the names of the driver's functions and types start with.
    PREFIX: ClassVar[str]

    def __init__(self, name: str, **options: Any) -> None:
        self.platform = open_platform(self.PREFIX, name, **options)
        self.profile = self.platform.profile
        #: Hold this to keep other threads from running commands between yours. See `sequence`.
        self.lock = new_lock()
        self._driver = self.platform.driver
        self._statuses = binding.enum(f"{self.PREFIX}_status")
        self._state = ffi().new(f"{self.PREFIX}_device *")
        self._user: tuple[int, int] | None = None
        self._sequence_of: int | None = None  # a process
        self._lent: object = None
        self._orphaned = self._closed = False

        def connect() -> None:
            self._transport = _InterruptibleTransport(self.platform.transport)
            self._connect()

        self._exclusively(connect)

    @classmethod
    def shared(cls, name: str) -> Self:
        """The process's one device of this class and name."""
        with _shared_lock:
            # A board that is plugged in again is a new node.
            if (cls, name) not in _shared or _shared[cls, name].platform.suspect:
                _shared[cls, name] = cls(name)
            device: Self = _shared[cls, name]
        return device

    @property
    def simulator(self) -> Simulator:
        """The platform of a `sim:` device, with its knobs for tests and the lab."""
        if not isinstance(self.platform, Simulator):
            raise DeviceError("this needs a simulator, such as the device sim:mid")
        return self.platform

    def close(self) -> None:
        """Give the core up. Every later command is refused."""
        with self.lock:
            if not self._closed:
                self._refuse_reentry()
                self._closed = True
                self.platform.close()

    @contextmanager
    def sequence(self) -> Iterator[None]:
        """Keep other processes from running commands between the block's. Hold `lock` round it."""
        outer = self._sequence_of
        try:
            self._sequence_of = os.getpid()
            yield
        finally:
            with self.lock:  # which an interrupt may have released before this runs
                self._sequence_of = outer
                if self._user is None:
                    self._end_turn()

    @property
    def in_sequence(self) -> bool:
        """Whether the thread that holds `lock` is in such a block."""
        return self._sequence_of == os.getpid()

    def _connect(self) -> None:
        """Start the driver afresh."""
        status = self._call("init", self._transport.pointer)
        if status.name != "OK":
            raise self.platform.failure(self._describe(status))

    def _take_over(self) -> None:
        """In a forked child, stop what a thread of the parent had begun."""
        timeout = self._state.timeout_cycles
        self._connect()  # the small cores' drivers start with a zeroize
        self._state.timeout_cycles = timeout

    def _exclusively(self, work: Callable[[], T]) -> T:
        """Do `work`, which calls the driver, while no one else does."""
        with self.lock:
            if self._closed:
                raise DeviceError("the device is closed")
            self._refuse_reentry()
            # Only a fork frees the lock of a user that has not finished.
            self._orphaned |= self._user is not None or self._parent_has_command()
            try:
                self._user = os.getpid(), threading.get_ident()
                self.platform.begin_turn()
                if self._orphaned:
                    _still_in_use = self._lent
                    self._take_over()
                    self._orphaned = False
                return work()
            finally:
                self._user = None
                self._end_turn()

    def _refuse_reentry(self) -> None:
        # A message's iterator that used the device would wait for its own command for ever.
        if self._user == (os.getpid(), threading.get_ident()):
            raise DeviceError("a device cannot start a command while it is streaming a message")

    def _command_of(self) -> int | None:
        """The process that has left a command running between calls."""
        return None

    def _parent_has_command(self) -> bool:
        return self.platform.shared and self._command_of() not in (None, os.getpid())

    def _end_turn(self) -> None:
        if not self._closed and os.getpid() not in (self._sequence_of, self._command_of()):
            self.platform.end_turn()

    def _call(self, function: str, *arguments: object) -> Any:
        """The status of one call to the driver. Raises the platform's fault, or an interrupt."""
        status = self._unchecked(function, self._state, *arguments)
        self.platform.check()
        self._raise_interrupt()
        return status

    def _unchecked(self, function: str, *arguments: object) -> Any:
        """The status of any of the driver's functions. The caller sees to faults and interrupts."""
        self._transport.raised.clear()
        # After a fork, the core may go on writing to these when the caller's frame is no more.
        self._lent = arguments
        status = getattr(self._driver, f"{self.PREFIX}_{function}")(*arguments)
        self._lent = None
        return self._statuses(status)

    def _raise_interrupt(self) -> None:
        if self._transport.raised:
            raise self._transport.raised.pop()

    def _describe(self, status: int) -> str:
        return str(binding.text(getattr(self._driver, f"{self.PREFIX}_describe")(status)))


_shared: dict[tuple[type, str], Any] = {}
_shared_lock = new_lock()
