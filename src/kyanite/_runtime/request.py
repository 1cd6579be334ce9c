"""Makes the driver's `kyanite_request` of a row of the table of operations and a call's values."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Any, Literal, NamedTuple

from kyanite._runtime import binding
from kyanite._runtime.binding import Input, Output
from kyanite._runtime.user_input import as_stream, quoted
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import BY_NAME
from kyanite._spec.rows import Argument, Place, Row, SlotChange
from kyanite.errors import InputError, UnsupportedAlgorithm

Format = Literal["pure", "prehash", "internal", "mu"]

#: How many shares a masked core takes.
SHARES = 2

_MAX_OUTPUT_BYTES = 1 << 30
# A longer message goes in fragments, so that it need not fit the core's addresses.
_FRAGMENT_BYTES = 1 << 20


class Port(Enum):
    """One of the core's ports beside the bus."""

    ENTROPY = auto()
    SIDELOAD = auto()


class Slot(NamedTuple):
    """A key slot, and the rights of what goes into it."""

    number: int
    rights: Flag | int = 0


@dataclass(frozen=True, repr=False)
class Shares:
    """Memory that holds two shares. As an output it is empty, and the call returns them."""

    data: bytes = b""


#: An `Output` is that of an earlier request of the same batch.
Origin = bytes | Shares | Slot | Port | Output
#: None is memory: the call returns the bytes.
Destination = Shares | Slot | Port | None


def length_of(operation: str, argument: str, level: int = 0) -> int:
    """The plain bytes of an argument whose length the table fixes."""
    row = BY_NAME[operation]
    length = row.layout(row.argument(argument), level).length()
    assert length is not None
    return length


def set_name(row: Row, level: int) -> str:
    """What messages call an operation on that parameter set."""
    names = [str(getattr(each, "name", row.name)) for each in row.sets]
    if level not in range(len(names)):
        raise UnsupportedAlgorithm(f"set {level} is not an index into {', '.join(names)}")
    return names[level]


def word(name: str, value: Flag | int) -> int:
    """An argument for a `uint32_t`."""
    number = operator.index(value.value if isinstance(value, Flag) else value)
    if number not in range(1 << 32):
        raise InputError(f"{name}: an argument is out of range", reason="argument")
    return number


def source(origin: Origin) -> tuple[int, int, Input | Output]:
    """A `kyanite_source`. It keeps its bytes alive."""
    if isinstance(origin, Slot):
        return _place("SLOT"), word("slot", origin.number), Input(b"")
    if isinstance(origin, Port):
        return _place(origin.name), 0, Input(b"")
    if isinstance(origin, Shares):
        return _place("SHARES"), 0, Input(origin.data)
    return _place("MEMORY"), 0, origin if isinstance(origin, Output) else Input(origin)


def output(name: str, length: int) -> Output:
    """Room for an output whose length the caller chose."""
    if operator.index(length) not in range(_MAX_OUTPUT_BYTES + 1):
        raise InputError(f"{name}: {length} is not between 0 and {_MAX_OUTPUT_BYTES}", "length")
    return Output(operator.index(length))


def _place(name: str) -> int:
    return binding.constant(f"PLACE_{name}")


class Request:
    """One command, with the buffers that it needs. The driver judges places and lengths.

    `values` has, by the table's names, each input's `Origin`, and the `Destination` or the length
    of any output that has no default. The message may be chunks or a file, which is read at once
    if the core is to get it `whole`.
    """

    def __init__(
        self,
        row: Row,
        level: int,
        values: Mapping[str, Any],
        format: Format = "pure",
        *,
        whole: bool = False,
    ) -> None:
        self.algorithm = set_name(row, level)
        #: What is left of a message that is streamed.
        self.fragments: Iterator[bytes] = iter(())
        self.struct = binding.ffi().new("kyanite_request *")
        self.struct.operation, self.struct.set, self.struct.format = row.code, level, _code(format)
        #: The key slots that it reads, and those that it fills, restricts or erases.
        self.used_slots: list[int] = []
        self.changed_slots: list[int] = []
        self.erases = row.change is SlotChange.ERASE
        self._sources: list[object] = []
        #: Its outputs to memory, by name.
        self.outputs: dict[str, Output] = {}

        _check_names(row, level, values)
        if format != "pure" and not row.in_buffer(Buffer.CONTEXT):
            raise InputError(f"format: {row.name} takes none", "argument")
        # A key that is made from a slot's seed stays inside.
        inside = row.makes_key and row.source and isinstance(values[row.source.name], Slot)
        for each in row.given:
            value = values.get(each.name)
            if each.buffer is Buffer.MESSAGE:
                in_one_piece = whole or format == "mu"
                self._read(each, self._head(b"" if value is None else value, in_one_piece))
            elif not each.output:
                self._read(each, b"" if value is None else value)
            elif not (inside and each.buffer is Buffer.PRIVATE_KEY and value is None):
                self.struct.out[each.buffer] = self._sink(row, level, each, value)

    def take_outputs(self) -> dict[str, bytes]:
        """What went to memory, which is then cleared."""
        return {name: output.take() for name, output in self.outputs.items()}

    def _read(self, argument: Argument, origin: Origin) -> None:
        self._sources.append(source(origin))
        if isinstance(origin, Slot):
            self.used_slots.append(word("slot", origin.number))
        getattr(self.struct, "in")[argument.buffer] = self._sources[-1]

    def _head(self, message: Any, in_one_piece: bool) -> bytes | Output:
        if isinstance(message, Output):
            return message
        stream = as_stream(message)
        if in_one_piece:
            return stream if isinstance(stream, bytes) else b"".join(stream)
        if isinstance(stream, bytes):
            if len(stream) <= _FRAGMENT_BYTES:
                return stream
            whole, starts = stream, range(0, len(stream), _FRAGMENT_BYTES)
            stream = (whole[start : start + _FRAGMENT_BYTES] for start in starts)
        self.fragments, self.struct.more = iter(stream), True
        return b""

    def _sink(
        self, row: Row, level: int, argument: Argument, value: Destination | int
    ) -> tuple[object, ...]:
        if isinstance(value, Slot):
            self.changed_slots.append(word("slot", value.number))
            return _place("SLOT"), self.changed_slots[-1], word("rights", value.rights)
        if isinstance(value, Port):
            return (_place(value.name),)
        shared = isinstance(value, Shares)
        if value is None or isinstance(value, Shares):
            value = row.layout(argument, level).length(SHARES if shared else 1) or 0
        room = self.outputs[argument.name] = output(argument.name, value)
        return _place("SHARES" if shared else "MEMORY"), 0, 0, room


def _code(format: str) -> int:
    codes = {each.name.lower(): int(each) for each in binding.enum("kyanite_format")}
    if format not in codes:
        choices = ", ".join(codes)
        raise UnsupportedAlgorithm(f"unknown format {quoted(format)}; choose from {choices}")
    return codes[format]


def _check_names(row: Row, level: int, values: Mapping[str, object]) -> None:
    names = [each.name for each in row.given]
    faults = [f"{quoted(name)} is not one of them" for name in values if name not in names]
    for each in row.given:
        fixed = row.layout(each, level).length() is not None
        has_default = fixed and Place.MEMORY in each.places if each.output else not fixed
        if not has_default and values.get(each.name) is None:
            faults.append(f"{each.name} is missing")
    if faults:
        raise InputError(f"{row.name} takes {', '.join(names)}; {faults[0]}", "argument")
