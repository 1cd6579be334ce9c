"""The figures that come from simulation. Each function measures one profile."""

from __future__ import annotations

import hashlib
import platform
from typing import Any

import kyanite
from kyanite import microcode
from kyanite._asm.randomness import random_bits
from kyanite._asm.rom import record
from kyanite._lab.bench import cores
from kyanite._lab.figures.reference import OPERATIONS
from kyanite._lab.trace.commands import prepare
from kyanite._programs import sources
from kyanite._runtime.device import Device, get_device
from kyanite._runtime.slots import SlotDevice
from kyanite._spec.algorithms import DSA_SETS, HASH_FUNCTIONS, KEM_SETS, HashFunction
from kyanite._spec.generated.registers import Operation
from kyanite._spec.profiles import PROFILES, Profile
from kyanite.errors import DeviceError

_SHORT_BYTES = 32
_BLOCKS = 32


def seeded(profile: str) -> dict[str, Any]:
    """The exact cycles of one run of each operation, which `make test` holds the RTL to."""
    device, counts = get_device(profile), {}
    for alg in cores.algorithms(profile):
        for op in OPERATIONS[alg]:
            result = prepare(device, alg, op, seed=0)(device)
            counts[f"{alg} {op}"] = result.cycles
            counts[f"{alg} {op} wipe"] = result.wipe_cycles
    return {"counts": counts}


def means(profile: str) -> dict[str, Any]:
    """What `kyanite bench` reports, and the random bits that a masked core's ML-KEM takes."""
    report = cores.bench(profile, cores.algorithms(profile))
    masked = profile in PROFILES and PROFILES[profile].shares > 1
    return ({"random_bits": _random_bits(PROFILES[profile])} if masked else {}) | {
        "signing_inputs": report.signing_inputs,
        "cycles_per_second": report.cycles_per_second,
        "host": platform.machine(),
        "operations": {
            f"{figure.alg} {figure.op}": {
                "mean": round(figure.cycles, 1),
                "samples": figure.samples,
                "wipe": figure.wipe_cycles,
            }
            for figure in report.figures
        },
    }


def _random_bits(profile: Profile) -> dict[str, int]:
    programs = sources(profile)
    return {
        f"{entry.name} {op}": random_bits(
            record(profile, programs[Operation[f"KEM_{op.upper()}"], entry.level])
        )
        for entry in KEM_SETS
        for op in OPERATIONS[entry.name]
    }


def hashing(profile: str) -> dict[str, Any]:
    """By function: the cycles of a short hash, and the bytes a cycle of a long input or output."""
    device = get_device(profile)
    return {function.name: _hash_speed(device, function) for function in HASH_FUNCTIONS}


def _hash_speed(device: Device, function: HashFunction) -> dict[str, float]:
    name = function.name.lower().replace("-", "_").replace("shake", "shake_")

    def cycles(message_bytes: int, output_bytes: int) -> int:
        message = hashlib.shake_128(name.encode()).digest(message_bytes)
        oracle: Any = hashlib.new(name, message)
        result = device.hash(function.index, message, output_bytes)
        if result.value != (oracle.digest() if oracle.digest_size else oracle.digest(output_bytes)):
            raise DeviceError(f"{function.name}: a digest differs from hashlib's")
        return result.cycles

    # The difference between two lengths leaves out what a command costs at its start and its end.
    long, output = _BLOCKS * hashlib.new(name).block_size, function.digest_bytes or _SHORT_BYTES
    speed = {
        "short": cycles(_SHORT_BYTES, output),
        "absorb": round(long / (cycles(2 * long, output) - cycles(long, output)), 2),
    }
    if not function.digest_bytes:
        more = cycles(_SHORT_BYTES, 2 * long) - cycles(_SHORT_BYTES, long)
        speed["squeeze"] = round(long / more, 2)
    return speed


def key_pairs(profile: str) -> dict[str, Any]:
    """By pair of sets: the key generations as two commands, and as one loaded program."""
    device, seed, pairs = get_device(profile), bytes(range(96)), {}
    for kem, dsa in zip(KEM_SETS, DSA_SETS, strict=True):
        apart = device.kem_keygen(kem.level, seed[:64]), device.dsa_keygen(dsa.level, seed[64:])
        image = microcode.shipped(f"{kem.name}+{dsa.name}-keygen", profile=profile)
        with kyanite.measure() as measured:
            keys = microcode.run(image, seed=seed)
        if keys["public_key"] != b"".join(result.value[0] for result in apart):
            raise DeviceError(f"{kem.name}+{dsa.name}: the program and the commands disagree")
        pairs[f"{kem.name}, {dsa.name}"] = {
            "commands": sum(result.cycles for result in apart),
            "commands_wipe": sum(result.wipe_cycles for result in apart),
            "program": measured.cycles,
            "program_wipe": measured.commands[-1].wipe_cycles,
        }
    return pairs


def self_test(profile: str) -> dict[str, Any]:
    """The driver's known-answer self-test, from its first register access to its last."""
    device = SlotDevice(profile)
    began = device.simulator.total_cycles
    device.self_test()
    return {"cycles": device.simulator.total_cycles - began}
