"""What runs on each point: every operation of an algorithm once, on inputs with a known answer."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kyanite._cases.rsp import randombytes
from kyanite._device import Device
from kyanite.errors import DeviceError

OPERATIONS = ("keygen", "encaps", "decaps", "sign", "verify")

#: The seed of the first record in every known-answer file of NIST's competition.
SEED = bytes.fromhex(
    "061550234D158C5EC95595FE04EF7A25767F2E24CC2BC479"
    "D09D86DC9ABCFDE7056A8C266F9EF97ED08541DBD2E1FFA1"
)

_Outputs = tuple[
    dict[str, int], list[bytes]
]  # the cycles of each operation, and all that they gave


@dataclass(frozen=True)
class Workload:
    """`scheme` is the profile's field that includes it. `answer` is the outputs' `digest`."""

    scheme: str
    level: int
    answer: str
    #: Which message is signed. It takes the number of attempts that is nearest to the mean.
    message: int = 0


WORKLOADS = {
    "ML-KEM-512": Workload("kem", 0, "e7a3ee1ddcd3f0952ff5ac498387941e"),
    "ML-KEM-768": Workload("kem", 1, "c9a9d401e3d3391bc9c2e252ba0c34bb"),
    "ML-KEM-1024": Workload("kem", 2, "01902a5c9804eafc271066c5fb40d747"),
    "ML-DSA-44": Workload("dsa", 0, "d31c161e02fb78720647848dee2bc31e", message=2),
    "ML-DSA-65": Workload("dsa", 1, "b89b6fb735f566e3e76c6231285c520e", message=3),
    "ML-DSA-87": Workload("dsa", 2, "454da630701fb7ad941b7807ed38de04", message=17),
}


def digest(outputs: list[bytes]) -> str:
    """Enough of SHA-256 to tell a wrong answer."""
    return hashlib.sha256(b"".join(outputs)).hexdigest()[:32]


def run(device: Device, algorithm: str) -> dict[str, int]:
    """The cycles of each operation. It raises unless every output is the known one."""
    workload = WORKLOADS[algorithm]
    cycles, outputs = _SCHEMES[workload.scheme](device, workload, randombytes(SEED))
    if digest(outputs) != workload.answer:
        raise DeviceError(f"{algorithm}: the outputs are not the known answer")
    return cycles


def _ml_kem(device: Device, workload: Workload, coins: Iterator[bytes]) -> _Outputs:
    keygen = device.kem_keygen(workload.level, next(coins) + next(coins))
    ek, dk = keygen.value
    encaps = device.kem_encaps(workload.level, ek, next(coins))
    c, k = encaps.value
    decaps = device.kem_decaps(workload.level, dk, c)
    cycles = {"keygen": keygen.cycles, "encaps": encaps.cycles, "decaps": decaps.cycles}
    return cycles, [ek, dk, c, k, decaps.value]


def _ml_dsa(device: Device, workload: Workload, coins: Iterator[bytes]) -> _Outputs:
    keygen = device.dsa_keygen(workload.level, next(coins))
    pk, sk = keygen.value
    message = workload.message.to_bytes(32)
    sign = device.dsa_sign(workload.level, sk, message, rnd=bytes(32))
    verify = device.dsa_verify(workload.level, pk, sign.value, message)
    cycles = {"keygen": keygen.cycles, "sign": sign.cycles, "verify": verify.cycles}
    return cycles, [pk, sk, sign.value]


_SCHEMES: dict[str, Callable[[Device, Workload, Iterator[bytes]], _Outputs]] = {
    "kem": _ml_kem,
    "dsa": _ml_dsa,
}
