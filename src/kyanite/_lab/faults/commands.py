"""The commands of a run, the places of their buffers in memory, and their shares."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.faults.polynomials import pack, unpack
from kyanite._runtime.request import Destination, Origin, Port, Slot
from kyanite._spec.formats import KEM_Q
from kyanite._spec.operations import BY_NAME
from kyanite._spec.rows import Argument, Layout, Part, Row, Secrecy

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Values = Mapping[str, Origin | Destination | int]

#: These two are as in sim/faults/host.h.
MEMORY_BASE, SIDELOAD_ADDRESS = 0x8000_0000, 1 << 32

_PAGE_BYTES = 4096


@dataclass(frozen=True)
class Command:
    """`values` has each input, plain, and each output that goes to a slot, to the sideload output
    or to memory. For the last it holds the length, or None if that is fixed.
    """

    operation: str
    level: int
    values: Values

    @property
    def row(self) -> Row:
        return BY_NAME[self.operation]


class Buffer(NamedTuple):
    """One argument of one command. `address` means nothing for a slot."""

    command: int
    argument: Argument
    value: Origin | Destination | int
    layout: Layout
    shares: int
    address: int

    @property
    def length(self) -> int:
        return self.layout.length(self.shares) or 0

    @property
    def room(self) -> int:
        """In memory. Each buffer starts a page, as on the ideal bus."""
        in_memory = not isinstance(self.value, Slot | Port)
        return in_memory * (self.length // _PAGE_BYTES + 1) * _PAGE_BYTES

    def blocks(self) -> Iterator[tuple[Secrecy, slice, slice]]:
        """Each stretch that is shared as one, and where its two shares lie."""
        at = 0
        for part in self.layout.parts:
            if self.shares == 1 or part.secrecy is Secrecy.PUBLIC:
                whole, at = slice(at, at + part.length), at + part.length
                yield Secrecy.PUBLIC, whole, whole
                continue
            size = part.secrecy.value
            for _ in range(part.length // size):
                yield part.secrecy, slice(at, at + size), slice(at + size, at + 2 * size)
                at += 2 * size

    def split(self, plain: bytes) -> bytes:
        shares, chance = b"", random.Random(plain)
        for secrecy, first, _ in self.blocks():
            size = first.stop - first.start
            block, plain = plain[:size], plain[size:]
            if secrecy is Secrecy.MOD_Q:
                mask = np.array([chance.randrange(KEM_Q) for _ in range(256)])
                block = pack((unpack(block, 12) - mask) % KEM_Q, 12) + pack(mask, 12)
            elif secrecy is Secrecy.XOR:
                pad = chance.randbytes(size)
                block = bytes(a ^ b for a, b in zip(block, pad, strict=True)) + pad
            shares += block
        return shares

    def join(self, data: Bytes, known: Flags) -> tuple[Bytes, Flags]:
        """The plain bytes, and which of them the `known` bytes of the shares settle."""
        plain, settled = [], []
        for secrecy, first, second in self.blocks():
            block, both = data[first], known[first] & known[second]
            if secrecy is Secrecy.MOD_Q:
                total = unpack(block.tobytes(), 12) + unpack(data[second].tobytes(), 12)
                block = np.frombuffer(pack(total % KEM_Q, 12), np.uint8)
                both = np.repeat(both.reshape(-1, 3).all(axis=1), 3)
            elif secrecy is Secrecy.XOR:
                block = block ^ data[second]
            plain.append(block)
            settled.append(both)
        return np.concatenate(plain), np.concatenate(settled)


def lay_out(commands: Sequence[Command], shares: int) -> list[Buffer]:
    """The buffers in order, on a core with that many shares."""
    buffers: list[Buffer] = []
    for index, command in enumerate(commands):
        for name, value in command.values.items():
            argument = command.row.argument(name)
            layout = command.row.layout(argument, command.level)
            if not layout.parts:
                assert isinstance(value, bytes | int)
                layout = Layout((Part(len(value) if isinstance(value, bytes) else value),))
            free = MEMORY_BASE + sum(each.room for each in buffers)
            address = SIDELOAD_ADDRESS if value is Port.SIDELOAD else free
            count = shares if layout.secret else 1
            buffers.append(Buffer(index, argument, value, layout, count, address))
    return buffers


def memory_of(buffers: Sequence[Buffer]) -> bytes:
    """The inputs in their places, from MEMORY_BASE. A value's shares depend on that value alone."""
    return b"".join(
        (each.split(each.value) if isinstance(each.value, bytes) else b"").ljust(each.room, b"\0")
        for each in buffers
    )
