"""The smallest example: a self-test and a verified boot, on a core that holds no secret."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey

from . import build, image
from .board import ExampleError, power_on
from .root_of_trust import memory

PROFILE = "tiny-verify"


def run(seed: int, log: Callable[[str], None]) -> None:
    """Boot a device whose first image has a changed bit, and check which image it runs."""
    rng = random.Random(seed)
    vendor = MLDSA65PrivateKey.from_seed_bytes(rng.randbytes(32))
    code = build.program(build.FIRMWARE / "measure.c", in_image=True)
    genuine = image.sign(code, vendor.public_key(), vendor)
    tampered = image.tamper(genuine, image.HEADER.size + rng.randrange(len(code)))

    with power_on(PROFILE, memory(vendor.public_key(), tampered, genuine), log, seed=seed) as board:
        if board.receive() != hashlib.sha3_256(genuine[: image.HEADER.size + len(code)]).digest():
            raise ExampleError("the device runs another image than the one that was signed")
        log("host: the device runs the signed image, by hashlib's digest of it")
        board.finish()
