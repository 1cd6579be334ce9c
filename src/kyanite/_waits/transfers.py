"""The instructions of the load unit, the store unit and the samplers.

The facts are those of rtl/units/transfer, and of each kind of sponge, sampler and packer.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from typing import Any, NamedTuple, TypeVar

from kyanite._spec import instructions as isa
from kyanite._spec.formats import DECODINGS, ENCODINGS, DecodeKind, Decoding, EncodeKind, Encoding
from kyanite._spec.instructions import Absorb, Buffer, PackSink, Sharing, Sink, Source, Unit
from kyanite._spec.profiles import Profile
from kyanite._spec.saber_formats import SABER_DECODINGS, SABER_ENCODINGS
from kyanite._spec.units import Channel, Packer, Sampler, Sponge
from kyanite._waits import curve, places
from kyanite._waits.job import Job, Tile, digest, to_sampler, to_store, whole_words
from kyanite._waits.places import Places
from kyanite._waits.words import Malformed, Word, length_in_bytes, unknown

_Format = TypeVar("_Format", Decoding, Encoding)
_BYTES_PER_BIT = 32  # of a field's width, in a polynomial of 256
_CHOICE_BYTES = 32


class _Absorbing(NamedTuple):
    writes: bool
    ends_message: bool = False
    seeds: bool = False


class _End(NamedTuple):
    """What a source or a sink adds to an instruction of the store unit."""

    takes_digest: bool = False
    takes_load: bool = False
    reads: Places = 0
    raises: Places = 0
    writes: bool = False
    mirrors: bool = False


_ABSORBS = {
    Absorb.NONE: _Absorbing(False),
    Absorb.MORE: _Absorbing(True),
    Absorb.LAST: _Absorbing(True, ends_message=True),
    Absorb.SEED: _Absorbing(True, seeds=True),
    Absorb.CSHAKE: _Absorbing(True, ends_message=True),
    **dict.fromkeys((Absorb.BLOCK, Absorb.PUBLIC, Absorb.SHARE), _Absorbing(True)),
}
_SOURCES = {
    Source.SPONGE: _End(takes_digest=True),
    Source.LOAD: _End(takes_load=True),
    Source.MIXED: _End(takes_digest=True, takes_load=True),
    Source.HINTS: _End(reads=places.HINT_LIMIT),
}
_SINKS = {
    Sink.WRITE: _End(writes=True),
    Sink.COMPARE: _End(takes_load=True, raises=places.REJECT_FLAG),
    Sink.COMPARE_SECRET: _End(takes_load=True, raises=places.SECRET_FLAG),
    Sink.HINTS: _End(reads=places.HINT_LIMIT),
}
_PACK_SINKS = {
    PackSink.WRITE: _SINKS[Sink.WRITE],
    PackSink.COMPARE: _SINKS[Sink.COMPARE],
    PackSink.COMPARE_SECRET: _SINKS[Sink.COMPARE_SECRET],
    PackSink.MIRROR: _End(writes=True, mirrors=True),
}
# How many copies of its bytes the masked packer gives, and the flag that it raises.
_SHARINGS = {
    Sharing.PUBLIC: (1, 0),
    Sharing.KEPT: (2, 0),
    Sharing.REVEALED: (1, 0),
    Sharing.COMPARED: (1, places.SECRET_FLAG),
}
_NORMS = (EncodeKind.DSA_NORM, EncodeKind.DSA_LOW_NORM)
_BUFFERS = {Buffer.MASK_SEED: 0} | dict.fromkeys(isa.HOST_BUFFERS, places.HOST)

# These can raise the reject flag if a format's `value` is not zero, and the true ones always.
_CHECKS_VALUE = (DecodeKind.KEM_PLAIN, DecodeKind.SABER_SECRET)
# fmt: off
_DECODERS = {DecodeKind.KEM_WORDS: True} | dict.fromkeys((
    *_CHECKS_VALUE, DecodeKind.KEM_UNIFORM, DecodeKind.KEM_BINOMIAL, DecodeKind.KEM_DECOMPRESS,
    DecodeKind.SABER_PLAIN, DecodeKind.SABER_BINOMIAL, DecodeKind.SABER_OFFSET,
    DecodeKind.DSA_UNIFORM, DecodeKind.DSA_BOUNDED, DecodeKind.DSA_OFFSET, DecodeKind.DSA_SHIFTED,
    DecodeKind.DSA_BALL,
), False)
_ENCODERS = {
    EncodeKind.DSA_NORM: _End(raises=places.REJECT_FLAG),
    EncodeKind.DSA_LOW_NORM: _End(raises=places.REJECT_FLAG),
    EncodeKind.DSA_USE_HINT: _End(reads=places.HINT_LIMIT, raises=places.REJECT_FLAG),
    EncodeKind.DSA_HINT_MAKE: _End(reads=places.HINT_LIMIT, raises=places.REJECT_FLAG),
} | dict.fromkeys((
    EncodeKind.KEM_PLAIN, EncodeKind.KEM_COMPRESS, EncodeKind.KEM_WORDS, EncodeKind.SABER_ROUND,
    EncodeKind.DSA_OFFSET, EncodeKind.DSA_POWER2, EncodeKind.DSA_HIGH, EncodeKind.DSA_HINT_BASE,
), _End())
# fmt: on


def _format(word: Word, formats: Mapping[Any, _Format], kinds: Container[Any]) -> _Format:
    form = word.look_up("format", formats)
    if form.kind not in kinds:
        raise unknown(f"a format of the kind {form.kind.name}")
    return form


def _channel(profile: Profile, word: Word) -> tuple[int, Channel]:
    number = word.operands["sampler"]
    if number >= len(profile.channels):
        raise Malformed(f"uses channel {number}, which {profile.name} does not have")
    return number, profile.channels[number]


def _stash(profile: Profile, start: int, length: int) -> Places:
    if start + length > profile.stash_bytes:
        raise Malformed(f"reaches past the stash's {profile.stash_bytes} bytes")
    return places.stash(start, start + length)


def _buffer(profile: Profile, word: Word, length: int, key_inside: bool) -> Places:
    buffer, start = word.operands["buffer"], word.operands["offset"] * isa.OFFSET_UNIT
    if buffer == Buffer.STASH:
        return _stash(profile, start, length)
    if buffer == Buffer.CURVE:
        return curve.reached(profile, start, length, word.instruction.unit == "store")
    if buffer == Buffer.PRIVATE_KEY and key_inside:
        # A slot's key fills the stash from its top downwards.
        _stash(profile, start, length)
        top = profile.stash_bytes - start
        return places.HOST | places.stash(top - length, top)
    return word.look_up("buffer", _BUFFERS)


def load(profile: Profile, word: Word, key_inside: bool) -> Job:
    operands, (number, channel) = word.operands, _channel(profile, word)
    job, absorbing = Job(Unit.LOAD, sponge=number), word.look_up("absorb", _ABSORBS)
    if absorbing.writes:
        job.seeds = absorbing.seeds
        job.writes |= places.SPONGE_INPUT[number]
        job.reads |= places.MASKS * (channel.sponge is Sponge.MASKED)
    if absorbing.ends_message:
        job.gives += (digest(number),)
    if word.instruction is isa.LITERAL:
        return job

    length = given = length_in_bytes(operands["length"])
    if word.instruction is isa.LOAD_SELECT:
        job.reads |= places.SECRET_FLAG
        length += _CHOICE_BYTES
    if word.instruction is isa.LOAD_CHOICES:
        job.reads |= places.SECRET_FLAG | places.MASKS
        given //= 2
    job.reads |= _buffer(profile, word, length, key_inside)
    if operands["buffer"] in (Buffer.SEED, Buffer.PRIVATE_KEY) and profile.shares > 1:
        job.reads |= places.MASKS  # either may be a slot, which gives new shares

    if operands["to_sampler"]:
        job.gives += (to_sampler(number, given),)
    if operands["to_store"]:
        job.gives += (to_store(given),)
    if not given and (operands["to_sampler"] or operands["to_store"]):
        raise Malformed("sends a number of bytes that only the host knows")
    job.trails = bool(operands["trails"])
    if job.trails and not (profile.trailing_loads and operands["buffer"] == Buffer.STASH):
        raise Malformed(f"trails where {profile.name} cannot")
    job.flushes = profile.shares > 1 and not (absorbing.writes or job.gives)
    return job


def sampler(profile: Profile, word: Word, _: bool) -> Job:
    operands, (number, channel) = word.operands, _channel(profile, word)
    masked, saber = channel.sampler is Sampler.MASKED, channel.sampler is Sampler.SABER
    job = Job(Unit.SAMPLER0 + number, reads=places.MASKS * masked, sponge=number)
    if masked and operands.get("reseed"):
        job.writes, job.takes = places.MASKS, (to_sampler(number, None),)
        return job

    form = _format(word, SABER_DECODINGS if saber else DECODINGS, _DECODERS)
    job.whole_words = whole_words(profile, form.dsa)
    tile = Tile.of(profile, operands["dst"] | isa.SHARED_MEMORY, job.whole_words)
    job.writes, job.first_half = tile.places, tile.first_half
    if not masked and (_DECODERS[form.kind] or (form.kind in _CHECKS_VALUE and form.value)):
        job.raises = places.REJECT_FLAG

    if word.instruction is isa.UNPACK:
        if not (masked and operands["zero"]):
            job.takes = (to_sampler(number, _BYTES_PER_BIT * form.width * (1 + masked)),)
        return job
    if operands["begun"] and not (profile.completes_inverse and form.kind is DecodeKind.DSA_BALL):
        raise Malformed(f"begins a transform where {profile.name} cannot")
    job.writes |= places.SPONGE_OUTPUT[number]
    if saber:
        job.takes, job.leaves_open = (digest(number),), bool(operands["more"])
    else:
        # A replay hashes the seed again, so it is in use until the job is done.
        job.launches = True
        job.reads |= places.SPONGE_INPUT[number] | places.COUNTER * operands["add_counter"]
    return job


def store(profile: Profile, word: Word, key_inside: bool) -> Job:
    source, sink = word.look_up("source", _SOURCES), word.look_up("sink", _SINKS)
    length = length_in_bytes(word.operands["length"])
    job = Job(Unit.STORE, reads=source.reads | sink.reads, raises=sink.raises)
    if source.takes_digest:
        number, channel = _channel(profile, word)
        job.takes, job.may_be_empty = (digest(number),), not length
        job.writes |= places.SPONGE_OUTPUT[number]
        job.reads |= places.MASKS * (channel.sponge is Sponge.MASKED)
        # With nothing to wait for, it would release the sponge in the middle of the message.
        job.writes |= places.SPONGE_INPUT[number] * job.may_be_empty
    if source.takes_load or sink.takes_load:
        job.takes += (to_store(length),)
    # A guard keeps what is stored to MESSAGE for its second run, so no step of this one meets it.
    kept = profile.runs > 1 and word.operands["buffer"] == Buffer.MESSAGE
    if sink.writes and not kept:
        job.writes |= _buffer(profile, word, length, key_inside)
    job.leads = source.takes_digest and not (source.takes_load or sink.takes_load)
    return job


def pack(profile: Profile, word: Word, key_inside: bool) -> Job:
    formats = SABER_ENCODINGS if profile.packer is Packer.SABER else ENCODINGS
    form, sink = _format(word, formats, _ENCODERS), word.look_up("sink", _PACK_SINKS)
    whole, encoder = whole_words(profile, form.dsa), _ENCODERS[form.kind]
    tile = Tile.of(profile, word.operands["src"] | isa.SHARED_MEMORY, whole)
    job = Job(Unit.STORE, tile.places | encoder.reads, raises=encoder.raises, whole_words=whole)
    job.first_half = tile.first_half
    length = _BYTES_PER_BIT * form.width
    if profile.packer is Packer.MASKED:
        copies, flag = word.look_up("sharing", _SHARINGS)
        length *= copies
        job.reads |= places.MASKS
        if form.kind in _NORMS and word.operands["sharing"] != Sharing.PUBLIC:
            # The shared verdict is inside this unit, whose jobs keep their order.
            job.raises *= word.operands["sharing"] == Sharing.REVEALED
        else:
            job.raises |= flag
    if not length:
        return job

    job.raises |= sink.raises
    job.leads = not sink.takes_load
    if sink.takes_load:
        job.takes = (to_store(length),)
    if sink.writes:
        job.writes |= _buffer(profile, word, length, key_inside)
    if sink.mirrors:
        job.writes |= _stash(profile, word.operands["offset"] * isa.OFFSET_UNIT, length)
    return job
