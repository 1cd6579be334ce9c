"""The instruction table: the one source of the encodings, the RTL package and the manual.

A word is ``opcode | wait_unit | wait_count | payload``. The sequencer holds an instruction back
until ``wait_unit`` has at most ``wait_count`` instructions outstanding.

Some operands have room above them: bits that are zero, and that no hardware is built for. Widening
an operand into its room changes no word that has been assembled.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.generated.registers import ErrorBit

#: FEATURES.machine. It rises when an assembled word, or a schedule, would run differently.
MACHINE = 1
OPCODE_BITS = 6
PAYLOAD_BITS = 36
WORD_BITS = 48
OFFSET_BITS = 12
DIGIT_BITS = 9  # of a `Digit`
QUEUE_DEPTH = 4
TILE_BITS = 5
SHARED_MEMORY = 1 << TILE_BITS  # set in a lane operand that lies in the shared memory
OFFSET_UNIT = 16
LONG_LENGTH = 128  # set in a length that counts LONG_UNIT bytes
LONG_UNIT = 32
STASH_BYTES = 8192
LARGEST_STASH_BYTES = 16384
PROGRAM_WORDS = 512
PC_BITS = 13
CURVE_BYTES = 32  # of each part of Buffer.CURVE: the scalar, u and the result


class Unit(IntEnum):
    """What an instruction waits for."""

    LANES = 0
    LOAD = 1
    STORE = 2
    SAMPLER0 = 3
    SAMPLER1 = 4
    CURVE = 5
    ALL = 14
    NONE = 15


class Buffer(IntEnum):
    """A byte address space: a host's buffer, the stash, the X25519 unit's, or the masks' seed."""

    PUBLIC_KEY = 0
    PRIVATE_KEY = 1
    SEED = 2
    DATA = 3
    OUTPUT = 4
    MESSAGE = 5
    CONTEXT = 6
    STASH = 7
    CURVE = 14
    MASK_SEED = 15


class Function(IntEnum):
    """A sponge function."""

    SHA3_256 = 0
    SHA3_512 = 1
    SHAKE128 = 2
    SHAKE256 = 3


class Absorb(IntEnum):
    """What a sponge does with loaded bytes.

    `MORE` appends them, `LAST` also pads, and `SEED` keeps them as a seed. `BLOCK` appends, and
    fills the block with zeros. `CSHAKE` appends, and pads as cSHAKE does. `PUBLIC` starts a message
    in which a masked sponge takes a secret's first share only where `SHARE` says so.
    """

    NONE = 0
    MORE = 1
    LAST = 2
    SEED = 3
    BLOCK = 4
    CSHAKE = 5
    PUBLIC = 6
    SHARE = 7


class Form(IntEnum):
    """What LITERAL's bytes are: its own, a buffer's length in bits, or a key's attributes."""

    CONSTANT = 0
    LEFT_LENGTH = 1
    RIGHT_LENGTH = 2
    ATTRIBUTES = 3


class Factor(IntEnum):
    """A constant multiplier: one, the inverse transform's weights, ML-KEM's X, or ML-DSA's 2⁹."""

    ONE = 0
    UNTWIST = 1
    X = 2
    DIGIT = 3


class Digit(IntEnum):
    """One of the two signed digits of an ML-DSA coefficient a + 2⁹·b, with |a| and |b| below 2⁸."""

    NONE = 0
    LOW = 1
    HIGH = 2


class Half(IntEnum):
    """One of the two coefficients of an ML-KEM residue."""

    NONE = 0
    LOW = 1
    HIGH = 2


class Source(IntEnum):
    """Where STORE gets its bytes. `MIXED` is the XOR of a sponge's and LOAD's."""

    SPONGE = 0
    LOAD = 1
    HINTS = 2
    MIXED = 3


class Sink(IntEnum):
    """Where bytes go: to a buffer, against LOAD's bytes into a flag, or into the hint decoder."""

    WRITE = 0
    COMPARE = 1
    COMPARE_SECRET = 2
    HINTS = 3


class PackSink(IntEnum):
    """The same for PACK. `MIRROR` writes to a buffer and to the same offset of the stash."""

    WRITE = 0
    COMPARE = 1
    COMPARE_SECRET = 2
    MIRROR = 3


