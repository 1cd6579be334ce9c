"""The rules for byte strings: what may be read and written, and what is secret."""

from __future__ import annotations

from kyanite._asm.errors import refuse
from kyanite._asm.ir import Bytes
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer

WORD_BYTES = 8  # of the widest profile, so that a program that assembles for one does for all

_SECRET_BUFFERS = (Buffer.PRIVATE_KEY, Buffer.SEED)
_LONGEST_SPAN = (isa.LONG_LENGTH - 1) * isa.LONG_UNIT


def place(data: Bytes) -> dict[str, int]:
    """The operands that say where bytes start."""
    if data.offset % isa.OFFSET_UNIT:
        raise refuse(f"offset {data.offset} is not a multiple of {isa.OFFSET_UNIT} bytes")
    return {"buffer": data.buffer, "offset": data.offset // isa.OFFSET_UNIT}


def span(data: Bytes) -> dict[str, int]:
    """Those, and their length."""
    length = len(data)
    if length > _LONGEST_SPAN:
        raise refuse(f"one step moves at most {_LONGEST_SPAN} bytes, not {length}; split them")
    if length >= isa.LONG_LENGTH:
        if length % isa.LONG_UNIT:
            raise refuse(f"length {length} is not a multiple of {isa.LONG_UNIT} bytes")
        length = isa.LONG_LENGTH + length // isa.LONG_UNIT
    return {**place(data), "length": length}


def require_whole_words(data: Bytes, what: str) -> None:
    if len(data) % WORD_BYTES:
        raise refuse(f"{what} must be a multiple of {WORD_BYTES} bytes long, not {len(data)}")


def first_gap(data: Bytes, parts: list[Bytes]) -> int | None:
    """The offset of the first byte of `data` that none of the parts covers."""
    at = data.offset
    for start, length in sorted((part.offset, len(part)) for part in parts if part.overlaps(data)):
        if start <= at:
            at = max(at, start + length)
    return at if at < data.offset + len(data) else None


class Memory:
    """What a program has done to the stash and to the host's buffers so far."""

    def __init__(self) -> None:
        self._secrets: list[Bytes] = []
        self._public: list[Bytes] = []
        self._read: list[Bytes] = []
        self._written: list[Bytes] = []
        self._before_attempts: list[Bytes] | None = None

    @property
    def in_attempts(self) -> bool:
        return self._before_attempts is not None

    def begin_attempts(self) -> None:
        self._before_attempts = [data for data in self._written if data.buffer == Buffer.STASH]

    def publish(self, data: Bytes) -> None:
        self._public.append(data)

    def conceal(self, data: Bytes) -> None:
        self._secrets.append(data)
        self._public = [known for known in self._public if not known.overlaps(data)]

    def is_secret(self, data: Bytes) -> bool:
        if first_gap(data, self._public) is None:
            return False
        return data.buffer in _SECRET_BUFFERS or any(map(data.overlaps, self._secrets))

    def read(self, data: Bytes) -> None:
        if data.buffer in isa.SCRATCH_BUFFERS:
            if first_gap(data, self._written) is not None:
                raise refuse("reads stash bytes that nothing has written")
        elif self.in_attempts:
            raise refuse(f"reads {data.buffer.name} in every attempt: the host could change it")
        elif data in self._read or any(map(data.overlaps, self._read)):
            raise refuse(f"reads {data.buffer.name} twice: the host could change it")
        else:
            self._read.append(data)

    def write(self, data: Bytes, secret: bool) -> None:
        if data.buffer == Buffer.STASH:
            require_whole_words(data, "what goes into the stash")
        # A retry cuts an attempt off at no fixed point, so attempts cannot hand bytes on.
        if any(map(data.overlaps, self._before_attempts or [])):
            raise refuse("overwrites stash bytes from before the first attempt")
        self._written.append(data)
        if secret:
            self.conceal(data)
