"""Generated from rtl/bus/kyanite.rdl by `make generate`. Do not edit."""

from enum import IntEnum, IntFlag


class Register(IntEnum):
    ID = 0x00
    VERSION = 0x04
    CAPS = 0x08
    FEATURES = 0x0C
    COMMAND = 0x10
    STATUS = 0x14
    ERROR = 0x18
    IRQ = 0x1C
    FEED = 0x20
    CONTROL = 0x24
    CYCLES = 0x28
    WIPE_CYCLES = 0x2C
    SLOT = 0x30
    SLOT_STATE = 0x34
    PORT_TIMEOUT = 0x38
    EVALUATION = 0x3C
    PROGRAM_CONTROL = 0x40
    PROGRAM_LOW = 0x44
    PROGRAM_HIGH = 0x48
    PROGRAM_WIDE = 0x4C
    OPERATIONS = 0x50
    PROGRAM_BUFFERS = 0x60
    PROGRAM_TAG = 0x64
    WINDOW = 0x68
    WINDOW_BASES = 0x6C
    QUEUE_SIZE = 0x70
    QUEUE_TAIL = 0x74
    QUEUE_STATUS = 0x78
    SIDELOAD = 0x7C
    BUFFERS_ADDRESS = 0x80
    BUFFERS_LENGTH = 0x84
    ADDRESS_HIGH = 0x100
    VERDICT = 0x140


class CapsBit(IntFlag):
    KEM = 1 << 0
    DSA = 1 << 1
    HASH = 1 << 2
    POLY = 1 << 3
    PROGRAMS = 1 << 4
    MASKED = 1 << 5
    SABER = 1 << 6
    EVALUATION = 1 << 7


class FeaturesBit(IntFlag):
    ADDRESS64 = 1 << 8
    QUEUE = 1 << 9
    GUARD = 1 << 10


class CommandBit(IntFlag):
    MORE = 1 << 16
    FROM_SLOT = 1 << 17
    TEST = 1 << 18


class StatusBit(IntFlag):
    BUSY = 1 << 0
    DONE = 1 << 1
    VALID = 1 << 2
    HUNGRY = 1 << 3
    ALERT = 1 << 4
    CLAIMED = 1 << 5
    READABLE = 1 << 6
    FULL = 1 << 7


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
    DIGEST = 1 << 13
    DENIED = 1 << 14
    STARVED = 1 << 15
    ENTROPY = 1 << 16
    ALERT = 1 << 17
    LOW_ORDER = 1 << 18


class IrqBit(IntFlag):
    ENABLE = 1 << 0


class FeedBit(IntFlag):
    GO = 1 << 0
    MORE = 1 << 1


class ControlBit(IntFlag):
    ZEROIZE = 1 << 0
    ABORT = 1 << 1
    CLAIM_WINDOW = 1 << 2
    RELEASE_WINDOW = 1 << 3
    DRAINED = 1 << 4


class SlotBit(IntFlag):
    MAY_USE = 1 << 16
    MAY_EXPORT = 1 << 17
    MAY_SIDELOAD = 1 << 18
    LOCKED = 1 << 19
    MAY_WRAP = 1 << 20
    MAY_BACKUP = 1 << 21
    ROOTED = 1 << 22


class SlotStateBit(IntFlag):
    MAY_USE = 1 << 16
    MAY_EXPORT = 1 << 17
    MAY_SIDELOAD = 1 << 18
    LOCKED = 1 << 19
    MAY_WRAP = 1 << 20
    MAY_BACKUP = 1 << 21
    ROOTED = 1 << 22


class EvaluationBit(IntFlag):
    MASKS_OFF = 1 << 0
    SHUFFLING_OFF = 1 << 1


class ProgramControlBit(IntFlag):
    CLEAR = 1 << 16
    LOCK = 1 << 17


class QueueStatusBit(IntFlag):
    MALFORMED = 1 << 16
    RING_READ = 1 << 17
    RING_WRITE = 1 << 18
    ABORTED = 1 << 19
    RUNNING = 1 << 24


class SideloadBit(IntFlag):
    ROOT_ONLY = 1 << 0


class Operation(IntEnum):
    KEM_KEYGEN = 1
    KEM_ENCAPS = 2
    KEM_DECAPS = 3
    KEM_CHECK_EK = 4
    KEM_CHECK_DK = 5
    KEM_PAIRWISE = 6
    KEM_STORE = 7
    DSA_KEYGEN = 8
    DSA_SIGN = 9
    DSA_VERIFY = 10
    DSA_CHECK_SK = 11
    HASH = 12
    DSA_STORE = 13
    DERIVE = 14
    HASH_CHECK = 15
    SLOT_ERASE = 16
    SLOT_RESTRICT = 17
    RUN_PROGRAM = 18
    MAKE_MASKS = 19
    POLY_NTT = 20
    POLY_INTT = 21
    POLY_DOT = 22
    SABER_KEYGEN = 23
    SABER_ENCAPS = 24
    SABER_DECAPS = 25
    SABER_MULTIPLY = 26
    KEM_RESHARE = 27
    SECRET_RESHARE = 28
    SECRET_STORE = 29
    ROOT_STORE = 30
    KMAC = 31
    KMAC_SHARES = 36
    DSA_RESHARE = 37
    KDF = 32
    WRAP = 33
    UNWRAP = 34
    KMAC_ANY_KEY = 35
    X25519_KEYGEN = 40
    X25519_SHARED = 41
    X25519_EPHEMERAL = 42
    X25519_STORE = 43
    XWING_KEYGEN = 44
    XWING_ENCAPS = 45
    XWING_DECAPS = 46
    XWING_STORE = 47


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


class SeedSource(IntEnum):
    MEMORY = 0
    ENTROPY = 1
    SIDELOAD = 2


class SecretSink(IntEnum):
    MEMORY = 0
    SLOT = 1
    SIDELOAD = 2
