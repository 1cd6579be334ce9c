"""Assembles a program for the program RAM, and works out which buffers it takes."""

from __future__ import annotations

import inspect
from functools import partial

from kyanite import _waits
from kyanite._asm import recipe
from kyanite._asm.emit import Line, emit
from kyanite._asm.errors import AssemblyError, blaming_line_of
from kyanite._asm.fusion import fuse
from kyanite._asm.image import Image, Origin
from kyanite._asm.ir import Bytes, Listing
from kyanite._asm.memory import first_gap
from kyanite._asm.rom import Source, fold
from kyanite._asm.schedule import Schedule
from kyanite._spec import instructions as isa
from kyanite._spec.instructions import Buffer
from kyanite._spec.profiles import Profile
from kyanite.errors import UnsupportedAlgorithm


def assemble(profile: Profile, source: Source, shipped: str = "") -> tuple[Image, list[Line]]:
    """The program, and its instructions with their source lines. `shipped` is its name, if any."""
    if not profile.program_ram:
        raise UnsupportedAlgorithm(f"profile {profile.name} has no program RAM")
    program = _record(profile, source)
    listing = program.listing
    if shipped:  # a user's program may count on tiles that a fused pass cannot reach
        fuse(profile, listing)
    lines = emit(Schedule(profile, listing))
    inputs, outputs = _buffers(listing)
    if len(lines) > isa.PROGRAM_WORDS:
        lines = fold(lines)
    if len(lines) > isa.PROGRAM_WORDS:
        where = next(line.source for line in lines[isa.PROGRAM_WORDS :: -1] if line.source)
        size = f"{len(lines)} words on {profile.name}"
        raise AssemblyError(f"{where}: the program takes {size}, and {isa.PROGRAM_WORDS} fit")
    takes_message = any(data.buffer == Buffer.MESSAGE for op in listing.ops for data in op.loads)
    words = tuple(line.encode() for line in lines)
    try:
        _waits.check_program(profile, words, [line.source for line in lines])
    except _waits.Hazard as hazard:
        raise AssemblyError(str(hazard)) from None
    stored_recipe = recipe.pack({"shipped": shipped}) if shipped else program.recipe
    origin = Origin.today(profile.name, stored_recipe)
    return Image(profile.name, inputs, outputs, takes_message, words, origin), lines


def _record(profile: Profile, source: Source) -> recipe.Recording:
    function = source.func if isinstance(source, partial) else source
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        raise TypeError(f"a program must be a function, not {type(function).__name__}")
    program = recipe.Recording(profile)
    program.checks_types = True
    with blaming_line_of(function.__code__.co_filename, function.__code__.co_firstlineno):
        source(program)
        if not program.listing.tasks:
            raise ValueError("the program has no steps")
    return program


def _buffers(listing: Listing) -> tuple[dict[str, int], dict[str, int]]:
    """The length of each input and of each output."""
    declared: dict[Buffer, tuple[Bytes, str]] = {}
    for data, where in listing.buffers:
        if data.buffer >= Buffer.MESSAGE:
            cause = f"{data.buffer.name} has no fixed length; hash `microcode.MESSAGE` instead"
            raise AssemblyError(f"{where}: {cause}")
        if data.length is None:
            raise AssemblyError(f"{where}: {data.buffer.name} needs a length")
        earlier, line = declared.setdefault(data.buffer, (data, where))
        if earlier != data:
            raise AssemblyError(f"{where}: {data.buffer.name} has {len(earlier)} bytes at {line}")

    inputs, outputs = {}, {}
    for buffer, (data, where) in sorted(declared.items()):
        writers = [op for op in listing.ops if any(map(data.overlaps, op.stores))]
        if not writers:
            inputs[buffer.name.lower()] = len(data)
        elif any(data.overlaps(part) for op in listing.ops for part in op.loads):
            raise AssemblyError(f"{writers[0].source}: writes to {buffer.name}, which is an input")
        elif (gap := first_gap(data, [part for op in writers for part in op.stores])) is not None:
            raise AssemblyError(f"{where}: nothing writes byte {gap} of {buffer.name}")
        else:
            outputs[buffer.name.lower()] = len(data)
    return inputs, outputs
