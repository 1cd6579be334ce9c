"""Runs any row of the table of operations on a coprocessor, as a job of its C driver."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.core import SLICE_CYCLES, Core, Result, T
from kyanite._runtime.refusals import refusal
from kyanite._runtime.request import Format, Request
from kyanite._spec.capabilities import profile_with
from kyanite._spec.generated.registers import Register, StatusBit
from kyanite._spec.operations import BY_NAME, OPERATIONS
from kyanite._spec.profiles import DEFAULT_PROFILE
from kyanite.errors import AccessDenied, DeviceError, KyaniteError

Outputs = Result[dict[str, bytes]]


class SlotClaimed(AccessDenied):
    """The host's own refusal, which names its cause already."""


class Coprocessor(Core):
    """One coprocessor. It runs one command at a time, so a call first lets any open job end.

    `level` is an index into the parameter sets of the operation's row.
    """

    PREFIX = "kyanite"

    def __init__(self, name: str = DEFAULT_PROFILE, **options: Any) -> None:
        self._job: Job | None = None
        super().__init__(name, **options)
        #: The numbers of its key slots.
        self.slots = range(self._driver.kyanite_slot_count(self._state))
        has = self._driver.kyanite_has_operation
        #: The names of the operations that the core says it has.
        self.operations = tuple(row.name for row in OPERATIONS if has(self._state, row.code))
        caps = _capabilities(self._state.caps)
        self.profile = profile_with(caps, self.platform.profile, self.operations)
        #: Whether the core takes secrets as shares. The driver then splits and joins plain ones.
        self.masked = bool(self._driver.kyanite_is_masked(self._state))
        #: Whether a batch goes through a command queue, and not one by one.
        self.has_queue = bool(self._driver.kyanite_has_queue(self._state))
        self._work = Output(binding.constant("DSA_WORK_BYTES"))
        self._lend_work()

    def set_timeout(self, cycles: int) -> None:
        """Give up on any command, signing included, after this many cycles."""
        self._state.timeout_cycles = self._state.sign_timeout_cycles = cycles

    def run(
        self, operation: str, level: int = 0, /, *, format: Format = "pure", **values: object
    ) -> Outputs:
        """What an operation gives to memory, by name. `Request` describes the `values`."""
        return self.complete(Request(BY_NAME[operation], level, values, format))

    def complete(self, request: Request, image: Input | None = None) -> Outputs:
        """Run a request to its end. One for a loaded program comes with that program's image."""
        job = Job(self, request)

        def work() -> None:
            job._start(image)
            job._finish()

        self._when_free(work)
        return job.result()

    def submit(self, request: Request) -> Job:
        """Start a request. What the driver refuses outright is raised here."""
        job = Job(self, request)

        def work() -> None:
            job._start(None)
            job._held_by = os.getpid()

        self._when_free(work)
        if isinstance(job._outcome, Exception):
            raise job._outcome
        return job

    def call(self, function: str, algorithm: str, *arguments: object) -> tuple[int, int]:
        """Call a `kyanite_<function>` that is no single operation. Gives the last one's cycles."""
        return self._when_free(lambda: self._conclude(self._call(function, *arguments), algorithm))

    def zeroize(self) -> None:
        """Stop any command, and erase every slot."""

        def work() -> None:
            self.require_unclaimed(self.slots)
            self._conclude(self._call("zeroize"), "zeroize")
            for slot in self.slots:
                self.platform.release_slot(slot)

        self._at_once(work)

    def reset(self) -> None:
        """Reset the core, which also clears its alert and its program."""
        self._at_once(self.platform.reset)

    def close(self) -> None:
        with self.lock:
            if self._job and not self._parent_has_command():
                self._job.cancel()
            super().close()

    def require_unclaimed(self, slots: Iterable[int]) -> None:
        """Refuse to change a slot that another user of the core relies on."""
        for slot in slots:
            if owner := self.platform.slot_owner(slot):
                raise SlotClaimed(f"slot {slot} belongs to another key store, in process {owner}")

    def _settle_claims(self, request: Request) -> None:
        """A slot is its filler's, or if that has gone, its next user's."""
        for slot in (*request.used_slots, *request.changed_slots):
            (self.platform.release_slot if request.erases else self.platform.claim_slot)(slot)

    def _command_of(self) -> int | None:
        return self._job._started_by if self._job else None

    def _when_free(self, work: Callable[[], T]) -> T:
        def after_the_open_job() -> T:
            if job := self._job:
                # No one waits for a job that an interrupt left open, or for a parent process's.
                job._cancelled |= job._held_by != os.getpid()
                job._finish()
            return work()

        return self._exclusively(after_the_open_job)

    def _at_once(self, work: Callable[[], object]) -> None:
        if job := self._job:
            job._cancelled = True
        self._when_free(work)

    def _conclude(self, status: Any, algorithm: str) -> tuple[int, int]:
        """Wait for the wipe, and give the cycles of the command and of that, or raise."""
        self.platform.check()
        if status.name == "OK":
            status = self._call("wait_idle")
        self._reset_if_stuck(status)
        last = self._state.last
        if status.name != "OK":
            text, failure = self._describe(status), self.platform.failure
            raise refusal(status.name, text, last, self.profile, algorithm, failure)
        return self.platform.cycles(last.cycles), last.wipe_cycles

    def _reset_if_stuck(self, status: Any) -> None:
        # A reset costs the slots, so it is only for a core that the abort did not stop.
        port = self.platform.transport
        if status.name == "TIMEOUT" and port.read(port.context, Register.STATUS) & StatusBit.BUSY:
            self.platform.recover()

    def _lend_work(self) -> None:
        if self.masked:
            self._call("lend_work", self._work)

    def _take_over(self) -> None:
        timeout = self._state.sign_timeout_cycles
        super()._take_over()
        self._state.sign_timeout_cycles = timeout
        # The fork may have caught the driver halfway through a change to the job: leave that be.
        self._reset_if_stuck(self._call("abort"))
        self._lend_work()
        if self._job:
            self._job._end(DeviceError("the process forked while this command was running"))


