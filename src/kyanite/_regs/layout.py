"""Generated from rtl/bus/kyanite.rdl by `make generate`. Do not edit."""

from enum import IntEnum, IntFlag


class Register(IntEnum):
    ID = 0x00
    VERSION = 0x04
    CAPS = 0x08
    COMMAND = 0x10
    STATUS = 0x14
    ERROR = 0x18
    IRQ = 0x1C
    FEED = 0x20
    CONTROL = 0x24
    CYCLES = 0x28
    WIPE_CYCLES = 0x2C
    BUFFERS_ADDRESS = 0x80
    BUFFERS_LENGTH = 0x84


class CapsBit(IntFlag):
    KEM = 1 << 0
    DSA = 1 << 1
    HASH = 1 << 2


class CommandBit(IntFlag):
    MORE = 1 << 16


class StatusBit(IntFlag):
    BUSY = 1 << 0
    DONE = 1 << 1
    VALID = 1 << 2
    HUNGRY = 1 << 3


class ErrorBit(IntFlag):
    UNSUPPORTED = 1 << 0
    LENGTH = 1 << 1
    MODULUS = 1 << 2
    KEY_HASH = 1 << 3
    KEY_RANGE = 1 << 4
    KEY_MISMATCH = 1 << 5
    SIGNATURE = 1 << 6
    ATTEMPTS = 1 << 7
    BUS_READ = 1 << 8
    BUS_WRITE = 1 << 9
    BUSY = 1 << 10
    ABORTED = 1 << 11
    MICROCODE = 1 << 12


class IrqBit(IntFlag):
    ENABLE = 1 << 0


class FeedBit(IntFlag):
    GO = 1 << 0
    MORE = 1 << 1


class ControlBit(IntFlag):
    ZEROIZE = 1 << 0


class Operation(IntEnum):
    KEM_KEYGEN = 1
    KEM_ENCAPS = 2
    KEM_DECAPS = 3
    KEM_CHECK_EK = 4
    KEM_CHECK_DK = 5
    KEM_PAIRWISE = 6
    DSA_KEYGEN = 8
    DSA_SIGN = 9
    DSA_VERIFY = 10
    DSA_CHECK_SK = 11
    HASH = 12


class ParameterSet(IntEnum):
    SET0 = 0
    SET1 = 1
    SET2 = 2
    SET3 = 3


class MessageFormat(IntEnum):
    PURE = 0
    PREHASH = 1
    INTERNAL_MSG = 2
    MU = 3
