"""The serial protocol from the host's side, written from docs/integrate/serial.md."""

import struct
import zlib
from typing import NamedTuple

END, REQUEST, REPLY = b"\xc0", b"\xc1", b"\xc2"
OK, DAMAGED, VERSION, MALFORMED, BUS_ERROR, BUS_TIMEOUT, RESET = range(7)
REPEATED = 0x100
MAGIC = 0x4E41594B


class Reply(NamedTuple):
    sequence: int
    data: list[int]
    status: int


def step(code, count=0, argument=0):
    return [code << 28 | count << 18 | argument]


def hello():
    return step(1)


def write(offset, *words):
    return [*step(2, len(words), offset // 4), *words]


def entropy(*words):
    return [*step(3, len(words)), *words]


def sideload(*words):
    return [*step(6, len(words)), *words]


def wait(cycles):
    return step(4, argument=cycles)


def read(offset, count=1):
    return step(5, count, offset // 4)


def frame(start, words):
    """The bytes of a frame, with its CRC."""
    checked = [*words, _crc(words)]
    return start + bytes(word >> 7 * i & 0x7F for word in checked for i in range(5)) + END


def unframe(start, data):
    """The words of one whole frame, without its CRC."""
    body = data[1:-1]
    assert data[:1] + data[-1:] == start + END and len(body) % 5 == 0 and max(body) < 0x80, data
    *words, crc = (sum(body[at + i] << 7 * i for i in range(5)) for at in range(0, len(body), 5))
    assert crc == _crc(words)
    return words


def request(sequence, *steps, version=1):
    return frame(REQUEST, [version, sequence, *(word for each in steps for word in each)])


def replies(data):
    """All that a board has sent, which must be whole frames."""
    *frames, rest = bytes(data).split(END)
    assert not rest
    found = []
    for each in frames:
        version, sequence, *words, status = unframe(REPLY, each + END)
        assert version == 1
        found.append(Reply(sequence, words, status))
    return found


def _crc(words):
    return zlib.crc32(struct.pack(f"<{len(words)}I", *words))
