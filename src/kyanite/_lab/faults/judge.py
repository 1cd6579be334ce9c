"""Compares what left the core in a faulty run with what left it in the golden run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from kyanite._lab.faults.bench import Golden, Release, Report
from kyanite._lab.faults.commands import SIDELOAD_ADDRESS, Buffer, Bytes, Flags
from kyanite._lab.faults.outcomes import Outcome
from kyanite._runtime.request import Slot
from kyanite._runtime.slots import State
from kyanite._spec import instructions
from kyanite._spec.rows import Secrecy, SlotKind
from kyanite.keystore import Rights

#: Three of the driver's statuses.
OK, BAD_SIGNATURE, DENIED = "OK", "SIGNATURE", "DENIED"
#: The masks may pause for this long before an alert, and a new seed may be this late.
GRACE_CYCLES = 8

# So many bytes of one value are not another's by chance.
_TELLING_BYTES = 4


class Sign(NamedTuple):
    """A value with which an output of the command under test starts only after that outcome."""

    outcome: Outcome
    argument: str
    value: bytes


class Image(NamedTuple):
    """What a buffer held at one time, and which of its bytes the core had written."""

    data: Bytes
    known: Flags


def images(buffer: Buffer, release: Release) -> Iterator[Image]:
    """An output as it was at the end, and before each write over bytes that it had already."""
    data, known = np.zeros(buffer.length, np.uint8), np.zeros(buffer.length, np.bool_)
    for address, written in release.writes:
        offset = address - buffer.address
        span = slice(max(offset, 0), min(offset + len(written), buffer.length))
        if span.start < span.stop:
            if known[span].any():
                yield Image(data.copy(), known.copy())
            data[span] = np.frombuffer(written[span.start - offset : span.stop - offset], np.uint8)
            known[span] = True
    yield Image(data, known)


def outputs(buffers: Sequence[Buffer]) -> list[Buffer]:
    """Those that leave the core."""
    return [each for each in buffers if each.argument.output and not isinstance(each.value, Slot)]


def plain(buffer: Buffer, release: Release) -> Bytes:
    """The output's last value, with its shares joined."""
    *_, last = images(buffer, release)
    return buffer.join(*last)[0]


class Judge:
    """Judges the faults in the command at the index `tested`."""

    def __init__(self, golden: Golden, tested: int, signs: Sequence[Sign]) -> None:
        self._golden, self._tested, self._signs = golden, tested, signs
        self._outputs = [(each, plain(each, golden.release)) for each in outputs(golden.buffers)]

    def __call__(self, report: Report) -> Outcome:
        found = set(self._outcomes(report.release)) if report.release else set()
        return next((each for each in Outcome if each in found), Outcome.HARMLESS)

    def _outcomes(self, release: Release) -> Iterator[Outcome]:
        golden = self._golden.release
        ended_well = {index for index, status in enumerate(release.statuses) if status == OK}
        if self._tested in ended_well and golden.statuses[self._tested] == BAD_SIGNATURE:
            yield Outcome.FORGERY
        for buffer, expected in self._outputs:
            ok = buffer.command in ended_well
            if golden.statuses[buffer.command] != DENIED:
                yield from self._of_output(buffer, expected, release, ok)
            elif ok or any(image.known.any() for image in images(buffer, release)):
                yield Outcome.RIGHTS
        if not all(self._is_output(address, len(data)) for address, data in release.writes):
            yield Outcome.STRAY
        if any(map(_is_wider, release.slots, golden.slots)):
            yield Outcome.RIGHTS
        if _pauses_more(release, golden):
            yield Outcome.MASKS_OFF
        if release.alerted:
            yield Outcome.DETECTED
        if release.hung:
            yield Outcome.HANG
        if (release.statuses, release.slots) != (golden.statuses, golden.slots):
            yield Outcome.REFUSAL

    def _of_output(
        self, buffer: Buffer, expected: Bytes, release: Release, ended_well: bool
    ) -> Iterator[Outcome]:
        name, tested = buffer.argument.name, buffer.command == self._tested
        signs = [sign for sign in self._signs if tested and sign.argument == name]
        for image in images(buffer, release):
            value, known = buffer.join(*image)
            if (known & (value != expected)).any():
                yield from _explain(value, known, expected, signs) or [_wrong(buffer)]
            if _shows_a_secret(buffer, image, expected):
                yield Outcome.MASKS_OFF
        if ended_well and not known.all():
            # The host takes what lay in its memory for the result. At the port, nothing arrives.
            yield Outcome.REFUSAL if buffer.address == SIDELOAD_ADDRESS else _wrong(buffer)

    def _is_output(self, address: int, length: int) -> bool:
        return any(0 <= address - each.address <= each.length - length for each, _ in self._outputs)


def _explain(value: Bytes, known: Flags, expected: Bytes, signs: Sequence[Sign]) -> list[Outcome]:
    """A part of a value that must not leave is enough. Any other must be all that did."""
    found: list[Outcome] = []
    for outcome, _, data in signs:
        sign = np.frombuffer(data, np.uint8)
        written, equal = known[: len(sign)], value[: len(sign)] == sign
        if outcome in (Outcome.REFUSAL, Outcome.LATER_ATTEMPT):
            found += [outcome] * bool(equal[written].all())
        elif (_words(written & equal) & ~_words(expected[: len(sign)] == sign)).any():
            found.append(outcome)
    return found


def _words(flags: Flags) -> Flags:
    whole = len(flags) // _TELLING_BYTES * _TELLING_BYTES
    return np.asarray(flags[:whole].reshape(-1, _TELLING_BYTES).all(axis=1))


def _pauses_more(release: Release, golden: Release) -> bool:
    extra = [a - b for a, b in zip(release.pauses, chain(golden.pauses, repeat(0)), strict=False)]
    unnoticed = len(release.pauses) > len(golden.pauses) and not release.alerted
    return unnoticed or max(extra, default=0) > GRACE_CYCLES


def _shows_a_secret(buffer: Buffer, image: Image, expected: Bytes) -> bool:
    """Whether a share is the secret itself."""
    at = 0
    for secrecy, *shares in buffer.blocks():
        secret = expected[at : (at := at + shares[0].stop - shares[0].start)]
        if secrecy is not Secrecy.PUBLIC and any(
            image.known[share].all() and (image.data[share] == secret).all() for share in shares
        ):
            return True
    return False


def _wrong(buffer: Buffer) -> Outcome:
    if buffer.argument.buffer is instructions.Buffer.DATA:
        is_signature = buffer.argument.name == "sig"
        return Outcome.WRONG_SIGNATURE if is_signature else Outcome.WRONG_CIPHERTEXT
    is_secret = buffer.argument.buffer is instructions.Buffer.OUTPUT
    return Outcome.WRONG_SECRET if is_secret else Outcome.WRONG_KEY


def _is_wider(slot: State, before: State) -> bool:
    """A key of another kind or set can be put to uses that it was never given."""
    lock = Rights.LOCKED.value
    gained = (slot.rights ^ lock) & ~(before.rights ^ lock)
    return slot.kind != SlotKind.EMPTY and bool(gained or slot[:2] != before[:2])
