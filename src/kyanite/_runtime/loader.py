"""Runs assembled programs through sw/driver/kyanite_program.h, and loads each when it is needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from kyanite._asm.image import Image
from kyanite._runtime.binding import Input
from kyanite._runtime.device import Device, Message, Result, find_profile
from kyanite._runtime.request import Request
from kyanite._spec.instructions import Buffer
from kyanite._spec.operations import BY_NAME, public, reads, up_to, writes
from kyanite._spec.rows import ANY_LENGTH, Row
from kyanite.errors import AccessDenied, InputError, UnsupportedAlgorithm

_RAM = "program RAM"


def require_profile(image: Image, profile: str) -> None:
    """Refuse a program that was scheduled for other hardware."""
    if not find_profile(profile).program_ram:
        raise UnsupportedAlgorithm(f"profile {profile} has no program RAM")
    if image.profile != profile:
        mismatch = f"the program was assembled for {image.profile}, not {profile}"
        raise UnsupportedAlgorithm(f"{mismatch}; assemble it again")


def run(
    device: Device,
    image: Image,
    inputs: Mapping[str, bytes],
    message: Message | None = None,
    name: str = "the program",
) -> Result[dict[str, bytes]]:
    """The program's outputs. The cycles leave out the loading."""
    given = sorted([*inputs, *["message"] * (message is not None)])
    wanted = sorted([*image.inputs, *["message"] * image.takes_message])
    if given != wanted:
        lists = (", ".join(names) or "nothing" for names in (wanted, given))
        raise InputError("{} takes {}, but was given {}".format(name, *lists), "argument")

    values = {**inputs, **({} if message is None else {"message": message})}
    request = Request(row_of(image), 0, values)
    request.algorithm = name
    with device.lock, device.sequence():
        stored = load(device, image)
        try:
            return device.complete(request, stored)
        except UnsupportedAlgorithm:
            # The core took the image, so this is the program's own verdict.
            raise UnsupportedAlgorithm(f"{name} does not support this input") from None


def lock(device: Device, image: Image) -> None:
    """Load a program, and refuse every other until a reset."""
    with device.lock, device.sequence():
        load(device, image)
        device.call("program_lock", _RAM)


def row_of(image: Image) -> Row:
    """The table's row for loaded programs, with the arguments of this one."""
    arguments = [
        direction(name, Buffer[name.upper()], public(length))
        for direction, buffers in ((reads, image.inputs), (writes, image.outputs))
        for name, length in buffers.items()
    ]
    arguments += [reads("message", Buffer.MESSAGE, up_to(ANY_LENGTH))] * image.takes_message
    return replace(BY_NAME["run_program"], arguments=tuple(arguments))


def load(device: Device, image: Image) -> Input:
    """Only the core is asked what it holds: a note kept here would not survive an interrupt."""
    require_profile(image, device.profile)
    stored = Input(image.to_bytes())
    try:
        device.call("program_check", _RAM, stored)
    except InputError:
        try:
            device.call("program_load", _RAM, stored)
        except AccessDenied:
            raise AccessDenied(f"the {_RAM} of {device.profile} is locked until a reset") from None
    return stored
