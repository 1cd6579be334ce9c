"""How a module is used: what each of its ports carries, in each cycle."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kyanite._lab.probing.circuit import Numbers


@dataclass(frozen=True)
class Port:
    """Values below `modulus`, side by side.

    They are new in every cycle, unless `schedule` numbers those that each cycle shows. Its last
    number then stays.

    A shared port has share 0 of every value, then share 1. They add up modulo `modulus`, so the
    default is Boolean sharing. With a `turn`, the port is a stream that is one share wide: it has
    share 0 of that many words, and then their share 1, and `schedule` numbers those beats.

    Where a gadget unmasks something, `among` has only secrets for which that is the same. Whatever
    a probe then tells apart is more than was meant to show. If those are words of several Boolean
    shared bits, `xor` is set.
    """

    name: str
    modulus: int = 2
    schedule: tuple[int, ...] = ()
    turn: int = 0
    among: range | None = None
    xor: bool = False

    @property
    def value_bits(self) -> int:
        return (self.modulus - 1).bit_length()

    @property
    def secrets(self) -> range:
        return self.among or range(self.modulus)

    @property
    def is_boolean(self) -> bool:
        return self.xor or self.modulus == 2

    def second_share(self, place: Numbers, first: Numbers) -> Numbers:
        """Of the secret that has this place in `secrets`."""
        secret = self.secrets.start + place
        return secret ^ first if self.xor else (secret - first) % self.modulus

    def epoch(self, cycle: int) -> int:
        return self.schedule[min(cycle, len(self.schedule) - 1)] if self.schedule else cycle


@dataclass(frozen=True)
class Gadget:
    """A module as it is used.

    `public` has each public input's value in every cycle, the last of which then stays. The probes
    look at `cycles`. `wrapper` is the module's text, if that is not in the core's RTL. Registers
    named `without` become wires before synthesis.
    """

    module: str
    parameters: Mapping[str, int]
    secret: Sequence[Port]
    random: Sequence[Port]
    result: Port
    cycles: Sequence[int]
    public: Mapping[str, Sequence[int]]
    wrapper: str = ""
    without: str = ""