class Sharing(IntEnum):
    """What PACK does with a polynomial's shares, on a masked core."""

    PUBLIC = 0
    KEPT = 1
    REVEALED = 2
    COMPARED = 3


class Condition(IntEnum):
    """When a branch is taken. None of these can see the secret flag."""

    ALWAYS = 0
    REJECT = 1
    NO_PREFIX = 2
    MU = 3
    NOT_MU = 4
    FRAGMENT = 5


class Action(IntEnum):
    """What CONTROL does."""

    WAIT = 0
    RETRY = 1
    HINT_LIMIT = 2
    REQUIRE = 3
    FAIL = 4
    END = 5


class Error(IntEnum):
    """A bit of the ERROR register that microcode may set."""

    UNSUPPORTED = ErrorBit.UNSUPPORTED.bit_length() - 1
    MODULUS = ErrorBit.MODULUS.bit_length() - 1
    KEY_HASH = ErrorBit.KEY_HASH.bit_length() - 1
    KEY_RANGE = ErrorBit.KEY_RANGE.bit_length() - 1
    KEY_MISMATCH = ErrorBit.KEY_MISMATCH.bit_length() - 1
    SIGNATURE = ErrorBit.SIGNATURE.bit_length() - 1
    DIGEST = ErrorBit.DIGEST.bit_length() - 1
    LOW_ORDER = ErrorBit.LOW_ORDER.bit_length() - 1


#: The buffers that a program can both write and read.
SCRATCH_BUFFERS = (Buffer.STASH, Buffer.CURVE)
#: The buffers that lie in the host's memory, unless a command routes them elsewhere.
HOST_BUFFERS = tuple(each for each in Buffer if each not in (*SCRATCH_BUFFERS, Buffer.MASK_SEED))

ENUMS: dict[type[IntEnum], int] = {
    Unit: 4,
    Buffer: 4,
    Function: 2,
    Absorb: 3,
    Form: 2,
    Factor: 2,
    Digit: 2,
    Half: 2,
    Source: 2,
    Sink: 2,
    PackSink: 2,
    Sharing: 2,
    Condition: 4,
    Action: 4,
    DecodeFormat: 5,
    EncodeFormat: 5,
}


@dataclass(frozen=True)
class Field:
    """An operand: a number of bits, or an enumeration."""

    name: str
    kind: int | type[IntEnum]
    room: int = 0

    @property
    def bits(self) -> int:
        return self.kind if isinstance(self.kind, int) else ENUMS[self.kind]


@dataclass(frozen=True)
class Layout:
    """A payload's fields, lowest bits first. Related instructions share one."""

    name: str
    fields: tuple[Field, ...]


# The bits that each operand of that name may grow by.
_ROOM = {
    **dict.fromkeys(("format", "hash", "length", "sampler", "sharing", "sink", "source"), 1),
    **dict.fromkeys(("target", "value"), 2),
}


def _layout(name: str, **fields: int | type[IntEnum]) -> Layout:
    return Layout(name, tuple(Field(key, kind, _ROOM.get(key, 0)) for key, kind in fields.items()))


# Instructions of one unit keep shared fields in the same bits, so that no multiplexer picks them.
_TRANSFORM = _layout(
    "transform", dst=6, v=6, copy=6, has_copy=1, inverse=1, paired=1, dsa=1, has_addend=1, addend=6,
    begun=1, unused=5, prompt=1,
)  # fmt: skip
_MAC = _layout("mac", dst=6, v=6, u=6, w=6, has_u=1, subtract=1, has_y=1, y=6, half=Half, prompt=1)
_SCALE = _layout(
    "scale", dst=6, v=6, u=6, factor=Factor, public_u=1, dsa=1, unused=2, has_u=1,
    digit=Digit, spare=8, prompt=1,
)  # fmt: skip
_SAMPLE = _layout(
    "sample", dst=5, format=DecodeFormat, sampler=1,
    nonce_bytes=2, add_counter=1, low=6, high=6, more=1, begun=1,
)  # fmt: skip
_UNPACK = _layout("unpack", dst=5, format=DecodeFormat, sampler=1, reseed=1, zero=1)
_LOAD = _layout(
    "load", buffer=Buffer, offset=OFFSET_BITS, length=8,
    absorb=Absorb, hash=Function, sampler=1, to_sampler=1, to_store=1, trails=1,
)  # fmt: skip
_LITERAL = _layout(
    "literal", low=8, high=8, count=2, prefix=1, form=Form, buffer=Buffer,
    absorb=Absorb, hash=Function, sampler=1,
)  # fmt: skip
_STORE = _layout(
    "store", buffer=Buffer, offset=OFFSET_BITS, sink=Sink,
    length=8, source=Source, sampler=1, reveal=1, shares=1,
)  # fmt: skip
_PACK = _layout(
    "pack", buffer=Buffer, offset=OFFSET_BITS, sink=PackSink,
    src=5, format=EncodeFormat, index=3, sharing=Sharing,
)  # fmt: skip
_LADDER = _layout("ladder", base=1, checks=1)
_BRANCH = _layout("branch", target=PC_BITS, condition=Condition)
_CALL = _layout("call", target=PC_BITS, words=8)
_CONTROL = _layout("control", value=PC_BITS, action=Action)


