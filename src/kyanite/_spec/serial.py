"""The serial protocol between a host and a board. docs/integrate/serial.md explains it."""

from __future__ import annotations

from enum import IntEnum

VERSION = 1
BAUD = 3_000_000

#: A word travels as 7 bits a byte, lowest first. A byte with its top bit set is a mark.
BITS_PER_BYTE = 7
BYTES_PER_WORD = 5

#: Of a request, with its version, its sequence number and its CRC.
MIN_WORDS, MAX_WORDS = 3, 512
POOL_WORDS = 64
SIDELOAD_WORDS = 8
MAGIC = int.from_bytes(b"KYAN", "little")

#: A step's word holds, from the lowest bit, its argument, its count and its code.
ARGUMENT_BITS, COUNT_BITS = 18, 10

#: Set in a reply's status if the request had the same sequence number as the one before.
REPEATED = 1 << 8

#: A request that pauses for this long is dropped.
PAUSE_BIT_TIMES = 1 << 16
BUS_TIMEOUT_CYCLES = 1 << 16


class Mark(IntEnum):
    """The directions start differently, so that a line's echo is never taken for a reply."""

    END = 0xC0
    REQUEST = 0xC1
    REPLY = 0xC2


class Step(IntEnum):
    HELLO = 1
    WRITE = 2
    ENTROPY = 3
    WAIT = 4
    READ = 5
    SIDELOAD = 6


class Status(IntEnum):
    OK = 0
    DAMAGED = 1
    VERSION = 2
    MALFORMED = 3
    BUS_ERROR = 4
    BUS_TIMEOUT = 5
    RESET = 6