def _capabilities(register: int) -> Callable[[str], int]:
    def field(name: str) -> int:
        mask, shift = (binding.constant(f"CAPS_{name.upper()}_{x}") for x in ("MASK", "SHIFT"))
        return (register & mask) >> shift

    return field


class Job:
    """A command that has been started. Its private methods need the device to themselves."""

    def __init__(self, device: Coprocessor, request: Request) -> None:
        self._device, self._request = device, request
        self._struct = binding.ffi().new("kyanite_job *")
        self._fragment: Input | None = None
        self._outcome: Outputs | Exception | None = None
        self._held_by: int | None = None  # the process in which someone may ask for the result
        self._started_by = os.getpid()
        self._cancelled = False

    def poll(self) -> bool:
        """Move the command on a little, and say whether it has ended."""
        if self._outcome is None:
            self._device._exclusively(lambda: self._guarded(self._step))
        return self._outcome is not None

    def result(self) -> Outputs:
        """Wait for the end, and return the outputs or raise. An interrupt cancels the command."""
        try:
            while self._outcome is None:
                self.poll()
        except BaseException:
            self.cancel()
            raise
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def cancel(self) -> None:
        """Abort the command, unless it has ended."""
        # Without the lock, which a thread that waits for the result would hardly ever give up.
        self._cancelled = True
        self.poll()

    def _start(self, image: Input | None) -> None:
        device, request = self._device, self._request.struct
        function, arguments = ("program_submit", [image]) if image else ("submit", [])

        device.require_unclaimed(self._request.changed_slots)

        def submit() -> None:
            device._job = self
            self._note(
                device._unchecked(function, device._state, self._struct, *arguments, request)
            )

        self._guarded(submit)

    def _finish(self) -> None:
        def steps() -> None:
            while self._outcome is None:
                self._step()

        self._guarded(steps)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException:
            self._cancelled = True  # in case a second interrupt cuts this short
            self._step()
            raise

    def _step(self) -> None:
        if self._outcome is not None:
            return
        if self._cancelled:
            self._abort(DeviceError(f"{self._request.algorithm}: the command was cancelled"))
            return
        status = self._device._unchecked("poll", self._struct, SLICE_CYCLES)
        self._device._raise_interrupt()
        if status.name == "HUNGRY":
            try:
                chunk = next(self._request.fragments, None)
            except Exception as error:
                self._abort(error)
                return
            self._fragment = Input(chunk or b"")
            status = self._device._unchecked("feed", self._struct, self._fragment, chunk is None)
        self._note(status)

    def _note(self, status: Any) -> None:
        device = self._device
        if status.name == "PENDING" and not device.platform.fault():
            return
        status = device._unchecked("cancel", self._struct)  # which leaves an ended job as it is
        try:
            cost = device._conclude(status, self._request.algorithm)
        except KyaniteError as error:
            self._request.take_outputs()  # the driver leaves them if only the platform saw a fault
            self._end(error)
        else:
            device._settle_claims(self._request)
            self._end(Result(self._request.take_outputs(), *cost))

    def _abort(self, cause: Exception) -> None:
        device = self._device
        if device._state.job:
            device._reset_if_stuck(device._unchecked("cancel", self._struct))
        else:
            self._request.take_outputs()  # it ended unseen, so the driver has not cleared them
        try:
            device.platform.check()
        except DeviceError as fault:
            cause = fault
        self._end(cause)

    def _end(self, outcome: Outputs | Exception) -> None:
        self._outcome, self._device._job = self._outcome or outcome, None
