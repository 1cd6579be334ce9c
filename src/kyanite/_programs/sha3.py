"""SHA-3 and SHAKE (FIPS 202)."""

from __future__ import annotations

from kyanite._asm.builder import Message, Program
from kyanite._spec.algorithms import HashFunction
from kyanite._spec.instructions import Error, Function

_MESSAGE = Message(formatted=False)


def digest(function: HashFunction, p: Program) -> None:
    """Hashes MESSAGE. A SHAKE function fills all of OUTPUT."""
    p.hash(Function(function.index), _MESSAGE, into=p.argument("out"))


def check(_: None, p: Program) -> None:
    """Fails unless DATA is the SHA3-256 of MESSAGE. The known-answer tests end with this."""
    p.require(Error.DIGEST, p.compare_hash(p.argument("digest"), Function.SHA3_256, _MESSAGE))
