"""Every program that ships, as linked words, and those words with a wait changed."""

import contextlib
import functools
from typing import NamedTuple

from kyanite import _programs, _waits
from kyanite._asm.image import Image
from kyanite._programs import shipped
from kyanite._spec import format1
from kyanite._spec import instructions as isa
from kyanite._spec.operations import OPERATIONS
from kyanite._spec.profiles import PROFILES, Profile
from kyanite.errors import UnsupportedAlgorithm
from support.places import TESTS

_WAIT_BITS = 0x3F << isa.PAYLOAD_BITS
_BY_NAME = {instruction.name: instruction for instruction in isa.INSTRUCTIONS}


class Linked(NamedTuple):
    name: str
    profile: Profile
    words: tuple[int, ...]
    entry: int = 0
    command: tuple[int, int] | None = None  # its operation code and set, if it is in ROM

    @property
    def key_inside(self):
        return bool(self.command) and _waits.key_may_be_inside(self.command[0])


def wait_of(word):
    unit, count = divmod((word & _WAIT_BITS) >> isa.PAYLOAD_BITS, 4)
    return isa.Unit(unit), count


def with_wait(words, address, unit=isa.Unit.NONE, count=0):
    word = words[address] & ~_WAIT_BITS | (unit << 2 | count) << isa.PAYLOAD_BITS
    return (*words[:address], word, *words[address + 1 :])


def in_rom(profile):
    rom = _programs.rom(profile)
    words = tuple(line.encode() for line in rom.lines)
    names = {row.code: row.name for row in OPERATIONS}
    return [
        Linked(f"{profile.name}: {names[code]}, set {level}", profile, words, entry, (code, level))
        for (code, level), entry in rom.entries.items()
    ]


def loadable(profile, names):
    """Those of the named programs that the profile includes."""
    programs = []
    for name in names:
        with contextlib.suppress(UnsupportedAlgorithm):
            words = shipped.assemble(profile, name)[0].words
            programs.append(Linked(f"{profile.name}: {name}", profile, words))
    return programs


def _from_format_1(word):
    name, fields = format1.INSTRUCTIONS[word >> 32]
    wait, operands = (isa.Unit[format1.UNITS[word >> 29 & 7]], word >> 27 & 3), {}
    for operand, bits in fields.items():
        word, operands[operand] = divmod(word, 1 << bits)
    operands.pop("unused", None)
    return _BY_NAME[name].encode(wait, **operands)


@functools.cache
def released():
    """The stored programs, as the hardware translates them when they are loaded."""
    programs = []
    for path in sorted((TESTS / "released").rglob("*.kyp")):
        image = Image.from_bytes(path.read_bytes())
        old = not max(image.words) >> format1.WORD_BITS
        words = tuple(map(_from_format_1, image.words)) if old else image.words
        programs.append(Linked(str(path.relative_to(TESTS)), PROFILES[image.profile], words))
    return programs