@dataclass(frozen=True)
class Instruction:
    """One row of the table."""

    name: str
    opcode: int
    unit: str
    layout: Layout
    summary: str

    def payload(self, **operands: int) -> int:
        """Encodes the operands. One that is left out is zero."""
        bits = position = 0
        for field in self.layout.fields:
            value = int(operands.pop(field.name, 0))
            if not 0 <= value < 1 << field.bits:
                raise ValueError(f"{self.name}: {field.name} = {value} exceeds {field.bits} bits")
            bits |= value << position
            position += field.bits + field.room
        if operands:
            raise ValueError(f"{self.name} has no operand {', '.join(operands)}")
        return bits

    def encode(self, wait: tuple[Unit, int], **operands: int) -> int:
        """Encodes a whole word."""
        header = (self.opcode << ENUMS[Unit] | wait[0]) << 2 | wait[1]
        return header << PAYLOAD_BITS | self.payload(**operands)


# Opcode 0 stays illegal, so that erased memory does not run.
TRANSFORM = Instruction(
    "TRANSFORM", 1, "lanes", _TRANSFORM,
    "`dst` = NTT(`v`), or the inverse without its weights. `copy` also gets the result. With "
    "`paired`, layers alternate with those of the next instruction, a transform of the same kind, "
    "which may be paired with a third. Where lanes complete the inverse, all weights are one, and "
    "it adds `addend`. Elsewhere only the first word's is not. "
    "Those lanes start any instruction that is `prompt` with no wait for their pipeline. "
    "Halved lanes do so only after another that is, and take its rows in ascending order. "
    "On both, a forward ML-DSA transform that is `begun` leaves out the first two layers.",
)  # fmt: skip
MAC = Instruction(
    "MAC", 2, "lanes", _MAC,
    "ML-DSA: `dst` = `u` ± `w` ∘ `v` · 2⁻²³. Without `has_u`, `u` is zero. A Saber core adds the "
    "ring product of `w` and the secret `v` to its accumulators.",
)  # fmt: skip
MAC_EVEN = Instruction(
    "MAC_EVEN", 3, "lanes", _MAC,
    "ML-KEM: the same, exactly, with the even coefficient of each pair of `w` as the multiplier "
    "of both coefficients of `v`.",
)  # fmt: skip
MAC_ODD = Instruction("MAC_ODD", 4, "lanes", _MAC, "The same with the odd coefficient.")
MAC_PAIR = Instruction(
    "MAC_PAIR", 17, "lanes", _MAC,
    "ML-KEM, with fused passes: each residue of `dst` is that of `y` less w₀·(v₀ - v₁, u₀ - u₁). "
    "It needs `has_u`. Without `has_y`, `y` is zero.",
)  # fmt: skip
MAC_CROSS = Instruction(
    "MAC_CROSS", 18, "lanes", _MAC,
    "ML-KEM, with fused passes: each residue of `dst` is that of `u` plus (w₀·v₁ - m, w₁·v₀ + m), "
    "where m is that `half` of `y`.",
)  # fmt: skip
SCALE = Instruction(
    "SCALE", 5, "lanes", _SCALE,
    "`dst` = `u` + `factor` ∘ `v`. With `public_u`, a masked core adds `u` to one share only. A "
    "Saber core writes `u` plus its accumulators, and empties them. Where lanes complete the "
    "inverse, `digit` takes that digit of `v` in place of the product.",
)  # fmt: skip
SAMPLE = Instruction(
    "SAMPLE", 6, "sampler", _SAMPLE,
    "Hashes the sponge's seed followed by `nonce_bytes` bytes of `low`, `high` (plus the counter, "
    "with `add_counter`), and decodes the output into `dst`. A Saber core decodes the next bytes "
    "of the hash that is under way, and with `more` leaves it open for another. Where lanes "
    "complete the inverse, a challenge that is `begun` has been through two layers of its NTT.",
)  # fmt: skip
UNPACK = Instruction(
    "UNPACK", 7, "sampler", _UNPACK,
    "Decodes the bytes of a LOAD into `dst`. On a masked core, `zero` takes zeros for the bytes, "
    "and with `reseed` they seed the mask generator.",
)  # fmt: skip
LOAD = Instruction(
    "LOAD", 8, "load", _LOAD,
    "Reads bytes once and sends them to any of a sponge, a sampler and the store unit. Where "
    "loads can trail, `trails` reads the stash behind the store unit's only instruction.",
)  # fmt: skip
LOAD_SELECT = Instruction(
    "LOAD_SELECT", 9, "load", _LOAD,
    "The same, from 32 bytes further on unless the secret flag is set. `offset` is a multiple of "
    "64 bytes.",
)  # fmt: skip
LOAD_CHOICES = Instruction(
    "LOAD_CHOICES", 16, "load", _LOAD,
    "A masked core reads two shared secrets, and passes on the second unless a secret comparison "
    "has failed.",
)  # fmt: skip
LITERAL = Instruction(
    "LITERAL", 10, "load", _LITERAL,
    "Absorbs `count` bytes of `low`, `high`. With `prefix`, the bytes are ML-DSA's domain "
    "separator and context length. Another `form` gives SP 800-185's encoding of the length of "
    "`buffer`, which may not exceed `low`, `high`, or the attributes of the target slot's key.",
)  # fmt: skip
STORE = Instruction(
    "STORE", 11, "store", _STORE,
    "Moves bytes from `source` to `sink`. With `reveal`, a masked sponge's first 32 are unmasked, "
    "or all if they fill a whole buffer. `shares` tells a guard that the bytes are shares.",
)  # fmt: skip
PACK = Instruction(
    "PACK", 12, "store", _PACK,
    "Encodes or checks `src`. `index` is the polynomial's place in the hint vector.",
)  # fmt: skip
LADDER = Instruction(
    "LADDER", 24, "curve", _LADDER,
    "X25519 of the scalar in bytes 0 to 31 of `CURVE` and the u in bytes 32 to 63, which `base` "
    "first sets to 9. Only bytes 64 to 95 can be read, and they get the result. With `checks`, a "
    "result of zero sets the reject flag.",
)  # fmt: skip
BRANCH = Instruction(
    "BRANCH", 13, "sequencer", _BRANCH,
    "Jumps to `target` on a public condition. `FRAGMENT` holds if more of the message follows, "
    "and then first waits for the host to supply it.",
)  # fmt: skip
CALL = Instruction(
    "CALL", 14, "sequencer", _CALL,
    "Runs the `words` instructions at `target` and comes back. They hold no BRANCH or CALL.",
)  # fmt: skip
CONTROL = Instruction(
    "CONTROL", 15, "sequencer", _CONTROL,
    "`WAIT` only waits. `RETRY` clears the reject flag and adds `value` to the counter, which "
    "ends the command at 2¹⁵. `HINT_LIMIT` sets ω. `REQUIRE` ends with error `value` if the "
    "reject flag is set, and `FAIL` always. `END` gives a valid verdict and wipes 16 × `value` "
    "rows.",
)  # fmt: skip

INSTRUCTIONS = (
    TRANSFORM, MAC, MAC_EVEN, MAC_ODD, SCALE, SAMPLE, UNPACK, LOAD, LOAD_SELECT, LITERAL,
    STORE, PACK, BRANCH, CALL, CONTROL, LOAD_CHOICES, MAC_PAIR, MAC_CROSS, LADDER,
)  # fmt: skip
