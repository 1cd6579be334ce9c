"""ML-KEM-768 on the processor, with and without the `poly` profile."""

from __future__ import annotations

import random
from collections.abc import Callable

from kyber_py.ml_kem import ML_KEM_768

from . import build
from .board import ExampleError, power_on

PROFILE = "poly"


def run(seed: int, log: Callable[[str], None]) -> None:
    """Have the firmware run both exchanges, and compare all that they give with kyber-py."""
    rng = random.Random(seed)
    key_seed, m = rng.randbytes(64), rng.randbytes(32)
    ek, _ = ML_KEM_768.key_derive(key_seed)
    secret, ciphertext = ML_KEM_768._encaps_internal(ek, m)
    expected = {"key": ek, "ciphertext": ciphertext, "secret": secret, "decapsulation": secret}

    code = build.program(build.FIRMWARE / "offload.c")
    with power_on(PROFILE, {0: code}, log, seed=seed) as board:
        board.send(key_seed + m)
        for arithmetic in ("software", "offloaded"):
            for name, value in expected.items():
                if board.receive() != value:
                    raise ExampleError(f"the {arithmetic} exchange gave a wrong {name}")
        board.finish()
    log("host: both exchanges match kyber-py")
