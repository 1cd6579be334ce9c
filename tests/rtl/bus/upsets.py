"""What the tests of zeroize, abort and reset share: the moments at which to strike."""

import os
import random

from jobs import MESSAGE, OUTPUT
from support import sample

from kyanite._spec.generated.registers import ErrorBit, Register

ALL_ROWS = int(os.environ["ALL_ROWS"])
# What the integration page adds to AllRows for the end of the wipe, and to twice that for `busy`.
WIPE_SLACK = 8
ABORTED = (False, ErrorBit.ABORTED)
# The output takes two bursts, so that a zeroize can fall inside, between and after them.
LAYOUT = {"addresses": {MESSAGE: 0x1003, OUTPUT: 0x2FD5}}


async def duration(bench, job, **layout):
    await bench.run(job, **layout)
    return await bench.read(Register.CYCLES)


def moments(cycles):
    """Every cycle near the start and the end of a command, and a sample of the rest."""
    return [*range(4), *sample(random, range(4, cycles - 6), 8), *range(cycles - 6, cycles + 3)]
