"""A self-test, a verified boot, and a signed key exchange from key slots."""

from __future__ import annotations

import random
from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey, MLDSA65PublicKey

from . import build, image, layout
from .board import ExampleError, power_on
from .peer import NONCE_BYTES, Session

PROFILE = "light"


def application() -> bytes:
    """The code that the vendor signs."""
    return build.program(build.FIRMWARE / "exchange.c", in_image=True)


def memory(vendor: MLDSA65PublicKey, image_a: bytes, image_b: bytes) -> dict[int, bytes]:
    """What a device holds as it leaves the factory."""
    if max(len(image_a), len(image_b)) > layout.FLASH_BYTES:
        raise ExampleError(f"an image is longer than the {layout.FLASH_BYTES} bytes of its flash")
    return {
        0: build.program(build.FIRMWARE / "boot.c"),
        layout.VENDOR_KEY: vendor.public_bytes_raw(),
        layout.FLASH_A: image_a,
        layout.FLASH_B: image_b,
    }


def run(seed: int, log: Callable[[str], None]) -> None:
    """Boot a device whose first image has a changed bit, and agree on a secret with it."""
    rng = random.Random(seed)
    vendor, peer = (MLDSA65PrivateKey.from_seed_bytes(rng.randbytes(32)) for _ in range(2))
    code = application()
    genuine = image.sign(code, peer.public_key(), vendor)
    tampered = image.tamper(genuine, image.HEADER.size + rng.randrange(len(code)))

    with power_on(PROFILE, memory(vendor.public_key(), tampered, genuine), log, seed=seed) as board:
        # Enrolment: the peer learns the device's key over a line that it trusts this once.
        device = MLDSA65PublicKey.from_public_bytes(board.receive())
        nonce = rng.randbytes(NONCE_BYTES)
        session = Session(peer, device, nonce)
        board.send(nonce)
        board.send(*session.reply(board.receive(), board.receive()))
        session.confirm(board.receive())
        log("host: the device's signature and tag check out in pyca/cryptography")
        board.send(b"")
        board.finish()
