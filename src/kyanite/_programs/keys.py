"""The operations around the key slots.

No instruction names a slot or a port. The hardware routes SEED and OUTPUT there when a command
asks for it and the slots' rights allow it.
"""

from __future__ import annotations

from kyanite._asm.builder import Message, Program
from kyanite._spec.algorithms import ParameterSet
from kyanite._spec.instructions import Function


def store(_: ParameterSet | None, p: Program) -> None:
    """Moves a seed or a secret into a slot."""
    p.copy(p.copy(p.argument("seed")), p.argument("slot"))


def derive(_: None, p: Program) -> None:
    """SHAKE256(secret ‖ MESSAGE)."""
    message = Message(formatted=False)
    p.hash(Function.SHAKE256, p.argument("secret"), message, into=p.argument("out"))


def change_state(_: None, p: Program) -> None:
    """Nothing: the hardware erases or restricts the slot when the command ends."""
