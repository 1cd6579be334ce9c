"""Estimates of how long instructions take. They guide the schedule and never affect a result.

Each unit has a cost model here, and a profile gets those of the units that it lists.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from kyanite._asm.ir import Op, Word
from kyanite._spec import instructions as isa
from kyanite._spec.formats import DECODINGS, ENCODINGS, DecodeFormat, DecodeKind, EncodeFormat
from kyanite._spec.profiles import Profile
from kyanite._spec.saber_formats import Q_BITS
from kyanite._spec.units import Arithmetic, Channel, Packer, Sampler, Sponge

LANE_LATENCY = 13
HANDOVER = 3  # from a retirement to the start of an instruction that waited for it
_MASKED_PERMUTATION = 126
_MASKED_PASS = 128  # the masked sampler and packer take a word a cycle
_KEPT_HALF_BYTES = {2: 15, 4: 9}  # of 16, by η
_RATES = {isa.Function.SHA3_512: 72, isa.Function.SHAKE128: 168}
_TYPICAL_MESSAGE = 32
_BUFFERED_WORDS = 3  # between the load unit and a sampler's pipeline
_NOISE = (DecodeKind.KEM_BINOMIAL, DecodeKind.DSA_BOUNDED)  # a wide row takes it at twice the pace
_LADDER = 31_900


@dataclass(frozen=True)
class Cost:
    """Cycles from an operation's start."""

    busy: int  # until its units can start another
    done: int  # until an operation on another unit can use its result
    buffered: int = 0  # how much sooner the load unit is free, since a sampler has its last words

    def holds(self, unit: isa.Unit) -> int:
        return self.busy - self.buffered * (unit is isa.Unit.LOAD)


# The arithmetic.


def layer_steps(profile: Profile, dsa: bool) -> int:
    """The cycles of one layer of a transform."""
    return (128 if dsa else 64) // profile.lanes


def pairs_transforms(profile: Profile, dsa: bool) -> bool:
    """Whether two transforms should interleave, since one alone leaves the lanes idle."""
    return profile.arithmetic is Arithmetic.LANES and layer_steps(profile, dsa) < LANE_LATENCY


def _lanes(profile: Profile, op: Op) -> Cost:
    first, count = op.words[0], len(op.words)
    dsa = first.reads[0].dsa
    steps = layer_steps(profile, dsa)
    if first.instruction is not isa.TRANSFORM:
        # A pointwise pass retires with its first row.
        return Cost(2 * steps, LANE_LATENCY + HANDOVER)
    spans = [max(steps >> layer, 1) for layer in range(2 * first.number("begun"), 7 + dsa)]
    lags = [min(a, b) if a != b else 0 for a, b in pairwise(spans)]
    last = count * steps + max(LANE_LATENCY - steps, 0)
    busy = sum(max(count * steps, LANE_LATENCY + lag) for lag in lags) + last
    if profile.completes_inverse and first.number("inverse"):
        # Others can follow its last layer, unless the addend takes their banks.
        early = 0 if op.words[-1].polys("addend") else steps
        return Cost(busy + count, busy + count - early + LANE_LATENCY + HANDOVER)
    return Cost(busy, busy + LANE_LATENCY + HANDOVER)


def _shuffled_lanes(profile: Profile, op: Op) -> Cost:
    """Each pass drains the pipeline."""
    first = op.words[0]
    dsa = first.reads[0].dsa
    steps, drain = layer_steps(profile, dsa), LANE_LATENCY - 1
    layered = first.instruction is isa.TRANSFORM
    busy = (7 + dsa) * (steps + drain) if layered else 2 * steps + drain
    return Cost(busy, busy + HANDOVER)


def _halved_lanes(profile: Profile, op: Op) -> Cost:
    """ML-DSA drains the pipeline only around a transform's widest layer."""
    first = op.words[0]
    if first.number("prompt"):
        return _lanes(profile, op)
    if not first.reads[0].dsa:
        return _shuffled_lanes(profile, op)
    steps, drain = layer_steps(profile, dsa=True), LANE_LATENCY - 1
    busy = 8 * steps + 6 + 2 * drain if first.instruction is isa.TRANSFORM else 2 * steps + 1
    return Cost(busy, busy + drain + HANDOVER)


