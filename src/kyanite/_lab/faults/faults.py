"""One fault, and its name on the command line and in a campaign's file."""

from __future__ import annotations

import re
from typing import NamedTuple

from kyanite._lab.faults import design
from kyanite._lab.faults.model import Model, Site
from kyanite.errors import InputError

FLIP, ZERO, SKIP = "flip", "zero", "skip"

#: A register that is wider is forced to zero this many bits at a time. A RAM's word is whole.
WORD_BITS = 64

_SYNTAX = re.compile(
    r"(skip|(?P<kind>flip|zero):(?P<signal>[^:@]+?)(\[(?P<word>\d{1,9})\])?(:(?P<bit>\d{1,9}))?)"
    r"@(?P<cycle>\d{1,9})",
    re.ASCII,
)


class Fault(NamedTuple):
    """It strikes as `cycle` begins, counted from the driver's call. A ZERO starts at `bit`."""

    kind: str
    site: Site
    word: int
    bit: int
    cycle: int

    @property
    def zeros(self) -> int:
        """The bits that it clears, if it is not a flip."""
        if self.kind == FLIP:
            return 0
        left = self.site.width - self.bit
        return left if self.site.is_ram else min(left, WORD_BITS)

    @property
    def signal(self) -> str:
        return self.site.name + f"[{self.word}]" * (self.site.words > 1)

    def __str__(self) -> str:
        place = f":{self.signal}:{self.bit}" * (self.kind != SKIP)
        return f"{self.kind}{place}@{self.cycle}"


def skip(model: Model, cycle: int) -> Fault:
    """Drops the instruction that is about to issue."""
    return Fault(SKIP, model.sites[design.INSTRUCTION_VALID], 0, 0, cycle)


def parse(model: Model, text: str, cycles: int) -> Fault:
    """A fault of a command that takes that many cycles. The end of a signal's path will do."""
    if not (match := _SYNTAX.fullmatch(text)):
        forms = "flip:SIGNAL[WORD]:BIT@CYCLE, zero:SIGNAL[WORD]:BIT@CYCLE or skip@CYCLE"
        raise InputError(f"{text!r} is not a fault, which is {forms}", "fault")
    word, bit, cycle = (int(match[name] or 0) for name in ("word", "bit", "cycle"))
    if cycle >= cycles:
        raise InputError(f"{text}: the command's last cycle is {cycles - 1}", "fault")
    if not match["kind"]:
        return skip(model, cycle)
    site, *others = model.matching(match["signal"])
    if others:
        raise InputError(f"{text}: that names both {site.name} and {others[0].name}", "fault")
    if not site.holds(word, bit):
        shape = f"{site.words} words of " * (site.words > 1) + f"{site.width} bits"
        raise InputError(f"{text}: no flip-flop or RAM cell among the signal's {shape}", "fault")
    return Fault(match["kind"], site, word, bit, cycle)
