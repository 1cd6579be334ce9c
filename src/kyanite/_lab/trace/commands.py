"""The commands that can be traced, with seeded inputs."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from kyanite._runtime.device import Device, Result, get_device
from kyanite._runtime.kem import Kem
from kyanite._spec.algorithms import DSA_SETS, HASH_FUNCTIONS, KEM_SETS, SABER_SETS, X25519, X_WING
from kyanite._spec.profiles import DEFAULT_PROFILE, Profile
from kyanite._spec.rows import Family
from kyanite.errors import UnsupportedAlgorithm

Command = Callable[[Device], Result[object]]

_HASHED_BYTES = 1024
_SQUEEZED_BYTES = 512


def check(profile: Profile, alg: str, op: str) -> None:
    """Refuse an operation that the profile does not have."""
    has = profile.families
    kems = [*KEM_SETS * profile.kem, *SABER_SETS * (Family.SABER in has)]
    kems += [X_WING] * (Family.XWING in has)
    operations: dict[str, tuple[str, ...]] = {
        **{entry.name: ("keygen", "encaps", "decaps") for entry in kems},
        **{entry.name: ("verify",) for entry in DSA_SETS * profile.verifies},
        **{each.name: ("keygen", "shared") for each in [X25519] * (Family.X25519 in has)},
        **{entry.name: ("keygen", "sign", "verify") for entry in DSA_SETS * profile.dsa},
        **{entry.name: ("hash",) for entry in HASH_FUNCTIONS},
    }
    if alg not in operations:
        raise UnsupportedAlgorithm(
            f"profile {profile.name} has no {alg}; choose from {', '.join(operations)}"
        )
    if op not in operations[alg]:
        raise UnsupportedAlgorithm(f"{alg} has no {op}; choose from {', '.join(operations[alg])}")


def prepare(maker: Device, alg: str, op: str, seed: int) -> Command:
    """A command that has passed `check`. `maker` runs the commands that make its inputs."""
    noise = hashlib.shake_128(f"{alg} {seed}".encode()).digest(_HASHED_BYTES)
    for kem in map(Kem, (*KEM_SETS, *SABER_SETS, X_WING)):
        if kem.entry.name == alg:
            m = noise[kem.seed_bytes :][: kem.m_bytes]
            return _kem(maker, kem, op, noise[: kem.seed_bytes], m)
    if alg == X25519.name:
        return _x25519(op, noise[:32], noise[32:64])
    for entry in DSA_SETS:
        if entry.name == alg:
            return _dsa(signer(maker), entry.level, op, noise[:32], noise[32:64])
    function = next(entry for entry in HASH_FUNCTIONS if entry.name == alg)
    length = function.digest_bytes or _SQUEEZED_BYTES
    return lambda device: device.hash(function.index, noise, length)


def signer(device: Device) -> Device:
    """What makes keys and signatures for it: itself, unless it only verifies."""
    return device if "dsa_sign" in device.operations else get_device(DEFAULT_PROFILE)


def _kem(maker: Device, kem: Kem, op: str, seed: bytes, m: bytes) -> Command:
    if op == "keygen":
        return lambda device: kem.keygen(device, seed)
    ek, dk = kem.keygen(maker, seed).value
    if op == "encaps":
        return lambda device: kem.encaps(device, ek, m)
    c, _ = kem.encaps(maker, ek, m).value
    return lambda device: kem.decaps(device, dk, c)


def _x25519(op: str, sk: bytes, pk: bytes) -> Command:
    if op == "keygen":
        return lambda device: device.run("x25519_keygen", seed=sk)
    return lambda device: device.run("x25519_shared", sk=sk, pk=pk)


def _dsa(maker: Device, level: int, op: str, seed: bytes, message: bytes) -> Command:
    if op == "keygen":
        return lambda device: device.dsa_keygen(level, seed)
    pk, sk = maker.dsa_keygen(level, seed).value
    if op == "sign":
        return lambda device: device.dsa_sign(level, sk, message, rnd=bytes(32))
    signature = maker.dsa_sign(level, sk, message, rnd=bytes(32)).value
    return lambda device: device.dsa_verify(level, pk, signature, message)