def _multiplier(steps: int, profile: Profile, op: Op) -> Cost:
    """A product takes `steps` cycles at a width of 256."""
    rows = 256 // profile.lanes
    if op.words[0].instruction is isa.SCALE:
        return Cost(rows + 8, rows + 8 + HANDOVER)
    busy = max(steps * 256 // profile.multiplier_width, 2 * rows + 8)
    return Cost(busy, busy)


_ARITHMETIC: dict[Arithmetic, Callable[[Profile, Op], Cost]] = {
    Arithmetic.LANES: _lanes,
    Arithmetic.SHUFFLED_LANES: _shuffled_lanes,
    Arithmetic.HALVED_LANES: _halved_lanes,
    Arithmetic.SCHOOLBOOK: lambda profile, op: _multiplier(256, profile, op),
    Arithmetic.KARATSUBA: lambda profile, op: _multiplier(27, profile, op),
}


# The sponges.


def _channel(profile: Profile, op: Op) -> Channel:
    """One of those that can serve the operation, which are all alike."""
    return next(each for each in profile.channels if (each.sponge is Sponge.MASKED) == op.shared)


def _permutation(profile: Profile, sponge: Sponge) -> int:
    if sponge is Sponge.FOLDED:
        # Nothing overlaps it, so a block's way in or out counts too: about 20 lanes.
        return (25 + 20) * profile.keccak_fold
    return _MASKED_PERMUTATION if sponge is Sponge.MASKED else 24 // profile.keccak_rounds + 1


def first_block(profile: Profile, op: Op) -> int:
    """From the end of a message to its first output."""
    return _permutation(profile, _channel(profile, op).sponge) + 4


def rate_bytes(word: Word) -> int:
    """The block of the sponge function that a word feeds."""
    return _RATES.get(isa.Function(word.number("hash")), 136)


# The samplers and the packers.


def _beats(profile: Profile, whole_words: bool, width: int) -> int:
    """A polynomial's time in a sampler or the packer, which the byte stream may limit."""
    words = 256 if whole_words else 128
    return max(words // profile.codec_words, 32 * width // profile.bus_bytes)


def _modular_sampler(profile: Profile, word: Word) -> int:
    row = DECODINGS[DecodeFormat(word.number("format"))]
    if profile.channels[0].sponge is Sponge.WIDE:
        bus_bytes = profile.bus_bytes * (2 if word.instruction is isa.SAMPLE else 1)
        profile = replace(profile, bus_bytes=bus_bytes, codec_words=2 * profile.codec_words)
    if row.kind == DecodeKind.DSA_BALL:
        return _beats(profile, True, 0) + row.weight * 7 // 3 + 17
    beats = _beats(profile, row.dsa, row.width)
    if row.kind == DecodeKind.KEM_UNIFORM:
        beats = beats * 5 // 4
    if row.kind in _NOISE and profile.lanes >= 2 * profile.codec_words:
        beats //= 2
    squeezing = row.blocks * (_permutation(profile, profile.channels[0].sponge) + 1)
    return max(beats + 8, squeezing) if word.instruction is isa.SAMPLE else beats + 13


def _saber_codec(profile: Profile, word: Word) -> int:
    return _beats(profile, True, Q_BITS) + (8 if word.instruction is isa.SAMPLE else 12)


def _masked_sampler(_: Profile, word: Word) -> int:
    row = DECODINGS[DecodeFormat(word.number("format"))]
    if row.kind == DecodeKind.DSA_BOUNDED:
        return 256 * 16 // _KEPT_HALF_BYTES[row.value] + _MASKED_PERMUTATION
    if row.dsa:
        return max(row.blocks * _MASKED_PERMUTATION, 2 * _MASKED_PASS + 56)
    if row.width == 12:
        return 2 * _MASKED_PASS + 16
    return max(row.blocks * _MASKED_PERMUTATION, _MASKED_PASS + 24)


def _modular_packer(profile: Profile, word: Word) -> int:
    row = ENCODINGS[EncodeFormat(word.number("format"))]
    return _beats(profile, row.dsa, row.width) + (8 if profile.chained_packs else 12)


def _masked_packer(_: Profile, word: Word) -> int:
    """The depth of its gadgets is a part of its time."""
    row, sharing = ENCODINGS[EncodeFormat(word.number("format"))], word.number("sharing")
    width = row.width
    if row.dsa:
        return 2 * _MASKED_PASS + (20 if sharing == isa.Sharing.PUBLIC else 44)
    if width == 12:
        return _MASKED_PASS * (1 + (sharing == isa.Sharing.KEPT)) + 18
    return max(_MASKED_PASS, 16 * width * (sharing == isa.Sharing.COMPARED)) + 44


_CODECS: dict[Sampler | Packer, Callable[[Profile, Word], int]] = {
    Sampler.MODULAR: _modular_sampler,
    Sampler.SABER: _saber_codec,
    Sampler.WORDS: _modular_sampler,
    Sampler.MASKED: _masked_sampler,
    Packer.MODULAR: _modular_packer,
    Packer.SABER: _saber_codec,
    Packer.WORDS: _modular_packer,
    Packer.MASKED: _masked_packer,
}


# The load and store units, which every profile has.


def _load(profile: Profile, op: Op, word: Word) -> int:
    length = 0 if word.instruction is isa.LITERAL else sum(map(len, op.loads)) or _TYPICAL_MESSAGE
    beats = length // profile.bus_bytes
    if word.operands.get("absorb"):
        blocks = length // rate_bytes(word)
        permutation = _permutation(profile, _channel(profile, op).sponge)
        beats = max(beats + 2 * blocks, blocks * permutation)
    inside = word.operands.get("buffer", isa.Buffer.STASH) == isa.Buffer.STASH
    return beats + (8 if inside or profile.staging_rows else 11)


def _store(profile: Profile, word: Word) -> int:
    length = word.number("length")
    if length >= isa.LONG_LENGTH:
        length = (length - isa.LONG_LENGTH) * isa.LONG_UNIT
    bytewise = word.number("source") == isa.Source.HINTS or word.number("sink") == isa.Sink.HINTS
    return 6 + (length if bytewise else length // profile.bus_bytes)


def _cycles(profile: Profile, op: Op, word: Word) -> int:
    if word.instruction.unit == "sampler":
        return _CODECS[_channel(profile, op).sampler](profile, word)
    if word.instruction is isa.PACK:
        return _CODECS[profile.packer](profile, word)
    if word.instruction is isa.LADDER:
        return _LADDER
    if word.instruction is isa.STORE:
        return _store(profile, word)
    return _load(profile, op, word) if word.instruction.unit == "load" else 1


def cost(profile: Profile, op: Op) -> Cost:
    """What one operation costs if nothing holds it up."""
    if op.words[0].instruction.unit == "lanes":
        return _ARITHMETIC[profile.arithmetic](profile, op)
    by_unit: dict[str, int] = {}
    for word in op.words:
        unit = word.instruction.unit
        by_unit[unit] = by_unit.get(unit, 0) + _cycles(profile, op, word)
    busy = max(by_unit.values())
    if set(by_unit) == {"sequencer"}:
        return Cost(busy, busy)
    words = sum(map(len, op.loads)) // profile.bus_bytes
    buffered = 0
    if {"load", "sampler"} <= set(by_unit) and 0 < words <= 2 * _BUFFERED_WORDS:
        buffered = min(busy * _BUFFERED_WORDS // words, busy - by_unit["load"])
    return Cost(busy, busy + HANDOVER + (4 if "sampler" in by_unit else 0), buffered)
