"""What a run gives the store unit, and the same values under other masks."""

import random
from enum import IntEnum
from typing import NamedTuple

from kyanite._spec.instructions import Buffer

Q = 3329
POLYNOMIAL_BYTES, SECRET_BYTES = 384, 32


class Layout(IntEnum):
    PUBLIC, XOR, MOD_Q = range(3)


class Output(NamedTuple):
    """One transfer. `address` is its buffer's, and `offset` a multiple of four."""

    buffer: Buffer
    address: int
    data: bytes
    layout: Layout = Layout.PUBLIC
    offset: int = 0

    def cells(self):
        return dict(enumerate(self.data, self.address + self.offset))


def _coefficients(data):
    number = int.from_bytes(data, "little")
    return [number >> shift & 0xFFF for shift in range(0, 8 * len(data), 12)]


def _packed(coefficients):
    number = sum(value << 12 * index for index, value in enumerate(coefficients))
    return number.to_bytes(len(coefficients) * 3 // 2, "little")


def polynomials(count):
    return _packed([random.randrange(Q) for _ in range(2 * 256 * count)])


def remasked(output):
    if output.layout == Layout.XOR:
        masks = (2 * random.randbytes(SECRET_BYTES) for _ in output.data[:: 2 * SECRET_BYTES])
        return output._replace(data=bytes(map(int.__xor__, output.data, b"".join(masks))))
    if output.layout == Layout.MOD_Q:
        masks = []
        for _ in output.data[:: 2 * POLYNOMIAL_BYTES]:
            drawn = [random.choice([0, 1, Q - 1, random.randrange(Q)]) for _ in range(256)]
            masks += [*drawn, *(-mask for mask in drawn)]
        values = zip(_coefficients(output.data), masks, strict=True)
        return output._replace(data=_packed([(value + mask) % Q for value, mask in values]))
    return output


def flipped(output, bit):
    number = int.from_bytes(output.data, "little") ^ 1 << bit
    return output._replace(data=number.to_bytes(len(output.data), "little"))


def anywhere(buffer):
    return (1 + buffer << 24) + random.getrandbits(20)


def public(length, buffer=Buffer.PUBLIC_KEY, lane=None):
    address = anywhere(buffer)
    address = address if lane is None else address & ~3 | lane
    return Output(buffer, address, random.randbytes(length))


def secrets(count, buffer=Buffer.OUTPUT):
    return Output(buffer, anywhere(buffer), random.randbytes(2 * SECRET_BYTES * count), Layout.XOR)


def key(count, buffer=Buffer.PRIVATE_KEY):
    return Output(buffer, anywhere(buffer), polynomials(count), Layout.MOD_Q)
