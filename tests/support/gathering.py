"""Loaded programs that hash the pieces of their inputs in a random order."""

import hashlib
from typing import NamedTuple

from kyanite import microcode
from kyanite.microcode import MESSAGE, Buffer, Function


class Gathering(NamedTuple):
    image: object
    order: list  # of the pieces, each its input's name, its start and its end

    def inputs(self, rng):
        return {name: rng.randbytes(length) for name, length in self.image.inputs.items()}

    def expected(self, inputs, message):
        pieces = b"".join(inputs[name][start:end] for name, start, end in self.order)
        return {"output": hashlib.shake_256(message + pieces).digest(32)}


def gathering(rng, profile, pieces):
    """A program with that many loads, after that of its message."""
    order, lengths = [], {}
    for _ in range(pieces):
        name = rng.choice(["public_key", "seed", "data"])
        start = lengths.get(name, 0)
        lengths[name] = start + 16 * rng.randint(1, 4)
        order.append((name, start, lengths[name]))
    rng.shuffle(order)

    def source(p):
        inputs = {name: p.buffer(Buffer[name.upper()], size) for name, size in lengths.items()}
        parts = (inputs[name][start:end] for name, start, end in order)
        p.hash(Function.SHAKE256, MESSAGE, *parts, into=p.buffer(Buffer.OUTPUT, 32))

    return Gathering(microcode.assemble(source, profile=profile), order)
