"""A coprocessor, opened by name, which runs any operation that it has.

`run` waits for a command. `submit` starts one, and gives a `Job` to poll. `batch` collects many,
which then go through the core's queue.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Self

from kyanite._api.measure import record
from kyanite._runtime import batch, coprocessor
from kyanite._runtime.request import Format, Port, Request, Shares, Slot, set_name
from kyanite._runtime.schemes import choose, is_simulator
from kyanite._runtime.user_input import quoted
from kyanite._spec.operations import BY_NAME
from kyanite._spec.rows import Row
from kyanite.errors import DeviceError, InputError, KyaniteError, UnsupportedAlgorithm

__all__ = ["Batch", "Device", "Item", "Job", "Port", "Shares", "Slot"]


class Job:
    """A command that `Device.submit` has started."""

    def __init__(self, job: coprocessor.Job, algorithm: str, operation: str) -> None:
        self._job, self._names, self._recorded = job, (algorithm, operation), False

    def poll(self) -> bool:
        """Move the command on, and say whether it has ended, well or not."""
        return self._job.poll()

    def result(self) -> dict[str, bytes]:
        """Wait for the end, and return or raise what `Device.run` would."""
        result = self._job.result()
        if not self._recorded:
            self._recorded = True
            record(*self._names, result)
        return dict(result.value)

    def cancel(self) -> None:
        """Abort the command, unless it has been seen to end. `result` then raises `DeviceError`."""
        self._job.cancel()


class Item:
    """A command of a `Batch`. `item[name]` stands for that output, as an input of a later one."""

    def __init__(self, operation: str, request: Request, needs: list[Item]) -> None:
        self._operation, self._request, self._needs = operation, request, needs
        self._outcome: dict[str, bytes] | KyaniteError = DeviceError("the batch has not run")

    def __getitem__(self, name: str) -> object:
        if name not in self._request.outputs:
            names = ", ".join(self._request.outputs) or "nothing"
            raise InputError(f"{self._operation} gives {names}, and no {quoted(name)}", "argument")
        return _Promise(self, name)

    def result(self) -> dict[str, bytes]:
        """Return or raise what `Device.run` would, once the batch has run."""
        if isinstance(self._outcome, KyaniteError):
            raise self._outcome
        return dict(self._outcome)

    def _settle(self, outcome: coprocessor.Outputs | KyaniteError) -> None:
        # The core ran it all the same, on whatever the failed command had left.
        if any(isinstance(each._outcome, KyaniteError) for each in self._needs):
            cause = f"{self._operation}: an input was to come from a command that failed"
            self._outcome = InputError(cause, "argument")
        elif isinstance(outcome, KyaniteError):
            self._outcome = outcome
        else:
            self._outcome = record(self._request.algorithm, self._operation, outcome)


class _Promise:
    def __init__(self, item: Item, name: str) -> None:
        self.item, self.output = item, item._request.outputs[name]


class Batch:
    """Commands that run in order, with one interrupt. One that fails does not stop the others."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._items: list[Item] = []

    def add(
        self,
        operation: str,
        parameter_set: str | int | None = None,
        /,
        *,
        format: Format = "pure",
        **arguments: object,
    ) -> Item:
        """Append what `Device.run` would run. A message in chunks or a file is read now."""
        promised = {name: each for name, each in arguments.items() if isinstance(each, _Promise)}
        needs = [each.item for each in promised.values()]
        if not all(item in self._items for item in needs):
            raise InputError("an input is the output of another batch's command", "argument")
        values = arguments | {name: each.output for name, each in promised.items()}
        request = self._device._request(operation, parameter_set, format, values, whole=True)
        # It would run even if that input failed, and leave a key that anyone can work out.
        outputs = [values.get(each.name) for each in BY_NAME[operation].given if each.output]
        if needs and (request.changed_slots or Port.SIDELOAD in outputs):
            cause = f"{operation}: what goes to a slot or a port cannot depend on a batch's output"
            raise InputError(f"{cause}; run the batch first", "argument")
        self._items.append(Item(operation, request, needs))
        return self._items[-1]

    def run(self) -> None:
        """Run the commands, and leave the batch empty. Each `Item` then has its result."""
        items, self._items = self._items, []
        queued = [batch.Item(item._request, waits=bool(item._needs)) for item in items]
        for item, outcome in zip(items, batch.run(self._device._core, queued), strict=True):
            item._settle(outcome)


class Device:
    """The device of that name, or else KYANITE_DEVICE's, or "sim:mid". Threads may share it."""

    def __init__(self, name: str | None = None) -> None:
        name = choose(None, name)
        name = f"sim:{name}" if is_simulator(name) else name
        self._name, self._core = name, coprocessor.Coprocessor(name)

    def __repr__(self) -> str:
        return f"<Device {self._name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def profile(self) -> str:
        """The profile that the core's registers show, or "unknown"."""
        return self._core.profile

    @property
    def operations(self) -> tuple[str, ...]:
        """The names that `run` takes, as read from the core."""
        # A loaded program has its own arguments, and runs through `microcode`.
        return tuple(name for name in self._core.operations if BY_NAME[name].program)

    def run(
        self,
        operation: str,
        parameter_set: str | int | None = None,
        /,
        *,
        format: Format = "pure",
        **arguments: object,
    ) -> dict[str, bytes]:
        """Run an operation, and return what it gave to memory, by name."""
        request = self._request(operation, parameter_set, format, arguments)
        return record(request.algorithm, operation, self._core.complete(request))

    def submit(
        self,
        operation: str,
        parameter_set: str | int | None = None,
        /,
        *,
        format: Format = "pure",
        **arguments: object,
    ) -> Job:
        """Start what `run` would, once any earlier job has ended."""
        request = self._request(operation, parameter_set, format, arguments)
        return Job(self._core.submit(request), request.algorithm, operation)

    def batch(self) -> Batch:
        """An empty batch. On a core with no queue, its commands run one by one."""
        return Batch(self)

    def close(self) -> None:
        """Cancel any job, and give the device up."""
        self._core.close()

    def _request(
        self,
        operation: str,
        chosen: str | int | None,
        format: Format,
        values: Mapping[str, object],
        whole: bool = False,
    ) -> Request:
        if operation not in self.operations:
            lack = f"{self._name} has no operation {quoted(operation)}"
            raise UnsupportedAlgorithm(f"{lack}; choose from {', '.join(self.operations)}")
        row = BY_NAME[operation]
        return Request(row, _level(row, chosen), values, format, whole=whole)


def _level(row: Row, chosen: str | int | None) -> int:
    names = [set_name(row, level) for level in range(len(row.sets))]
    if isinstance(chosen, int):
        return chosen
    if chosen is None and len(names) == 1:
        return 0
    for level, name in enumerate(names):
        if isinstance(chosen, str) and name.lower() == chosen.lower():
            return level
    if len(names) == 1:
        raise UnsupportedAlgorithm(f"{row.name} takes no parameter set")
    choices = ", ".join(names) if row.name not in names else f"0 to {len(names) - 1}"
    raise UnsupportedAlgorithm(f"{row.name} needs a parameter set; choose from {choices}")
